"""The gate on real runs."""

import contextlib
import os
import pty
import shlex
import signal
from pathlib import Path

import pytest
from gate import TIMES, bench, check, gated, profile, shell, with_result
from lab import PERFC, facts, wait_for


def against_baseline(lab, command, *options, status, **more):
    return check(lab, "--baseline", "base.json", "--runs", 1, *options, "--", *command, status=status, **more)


def test_an_unchanged_program_passes_with_no_configuration(lab):
    assert lab.perfc("bench", "-o", "base.json", "--", *gated(lab)).returncode == 0
    saved = (lab.folder / "base.json").read_text()
    assert len(saved) < 6000 and '\n  "exceptions.thrown": 1,\n' in saved and lab.load("base.json")["runs"] == 5
    verdict = check(lab, "--baseline", "base.json", "--", *gated(lab), status=0)
    assert with_result(verdict, "not_gated") == set(TIMES) - {"process.cpu_ns"} and len(with_result(verdict, "pass")) == 11
    assert verdict["text"].startswith("perfc check: PASS:") and verdict["stderr"] == "" and verdict["runs"] == 3
    assert not list(lab.segments.iterdir())


@pytest.mark.parametrize("verb, metric, change, cause", [
    ("throw=50", "exceptions.thrown", 50, "System.FormatException"),
    ("compile=20", "dynamic_methods.created", 20, "Gated.Compile()"),
    ("compile=20", "dynamic_methods.live", 20, "Gated.Compile()"),
    ("collect=1", "gc.induced.count", 1, "Gated.Do(string)"),
    ("xml=1", "loader.assemblies", 1, "System.Xml"),
    ("odd=1", "loader.dynamic_assemblies", 1, "Odd"),
])
def test_a_regression_names_its_cause(lab, verb, metric, change, cause):
    bench(lab, gated(lab, "compile=1"))
    verdict = against_baseline(lab, gated(lab, "compile=1", verb), status=1)
    rule = verdict["rules"][metric]
    assert (rule["result"], rule["change"], rule["causes"][0]["name"]) == ("regression", change, cause)
    assert cause in verdict["text"]


def test_two_percent_more_allocation_fails_and_as_much_less_suggests_a_new_baseline(lab):
    bench(lab, gated(lab, "kb=200"))
    more = against_baseline(lab, gated(lab, "kb=410"), status=1)
    assert with_result(more, "regression") == {"gc.allocated_bytes"}
    assert more["rules"]["gc.allocated_bytes"]["change"] == 210_000
    less = against_baseline(lab, gated(lab, "kb=000"), status=0)
    assert with_result(less, "improved") == {"gc.allocated_bytes"} and "record a new baseline" in less["text"]


def test_with_alloc_on_both_sides_a_failure_names_the_types_that_grew(lab):
    more = gated(lab, "order=20000", "kb=100")
    bench(lab, gated(lab, "order=10000", "kb=000"), "--alloc")
    causes = against_baseline(lab, more, "--alloc", status=1)["rules"]["gc.allocated_bytes"]["causes"]
    assert [(cause["name"], cause["value"] - cause["baseline"]) for cause in causes] == [
        ("Order", 10000 * 32), ("System.Byte[]", 100 * 1000)]


@pytest.mark.parametrize("recorded, checked", [(["--alloc"], []), ([], ["--alloc"])])
def test_alloc_on_one_side_changes_no_verdict_and_names_no_type(lab, recorded, checked):
    bench(lab, gated(lab), *recorded)
    assert not with_result(against_baseline(lab, gated(lab), *checked, status=0), "improved")
    verdict = against_baseline(lab, gated(lab, "order=20000"), *checked, status=1)
    assert verdict["rules"]["gc.allocated_bytes"]["causes"] == [] and "with --alloc" in verdict["text"]


def test_a_slower_run_passes_against_a_baseline(desk):
    bench(desk, gated(desk, "sleep=0"))
    wall = against_baseline(desk, gated(desk, "sleep=3"), status=0)["rules"]["process.wall_ns"]
    assert wall["result"] == "not_gated" and wall["value"] > 300e6


def test_reports_serve_on_either_side(desk):
    desk.save("old.json", profile(desk, "throw=0"))
    profile(desk, "throw=9")
    check(desk, "--baseline", "old.json", "--", *gated(desk, "throw=0"), status=0)
    assert with_result(check(desk, "--baseline", "old.json", "report.json", status=1), "regression") == {"exceptions.thrown"}


