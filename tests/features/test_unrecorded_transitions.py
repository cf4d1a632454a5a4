"""Samples in runtime code that managed code entered without a transition record."""

import json
import math
import platform
from collections import Counter

import pytest
from lab import SOURCE, program
from stacks import names

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="native frames are unwound on x86-64 only")

# Each takes about 0.3 s of CPU time.
ITERATION_COUNTS = {"Throw": 30_000, "ReadPastEnd": 30_000, "DereferenceNull": 20_000, "ThrowThroughFinally": 25_000,
                    "EnterMonitor": 30_000}


def record_stacks(lab, executable, method, *report_options, profile="cpu"):
    """Sample counts by stack, leaf first, of what the program does under its reflection call."""
    result = lab.run_module(f"{profile}=2000,out=report.json", executable, method, ITERATION_COUNTS[method])
    assert result.returncode == 0, result.stderr
    report = json.loads(lab.perfc("report", "report.json", "-f", "json", *report_options).stdout)
    stacks = Counter()
    for stack in report[profile]["stacks"]:
        frames = tuple(names(report, stack))
        if frames[0] != "[JIT]" and any("InternalInvoke" in frame for frame in frames):
            stacks[frames] += stack["samples"]
    return stacks


def count_samples(stacks, *methods):
    """Of the stacks whose outermost methods of the program are Main and then these."""
    expected = ["Main", *methods]
    return sum(count for frames, count in stacks.items() if list_program_methods(frames)[:len(expected)] == expected)


def list_program_methods(frames):
    return [frame.removeprefix("Unrecorded.").partition("(")[0] for frame in reversed(frames) if frame.startswith("Unrecorded.")]


@pytest.mark.parametrize(("profile", "method"), [*(("cpu", method) for method in ITERATION_COUNTS), ("wall", "Throw")])
def test_runtime_work_counts_under_its_managed_callers(lab, profile, method):
    stacks = record_stacks(lab, program("Unrecorded"), method, profile=profile)
    three_call_count = count_samples(stacks, "Repeat", "CallThreeTimes", method)
    sample_count = three_call_count + count_samples(stacks, "Repeat", "CallOnce", method)
    assert sample_count > 0.7 * stacks.total(), stacks
    assert count_samples(stacks, "Repeat") > 0.9 * stacks.total(), stacks
    standard_error = math.sqrt(0.75 * 0.25 / sample_count)
    assert three_call_count / sample_count == pytest.approx(0.75, abs=0.05 + 5 * standard_error)


def test_the_throw_for_a_failed_check_has_the_line_of_that_check(lab):
    source = SOURCE / "tests/programs/Unrecorded.cs"
    line_number = next(number for number, text in enumerate(source.read_text().splitlines(), 1) if "the failed check" in text)
    assert lab.run("mcs", "-debug", "-out:Unrecorded.exe", source).returncode == 0

    stacks = record_stacks(lab, "Unrecorded.exe", "ReadPastEnd", "--lines")
    expected_frame = f"Unrecorded.ReadPastEnd() (Unrecorded.cs:{line_number})"
    assert sum(count for frames, count in stacks.items() if expected_frame in frames) > 0.5 * stacks.total(), stacks
