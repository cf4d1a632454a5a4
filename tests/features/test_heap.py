"""perfc heap, on processes that run with the default options."""

import json
import signal

import pytest
from lab import freeze, program, wait_for
from stacks import by_type


def tell(process, line):
    print(line, file=process.stdin, flush=True)
    assert process.stdout.readline() == "done\n"


def hoard(lab, count=1000):
    process = lab.start_module("", program("Hoard"))
    tell(process, count)
    return process


def census(lab, process):
    result = lab.perfc("heap", process.pid, "--format", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_counts_what_is_alive_and_what_grew(lab):
    process = hoard(lab, 100000)
    first = census(lab, process)
    types = by_type(first["types"])
    assert (types["Treasure"]["count"], types["Treasure"]["bytes"], types["Treasure"]["previous_count"]) == (100000, 4000000, None)
    assert types.get("Litter", {"count": 0})["count"] < 5  # A stale pointer on a stack may keep one.
    assert first["pause_ns"] > 0 and first["bytes"] == sum(row["bytes"] for row in types.values())

    tell(process, 25000)
    second = lab.perfc("heap", "Hoard").stdout
    assert "stopped the world for" in second
    assert ["+1.00", "MB", "+25,000", "5.00", "MB", "Treasure"] in [line.split() for line in second.splitlines()]
    tell(process, 1)
    third = by_type(census(lab, process)["types"])["Treasure"]
    assert (third["count"], third["previous_count"], third["first_count"]) == (125001, 125000, 100000)


def test_is_not_charged_to_the_program(lab):
    process = hoard(lab)
    before = lab.report(process.pid)
    census(lab, process)
    after = lab.report(process.pid)
    for name in "gc.full_blocking.count", "gc.induced.count", "gc.pause.count", "gc.pause.total_ns", "threads.started":
        assert after["metrics"][name] == before["metrics"][name], name
    assert after["gc"]["paused_since_ns"] is None and after["census"]["number"] == 1
    process.stdin.close()
    assert process.wait() == 0


def test_a_background_collection_that_it_finishes_still_counts(lab):
    process = hoard(lab)
    tell(process, "churn")
    for _ in range(8):
        assert by_type(census(lab, process)["types"])["Treasure"]["count"] == 1000
    gc = (report := lab.report(process.pid))["gc"]
    started = max(record["index"] for record in [*gc["recent"], gc["open_background"]] if record)
    ended = sum(report["metrics"][f"gc.{kind}.count"] for kind in ("ephemeral", "full_blocking", "background"))
    assert started == ended + bool(gc["open_background"]) and report["metrics"]["gc.induced.count"] == 0


def test_works_among_unloads_and_thread_churn(lab):
    process = lab.start_module("cpu,alloc,quiet", program("Storm"), 4)
    wait_for(lambda: list(lab.segments.glob("*.seg")))
    taken = 0
    while process.poll() is None:
        taken += lab.perfc("heap", process.pid).returncode == 0
    assert process.returncode == 0 and taken > 0 and process.stdout.read().count("=") == 5


def test_survives_a_kill(desk):
    process = hoard(desk)
    census(desk, process)
    process.kill()
    process.wait()
    refusal = desk.perfc("heap", process.pid)
    assert refusal.returncode == 2 and "no longer running" in refusal.stderr
    assert by_type(desk.report(process.pid)["census"]["types"])["Treasure"]["count"] == 1000
    assert "Treasure 40000\n" in desk.perfc("report", process.pid, "--format", "folded", "--heap").stdout


def test_a_request_that_times_out_lapses(desk):
    process = hoard(desk)
    freeze(process)
    result = desk.perfc("heap", process.pid, "--timeout", "0.3")
    assert result.returncode == 2 and "did not answer in 300 ms" in result.stderr
    seen = desk.report(process.pid)["history"]["process.wall_ns"][-1:]
    process.send_signal(signal.SIGCONT)
    wait_for(lambda: desk.report(process.pid)["metrics"]["process.wall_ns"] > sum(seen) + 1e9)
    assert census(desk, process)["number"] == 1


def test_boehm_is_refused_with_the_reason(desk):
    desk.mono = "mono-boehm"
    result = desk.perfc("heap", hoard(desk).pid)
    assert result.returncode == 2 and "Boehm" in result.stderr


@pytest.mark.parametrize("arguments, complaint", [
    (["--format", "trace"], "text json html folded pprof"), (["--dump", "no/such/dump"], "no/such/dump"), (["--timeout", "0"], "--timeout"), (["--timeout", "nan"], "--timeout"),
    (["--top", "-1"], "--top"), (["-o", "no/such/file"], "no/such/file")])
def test_a_wrong_call_does_not_stop_the_program(desk, arguments, complaint):
    process = hoard(desk)
    result = desk.perfc("heap", process.pid, *arguments)
    assert result.returncode == 2 and complaint in result.stderr
    assert desk.report(process.pid)["census"] is None