def test_the_totals_of_several_processes_are_gated(lab):
    one = bench(lab, gated(lab, "throw=3", "frame=2"))["metrics"]
    three = bench(lab, shell(*[gated(lab, "throw=3", "frame=2")] * 3))["metrics"]
    # Not jit.methods: Mono compiles an allocator's slow path only in the runs where a buffer ends on that kind of object.
    assert (three["exceptions.thrown"], three["frame:count"]) == (12, 6)
    assert three["loader.assemblies"] == 3 * one["loader.assemblies"] > 0
    changed = shell(*(gated(lab, f"throw={count}", "frame=2") for count in (3, 9, 3)))
    assert against_baseline(lab, changed, status=1)["rules"]["exceptions.thrown"]["change"] == 6


def test_a_process_that_the_command_leaves_behind_is_not_missed(desk):
    """It is counted if it ends in time, and otherwise there is no verdict."""
    late = shell(gated(desk), f"(sleep 0.05; {shlex.join(gated(desk, 'throw=50'))}) &")
    results = (desk.perfc("check", "-l", "exceptions.thrown<=10", "-n", 1, "--", *late) for _ in range(2))
    # A stall of half a second makes it start too late to be seen, so there is a second try.
    assert any(result.returncode == 1 or "was still running" in result.stdout for result in results)
    check(desk, "-l", "exceptions.thrown<=10", "-n", 1, "--", *shell(gated(desk), "sleep 5 &"), status=0)


def test_limits_on_a_phase_leave_start_up_out(lab):
    limits = ["--limit", "frame:gc.allocated_bytes<=0", "--limit", "frame:jit.methods<=0", "--limit", "frame:count>=100"]
    check(lab, *limits, "-n", 1, "--", *gated(lab, "frame=100"), status=0)
    verdict = check(lab, *limits, "--limit", "frame:worst.gc.allocated_bytes<=1kB", "-n", 1, "--",
                    *gated(lab, "frame=100", "heavy-frame=3"), status=1)
    assert with_result(verdict, "regression") == {"frame:gc.allocated_bytes"}
    assert [verdict["rules"][f"frame:{name}gc.allocated_bytes"]["value"] for name in ("", "worst.")] == [3000, 1000]


def test_a_phase_can_be_held_to_its_baseline(desk):
    bench(desk, gated(desk, "heavy-frame=10"))
    (desk.folder / "budget.ini").write_text("[phase frame]\ngc.allocated_bytes = +5%\n")
    verdict = against_baseline(desk, gated(desk, "heavy-frame=11"), "--budget", "budget.ini", status=1)
    assert with_result(verdict, "regression") == {"frame:gc.allocated_bytes"}


def test_a_phase_that_never_ran_keeps_no_limit(desk):
    verdict = check(desk, "--limit", "Frame:jit.methods<=0", "-n", 1, "--", *gated(desk, "frame=1"), status=3)
    assert "never ran" in verdict["text"] and "phases that ran: frame" in verdict["text"]


def test_interleaved_runs_alternate_and_gate_times(desk):
    old, new = (shell(f"printf {mark} >>order", gated(desk, verb)) for mark, verb in (("o", "sleep=0"), ("n", "sleep=6")))
    verdict = check(desk, "--against", shlex.join(old), "--runs", 8, "--", *new, status=1)
    wall = verdict["rules"]["process.wall_ns"]
    assert wall["result"] == "regression" and wall["p"] <= 0.01 and wall["change"] > 300e6
    # The last runs measure the peak live heap, two or three times, and take samples, up to three times.
    assert (desk.folder / "order").read_text() in ["onno" * 4 + "on" * count for count in range(3, 7)]


def test_interleaved_runs_pass_only_when_there_are_enough(desk):
    options = ["--against", shlex.join(gated(desk)), *(f"--limit={name}<=+10s" for name in TIMES)]
    few = check(desk, *options, "--runs", 2, "--", *gated(desk), status=3)
    assert with_result(few, "no_verdict") == set(TIMES) and "--runs 6 or more" in few["text"]
    enough = check(desk, *options, "--", *gated(desk), status=0)
    assert with_result(enough, "pass") == set(enough["rules"]) and enough["runs"] == enough["baseline_runs"] == 8


def test_a_broken_old_command_gives_no_verdict(desk):
    verdict = check(desk, "--against", "exit 4", "--", *gated(desk), status=3)
    assert verdict["reason"] == "the old command cannot be used: run 1 failed with exit status 4"


