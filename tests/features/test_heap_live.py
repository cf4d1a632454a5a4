"""The profile kind live."""

import json
import signal

import pytest
from heap import send_command
from lab import PERFC, TIMEOUT, program, wait_for
from stacks import names


def sum_bytes(report, key, method):
    return sum(stack["bytes"] for stack in report[key]["stacks"] if names(report, stack)[0].startswith(f"Survivors.{method}("))


def assert_leak_matches(lab, process, expected_bytes):
    lab.await_refresh(process.pid)
    report = lab.report(process.pid)
    assert sum_bytes(report, "live", "Leak") == pytest.approx(expected_bytes, rel=0.2, abs=2e5)  # The standard error is 7.5%.
    return report


@pytest.mark.parametrize("option", ["alloc", "alloc=sampled"])
def test_the_line_that_leaks_stands_out_until_its_objects_are_dropped(lab, option):
    process = lab.start_module(option, program("Survivors"))
    kept_bytes = send_command(process, "leak")
    report = assert_leak_matches(lab, process, kept_bytes)
    assert sum_bytes(report, "allocations", "Churn") > 7 * kept_bytes and sum_bytes(report, "live", "Churn") < kept_bytes / 20
    assert report["metrics"]["gc.handles"] < 100
    folded = lab.perfc("report", process.pid, "--profile", "live", "-f", "folded").stdout
    assert "Survivors.Leak();new System.Byte[] " in folded.splitlines()[0]
    assert_leak_matches(lab, process, send_command(process, "drop"))


def test_live_stacks_survive_a_compaction(desk):
    process = desk.start_module("alloc=sampled", program("Survivors"))
    kept_bytes = send_command(process, "leak")
    send_command(process, "stacks")
    report = assert_leak_matches(desk, process, kept_bytes)
    assert report["allocations"]["dropped_bytes"] > 0  # Only a compaction prunes stacks.
    assert_leak_matches(desk, process, send_command(process, "drop"))


def test_a_recording_has_what_survived_of_its_own_time(desk):
    process = desk.start_module("", program("Survivors"))
    earlier_bytes = send_command(process, "leak")
    recording = desk.start(PERFC, "record", process.pid, "--alloc", "--duration", "100", "-o", "recording.json")
    wait_for(lambda: desk.report(process.pid)["live"])
    kept_bytes = send_command(process, "leak") - earlier_bytes
    recording.send_signal(signal.SIGINT)
    recording.wait(TIMEOUT)
    report = json.loads((desk.folder / "recording.json").read_text())
    assert sum_bytes(report, "live", "Leak") == pytest.approx(kept_bytes, rel=0.2)
