# shellcheck shell=bash disable=SC2034 # the scripts that source this file use its variables
# The compiler and directories of the binary tarball's build.

GLIBC_VERSION=2.28
cache_directory=${XDG_CACHE_HOME:-$HOME/.cache}/perfc
toolchain_directory=$cache_directory/toolchain-glibc-$GLIBC_VERSION
# A change to the list of libraries selects a new directory.
library_directory=${PERFC_STATIC_LIBRARIES:-$cache_directory/static-libraries-$(cksum <"${BASH_SOURCE[0]%/*}/libraries.txt" | cut -d ' ' -f 1)}
compiler=$toolchain_directory/bin/x86_64-conda-linux-gnu-gcc

# The flags and job server of a calling make do not apply to these builds.
unset CC CFLAGS CPPFLAGS LDFLAGS LIBS MAKEFLAGS MAKELEVEL

install_toolchain() {
    [[ -x $compiler ]] || micromamba create --quiet --yes --prefix "$toolchain_directory" --channel conda-forge \
        gcc_impl_linux-64=16 gxx_impl_linux-64=16 "sysroot_linux-64=$GLIBC_VERSION"
    # conda-forge's GCC would give each binary a library search path into the toolchain.
    sed -i 's/%{!static:-rpath [^}]*}//' "$toolchain_directory"/lib/gcc/*/*/specs
}
