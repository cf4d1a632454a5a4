"""The profile kinds exception and lock, which are on by default."""

import gzip
import os
import re
from pathlib import Path

import pytest
from lab import TIMEOUT, complaints, facts, get_thread_directories, program, wait_for
from stacks import get_top_site, read_folded, sum_weights

SECRET = "password is hunter2"
KNOWN_LOCALE = {"LC_ALL": "en_US.UTF-8"}  # For C.UTF-8, the class library throws and catches an exception.


def start_program(lab, mode, options=""):
    process = lab.start_module(options, program("Sites"), mode, env=KNOWN_LOCALE)
    assert process.stdout.readline() == "ready\n"
    return process


def start_stalled_program(lab, mode="stall", options=""):
    process = start_program(lab, mode, options)
    wait_for(lambda: (lab.report(process.pid)["locks"] or {}).get("ns", 0) > 0)
    return process


def read_status_field(directory, name):
    return re.search(rf"^{name}:\s*(\w+)", (directory / "status").read_text(), re.MULTILINE)[1]


def test_a_storm_has_its_shares_and_a_rare_exception_its_site(lab):
    result = lab.profile(program("Sites"), "storm", env=KNOWN_LOCALE)
    assert get_top_site(result.stderr, "Throw sites") == "Sites.Fail()"
    stacks = read_folded(lab, "report.json", "exception")
    assert sum_weights(stacks) == result.metrics["exceptions.thrown"] == 120_001
    assert sum_weights(stacks, "Sites.ParsePrice()") / sum_weights(stacks) == pytest.approx(0.25, abs=0.05)
    weights = {tuple(frames[-2:]): weight for frames, weight in stacks}
    assert weights["Sites.ThrowRare()", "throw RareException"] == 1
    assert weights["Sites.FailOnce()", "throw System.FormatException"] == 1
    assert weights["Sites.ReadLength(string)", "throw System.NullReferenceException"] == 1
    assert result.report["exceptions"]["samples"] < 10_000
    assert result.report["exceptions"]["dropped_count"] == 0
    assert SECRET not in (lab.folder / "report.json").read_text()


def test_exception_types_that_are_thrown_in_turn_keep_their_totals_and_are_sampled(lab):
    process = lab.start_module("", program("ExceptionTypes"), env=KNOWN_LOCALE)

    def throw_in_turn(first_index, type_count, round_count):
        for _ in range(round_count):
            process.stdin.write(f"{first_index} {type_count} 1\n")
            process.stdin.flush()
            assert process.stdout.readline() == "ok\n"
        wait_for(lambda: sum_weights(read_folded(lab, process.pid, "exception")) == lab.report(process.pid)["metrics"]["exceptions.thrown"])
        return {frames[-1]: weight for frames, weight in read_folded(lab, process.pid, "exception")}

    throw_in_turn(0, 60, 1000)
    weights = throw_in_turn(60, 1, 1)
    assert weights == {f"throw Shop.Fault{index}": 1000 if index < 60 else 1 for index in range(61)}
    assert lab.report(process.pid)["exceptions"]["samples"] < 12_000

    assert sum(throw_in_turn(100, 1500, 2).values()) == 63_001


def test_a_convoy_has_the_locks_type_and_the_waiters_shares(lab):
    result = lab.profile(program("Sites"), "convoy")
    assert get_top_site(result.stderr, "Lock sites").startswith("Sites.Reserve()")
    stacks = read_folded(lab, "report.json", "lock")
    expected_share = result.facts["reserve_ns"] / (result.facts["reserve_ns"] + result.facts["restock_ns"])
    assert sum_weights(stacks, "Sites.Reserve()") / sum_weights(stacks, "lock Inventory") == pytest.approx(expected_share, abs=0.05)
    assert result.report["locks"]["ns"] == pytest.approx(result.metrics["locks.wait_ns"], rel=0.001)
    assert result.report["locks"]["count"] == result.metrics["locks.contentions"]


def test_an_unfinished_wait_has_its_site_which_survives_a_kill(lab):
    process = start_stalled_program(lab)
    first_ns = lab.report(process.pid)["locks"]["ns"]
    wait_for(lambda: lab.report(process.pid)["locks"]["ns"] > first_ns)
    process.kill()
    process.wait()
    assert sum_weights(read_folded(lab, process.pid, "exception"), "Sites.ThrowRare()") == 1
    stacks = read_folded(lab, process.pid, "lock")
    assert any("Sites.Withdraw(Account)" in frames and frames[-1] == "lock Account" for frames, _ in stacks)


