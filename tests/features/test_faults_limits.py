"""Input past a stated limit is refused by name, within a little memory and processor time."""

import json
import os
import resource

import pytest
from lab import program

MIB = 1 << 20


def capped(desk, *arguments, mib=256):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (mib * MIB, mib * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    return desk.perfc(*arguments, preexec_fn=cap)


def assert_refused(result, words):
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert words in line


@pytest.fixture
def report(desk):
    return desk.profile(program("Empty")).report


@pytest.mark.parametrize("endless", [False, True], ids=["a huge file", "an endless stream"])
@pytest.mark.parametrize("before, after, limit", [
    (["report"], [], "64 MiB"),
    (["check", "--baseline"], ["report.json"], "64 MiB"),
    (["check", "--budget"], ["report.json"], "1 MiB"),
])
def test_the_size_of_a_file(desk, report, before, after, limit, endless):
    os.truncate(desk.folder.joinpath("report.json").replace(desk.folder / "huge"), 1 << 40)
    desk.save("report.json", report)
    assert_refused(capped(desk, *before, "/dev/zero" if endless else "huge", *after), f"larger than the limit of {limit}")


def test_a_report_of_just_the_largest_size_is_read(desk, report):
    (desk.folder / "padded.json").write_text(json.dumps(report).ljust(64 * MIB))
    assert capped(desk, "report", "padded.json", "--format", "json").stdout == desk.perfc("report", "report.json", "--format", "json").stdout


@pytest.mark.parametrize("piece, count, words", [
    ("{},", 20_000_000, "more than the limit of 8000000 values"),
    ("{},", 3_000_000, "out of memory"),
    ("[", 1_000_000, "maximum parsing depth"),
])
def test_json_that_is_small_as_text_and_large_in_memory(desk, piece, count, words):
    (desk.folder / "dense.json").write_text('{"others": [' + piece * count + "{}]}")
    assert_refused(capped(desk, "report", "dense.json"), words)


def test_the_number_of_other_processes(desk, report):
    desk.save("many.json", {**report, "others": [{"process": {"state": "exited"}, "metrics": {}}] * 4097})
    assert_refused(capped(desk, "report", "many.json"), "more than the limit of 4096 other processes")


def test_the_number_of_rules(desk, report):
    (desk.folder / "budget.ini").write_text("".join(f"[phase {number}]\njit.methods = 1\n" for number in range(30000)))
    assert_refused(capped(desk, "check", "--budget", "budget.ini", "report.json"), "more than the limit of 1000 rules")


def test_a_huge_file_that_begins_like_a_segment(desk):
    desk.run_module("quiet", program("Ending"), "throw")
    (segment,) = desk.segments.iterdir()
    segment.chmod(0o600)
    os.truncate(segment, 1 << 40)
    assert_refused(capped(desk, "report", segment), "its size is wrong")