BROKEN = {
    "failed with exit status 7": lambda lab: gated(lab, "fail=1"),
    "died of signal 9": lambda lab: shell(gated(lab), "kill -9 $$"),
    "died (an unhandled exception": lambda lab: shell(gated(lab), gated(lab, "crash=1"), "true"),
    "no memory left": lambda lab: shell("export MONO_GC_PARAMS=max-heap-size=32m", gated(lab, "hoard=99999"), "true"),
    "could not be read": lambda lab: shell(gated(lab), "ulimit -f 100", gated(lab)),
    "started no Mono": lambda lab: ["true"],
    "cannot run": lambda lab: ["./missing"],
}


@pytest.mark.parametrize("reason", BROKEN)
def test_a_broken_run_gives_no_verdict_and_leaves_the_baseline_whole(lab, reason):
    before = bench(lab, gated(lab))
    assert reason in against_baseline(lab, BROKEN[reason](lab), status=3)["reason"]
    result = lab.perfc("bench", "-o", "base.json", "--", *BROKEN[reason](lab))
    assert result.returncode == 3 and reason in result.stderr and lab.load("base.json") == before


def test_a_failed_run_shows_the_end_of_its_output(desk):
    verdict = check(desk, "-l", "jit.methods<=9999", "--", *shell("seq 100000", gated(desk, "fail=1")), status=3)
    assert verdict["stderr"].endswith("  | 100000\n  | it went wrong\n") and len(verdict["stderr"].splitlines()) < 25


@pytest.mark.parametrize("verb, status, reason", [("fail=1", 7, "exit status 7"), ("crash=1", 1, "died")])
def test_a_report_of_a_broken_run_serves_on_neither_side(desk, verb, status, reason):
    bench(desk, gated(desk))
    profile(desk, verb, status=status)
    assert reason in check(desk, "--baseline", "base.json", "report.json", status=3)["reason"]
    assert reason in check(desk, "--baseline", "report.json", "base.json", status=3)["reason"]


def test_a_report_that_lacks_a_process_gives_no_verdict(desk):
    result = desk.perfc("run", "-o", "report.json", "--", *shell(gated(desk), "ulimit -f 100", gated(desk)))
    assert result.returncode == 0 and "had no room for a segment" in result.stderr and not list(desk.segments.iterdir())
    assert "is missing" in check(desk, "-l", "jit.methods<=9999", "report.json", status=3)["reason"]


def test_a_baseline_from_another_collector_gives_no_verdict_at_the_first_run(desk):
    bench(desk, gated(desk))
    desk.mono = Path(desk.mono).with_name("mono-boehm")
    verdict = check(desk, "--baseline", "base.json", "--", *gated(desk), status=3)
    assert "another collector" in verdict["reason"] and "boehm" in verdict["reason"] and verdict["runs"] == 1


def hang(lab):
    """A command that ignores requests to end, with a child that has left its session."""
    return shell("trap '' TERM INT", "setsid sleep 600 & echo pid=$! >child", gated(lab, "sleep=6000"))


def child_of(lab):
    path = lab.folder / "child"
    return Path(f"/proc/{wait_for(lambda: path.exists() and facts(path.read_text()))['pid']}")


def test_a_timeout_ends_all_that_a_hung_run_started(desk):
    verdict = check(desk, "-l", "jit.methods<=9999", "--timeout", "1.5", "--", *hang(desk), status=3)
    assert "timed out after 1.50 s" in verdict["reason"] and not child_of(desk).exists()


def test_an_interrupted_bench_writes_nothing_and_leaves_nothing_running(desk):
    process = desk.start(PERFC, "bench", "-o", "base.json", "--", *hang(desk))
    child = child_of(desk)
    process.terminate()
    assert process.wait(60) == -signal.SIGTERM and not child.exists() and not (desk.folder / "base.json").exists()


def test_a_terminal_shows_progress(desk):
    ours, theirs = pty.openpty()
    process = desk.start(PERFC, "bench", "-n", 2, "-o", "base.json", "--", *gated(desk), stderr=theirs)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):  # Its end is an EIO.
        while chunk := terminal.read(4096):
            shown += chunk
    assert process.wait(60) == 0 and b"\rperfc: run 1 of 4\r" in shown and b"\rperfc: run 4 of 4\r" in shown
