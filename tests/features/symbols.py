"""Compiles tests/programs/Lines.cs with each kind of symbol file."""

import atexit
import functools
import shutil
import tempfile
from pathlib import Path

import pytest
from hosts import call
from lab import MONOS, SOURCE

LINES_SOURCE = SOURCE / "tests/programs/Lines.cs"


def find_roslyn():
    """The command that runs csc. Debian's Mono has none; that of conda-forge has."""
    for mono in MONOS:
        compiler = Path(mono).resolve().parents[1] / "lib/mono/4.5/csc.exe"
        if compiler.exists():
            return [mono, compiler]
    pytest.skip("no runtime in PERFC_TEST_MONOS has Roslyn, which writes portable PDB files")


@functools.cache
def compile_lines(symbol_format, build_number=0):
    """The directory with Lines.exe. symbol_format is "mdb", "portable" or "embedded"; each build_number has its own MVID."""
    output_directory = Path(tempfile.mkdtemp(prefix="perfc-symbols-"))
    atexit.register(shutil.rmtree, output_directory, ignore_errors=True)
    compiler = ["mcs", "-debug"] if symbol_format == "mdb" else [
        *find_roslyn(), "-nologo", "-langversion:preview", "-define:ROSLYN", f"-debug:{symbol_format}"]
    extra_source = output_directory / "Build.cs"
    extra_source.write_text(f"class Build{build_number} {{}}")
    call(*compiler, "-optimize+", f"-out:{output_directory}/Lines.exe", LINES_SOURCE, extra_source)
    return output_directory


def install_lines(lab, symbol_format, build_number=0, pattern="Lines.*"):
    for path in compile_lines(symbol_format, build_number).glob(pattern):
        shutil.copy(path, lab.folder)


def record_lines(lab, symbol_format):
    """Leaves report.json in the lab's directory, and returns it."""
    install_lines(lab, symbol_format)
    result = lab.perfc("run", "-q", "--cpu=2000", "--alloc", "-o", "report.json", "--", lab.mono, "Lines.exe")
    assert result.returncode == 0, result.stderr
    return lab.load("report.json")


def render_report(lab, *arguments, target="report.json"):
    result = lab.perfc("report", target, *arguments)
    assert result.returncode == 0, result.stderr
    return result