def test_a_blocked_thread_keeps_its_stack_across_a_compaction(desk):
    process = start_stalled_program(desk, "compact", "wall")
    print(file=process.stdin, flush=True)
    assert [process.stdout.readline() for _ in range(2)][1] == "ready\n"
    wait_for(lambda: desk.report(process.pid)["exceptions"]["count"] == 1501)
    stacks = read_folded(desk, process.pid, "exception")
    assert any("[dropped]" in frames and "Sites.Main(string[])" in frames for frames, _ in stacks), "nothing was pruned"
    for kind in "lock", "wall":

        def get_wait_us(kind=kind):
            return sum_weights(read_folded(desk, process.pid, kind), "Sites.Withdraw(Account)")

        expected_us = get_wait_us() + 200_000
        wait_for(lambda expected_us=expected_us: get_wait_us() > expected_us)


def test_a_recording_has_only_the_sites_of_its_own_time(desk):
    process = start_stalled_program(desk)
    assert desk.perfc("record", process.pid, "--duration", "0.5", "-o", "report.json").returncode == 0
    report = desk.load("report.json")
    assert report["exceptions"]["stacks"] == []
    assert report["locks"]["ns"] == pytest.approx(report["locks"]["end_ns"] - report["locks"]["start_ns"], rel=0.2)


def test_defaults_start_on_first_use_with_one_thread_and_no_signal_handler(lab):
    idle = start_program(lab, "idle")
    assert lab.report(idle.pid)["locks"] is None
    stalled = start_stalled_program(lab)
    threads = get_thread_directories(stalled.pid)
    assert {name for name in threads if name.startswith("perfc")} == {"perfc", "perfc recorder"}
    assert read_status_field(threads["perfc"], "SigCgt") == read_status_field(Path(f"/proc/{idle.pid}"), "SigCgt")
    assert facts(stalled.communicate("\n", timeout=TIMEOUT)[0]) == {"is_segv_handler_unchanged": 1}


def test_a_stack_overflow_and_an_exhausted_heap_stay_caught(lab):
    result = lab.run_module("out=report.json", program("Sites"), "exhaust", env={"MONO_GC_PARAMS": "max-heap-size=64m"})
    assert (result.returncode, complaints(result.stderr)) == (0, []), result.stderr
    assert facts(result.stdout) == {"overflow": 1, "out_of_memory": 1}
    assert sum_weights(read_folded(lab, "report.json", "exception"), "Sites.Exhaust()") >= 1


def test_freed_dynamic_methods_keep_their_names(lab):
    lab.profile(program("Sites"), "dynamic", env=KNOWN_LOCALE)
    stacks = read_folded(lab, "report.json", "exception")
    assert {frames[-2]: weight for frames, weight in stacks} == {f"(dynamic) Emitted{index}": 1 for index in range(300)}


def test_messages_are_recorded_on_request_and_never_exported_to_prometheus(lab):
    assert lab.perfc("run", "--messages", "-o", "report.json", "--", lab.mono, program("Sites"), "storm").returncode == 0
    top_row = lab.load("report.json")["exceptions"]["messages"][0]
    assert (top_row["message"], top_row["type"]) == (SECRET, "System.FormatException")
    assert SECRET in lab.perfc("report", "report.json").stdout
    exposition = lab.perfc("report", "report.json", "-f", "prometheus").stdout
    assert "System.FormatException" in exposition and "hunter2" not in exposition


def test_every_format_shows_the_sites(desk):
    process = start_stalled_program(desk)
    text = desk.perfc("report", process.pid).stdout
    for kind, method in ("exception", "Sites.ThrowRare()"), ("lock", "Sites.Withdraw(Account)"):
        assert method in text
        assert desk.perfc("report", process.pid, "--profile", kind, "-f", "pprof", "-o", "profile.gz").returncode == 0
        assert os.fsencode(method) in gzip.decompress((desk.folder / "profile.gz").read_bytes())


def test_nosites_records_none(desk):
    desk.run_module("nosites,out=report.json", program("Sites"), "storm", env=KNOWN_LOCALE)
    report = desk.load("report.json")
    assert (report["metrics"]["exceptions.thrown"], report["exceptions"]["stacks"]) == (120_001, [])
