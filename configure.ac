AC_PREREQ([2.69])
AC_INIT([perfc], [0.1.0])
AC_CONFIG_SRCDIR([mono-profiler/module.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_PROG_LN_S
m4_divert_text([DEFAULTS], [: "${AR_FLAGS=cr}"])
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
LT_INIT([disable-static pic-only])
PERFC_COMPILER_FLAGS

PKG_CHECK_MODULES([MONO], [monosgen-2 >= 6.8])
PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.70])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
# Jansson and json-c export some of the same names. Mono loads a module into the global scope, so a shared Jansson
# could take over a host's calls to json-c, or have its own taken over.
PERFC_PRIVATE_LIBRARY([JANSSON], [jansson], [jansson.h], [return !json_dumps (json_pack ("{}"), 0);],
  [clashes with json-c in one process])
PERFC_PRIVATE_LIBRARY([GLIB], [glib-2.0], [glib.h], [return !g_strdup_printf ("%d", 1);], [makes each start slower])
PKG_CHECK_MODULES([NCURSES], [ncursesw])
PKG_CHECK_MODULES([MICROHTTPD], [libmicrohttpd >= 0.9.73])
PKG_CHECK_MODULES([PPROF], [libprotobuf-c zlib])
PKG_CHECK_MODULES([LIBDW], [libdw])
PKG_CHECK_MODULES([CHECK], [check >= 0.15], [], [AC_MSG_WARN([Check was not found; "make check" needs it])])
AC_CHECK_LIB([:libsupc++.a], [__cxa_demangle], [:],
  [AC_MSG_ERROR([libsupc++.a, which comes with g++, is needed for the names of C++ functions])])
AC_SEARCH_LIBS([dladdr], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([timer_create], [rt])

AC_CHECK_TOOL([OBJCOPY], [objcopy])
AC_PATH_PROG([MCS], [mcs])
AS_IF([test -z "$MCS"], [AC_MSG_ERROR([mcs, the compiler that comes with Mono, is needed to build Perfc.dll])])
# Mono keeps the Cecil that reads portable PDB files in its GAC alone.
for CECIL_ASSEMBLY in "`$PKG_CONFIG --variable=prefix monosgen-2`"/lib/mono/gac/Mono.Cecil/0.11.*/Mono.Cecil.dll; do :; done
AS_IF([test ! -f "$CECIL_ASSEMBLY"], [AC_MSG_ERROR([$CECIL_ASSEMBLY, which comes with Mono, is needed for source lines])])
AC_SUBST([CECIL_ASSEMBLY])
AC_PATH_PROG([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([protoc-c, the compiler of protobuf-c, is needed for the pprof format])])
AC_PATH_PROGS([PYTEST], [pytest-3 pytest], [pytest])

AC_CONFIG_FILES([Makefile mono-profiler/host/perfc.pc mono-profiler/host/perfc-static.pc])
AC_OUTPUT
