"""Builds the programs of tests/hosts against a runtime and an installed perfc."""

import atexit
import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

from lab import BUILD, CC, SOURCE, TIMEOUT, clean_environment

SCRATCH = Path(tempfile.mkdtemp(prefix="perfc-hosts-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)


def call(*command, **env):
    result = subprocess.run([str(word) for word in command], env={**clean_environment(), **env}, timeout=TIMEOUT,
                            text=True, capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@functools.cache
def installed():
    """The prefix of a copy that is installed outside the checkout."""
    staged = SCRATCH / "staged"
    call("make", "-s", "-C", BUILD, "install", f"DESTDIR={staged}", MAKEFLAGS="")
    return next(staged.glob("**/bin/perfc")).parents[1]


def pkg_config(*arguments):
    prefix = installed()
    return call("pkg-config", f"--define-variable=prefix={prefix}", *arguments, PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig")).split()


def prefix_of(mono):
    return Path(mono).resolve().parents[1]


def get_libc_flags(mono):
    """Linker flags for a runtime that has its own glibc, as scripts/install-mono-6.14 unpacks it; otherwise none."""
    prefix = prefix_of(mono)
    interpreter = next(prefix.glob("lib/*-linux-gnu/ld-linux-*"), None)
    if prefix == Path("/usr") or not interpreter:
        return []
    directory = interpreter.parent
    # DT_RPATH, unlike DT_RUNPATH, also applies to the dependencies of libraries.
    return [f"-Wl,--dynamic-linker={interpreter},--disable-new-dtags,-rpath,{directory}",
            directory / "libm.so.6", directory / "libc.so.6", interpreter]


def mono_flags(mono, static=False):
    prefix = prefix_of(mono)
    library = [prefix / "lib/libmonosgen-2.0.a", "-lz"] if static else ["-lmonosgen-2.0"]
    return [f"-I{prefix}/include/mono-2.0", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", *library, *get_libc_flags(mono), "-lm"]


@functools.cache
def host(mono, shape, *more_flags):
    """The command that starts the test host, up to the assembly."""
    target = Path(tempfile.mkdtemp(dir=SCRATCH)) / "host"
    sources = SOURCE / "tests/hosts"
    plain = [sources / "steps-plain.c", "-ljson-c"]
    flags = {
        "plain": lambda: [*plain, *mono_flags(mono)],
        "plugin": lambda: ["-shared", "-fPIC", *plain, *mono_flags(mono)],
        "hidden-mono": lambda: [*plain, *mono_flags(mono, static=True)],
        "api": lambda: [sources / "steps-api.c", *pkg_config("--cflags", "--libs", "perfc"), *mono_flags(mono)],
        "static": lambda: [sources / "steps-api.c", *pkg_config("--cflags", "--libs", "perfc-static"), *mono_flags(mono, static=True)],
    }[shape]()
    call(*CC, "-O2", *more_flags, "-o", target, sources / "host.c", *flags)
    if shape != "plugin":
        return target, prefix_of(mono)
    call(*CC, "-o", target.with_name("loader"), sources / "plugin-loader.c", *get_libc_flags(mono))
    return target.with_name("loader"), target, prefix_of(mono)
