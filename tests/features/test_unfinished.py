"""Work that is still in progress is counted up to now."""

import csv
import io
import itertools
import os
import re
import select
import signal
import time
from pathlib import Path

import pytest
from lab import TIMEOUT, program, wait_for
from puppet import Puppet, output


def wait_until_ready(process):
    assert select.select([process.stdout], [], [], TIMEOUT)[0] and process.stdout.readline() == "ready\n"


def start_scenario(lab, method, **options):
    process = lab.start_module("quiet", program("Figures"), method, **options)
    wait_until_ready(process)
    return process


def resume_scenario(process):
    print(file=process.stdin, flush=True)
    wait_until_ready(process)


def wait_for_metrics(lab, process, condition):
    return wait_for(lambda: (report := lab.report(process.pid)) and condition(report["metrics"]) and report)


def pin_to_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def test_a_deadlock_shows_its_threads_and_their_wait(lab):
    process = start_scenario(lab, "Deadlock")
    report = wait_for_metrics(lab, process, lambda metrics: metrics["locks.wait_ns"] > 1e9)
    assert report["metrics"]["locks.waiting_threads"] == 2
    waits = {row["name"]: row["lock_wait_ns"] for row in report["threads"]["list"]}
    assert min(waits["pay"], waits["refund"]) > 0
    assert "2 threads waiting now" in output(lab, "report", process.pid)


def test_a_wait_that_spans_ticks_is_counted_once(lab):
    program("Figures")
    start_ns = time.monotonic_ns()
    process = start_scenario(lab, "HoldLock")
    during = wait_for_metrics(lab, process, lambda metrics: metrics["locks.wait_ns"] > 0.5e9)
    resume_scenario(process)
    elapsed_ns = time.monotonic_ns() - start_ns
    after = wait_for_metrics(lab, process, lambda metrics: metrics["locks.waiting_threads"] == 0)
    assert during["metrics"]["locks.wait_ns"] < after["metrics"]["locks.wait_ns"] < elapsed_ns
    assert sum(row["lock_wait_ns"] for row in after["threads"]["list"]) == after["metrics"]["locks.wait_ns"]


def test_objects_behind_a_blocked_finalizer_are_pending(lab):
    process = start_scenario(lab, "BlockFinalizerThread")
    report = lab.report(process.pid)
    assert report["metrics"]["gc.pending_finalizers"] == pytest.approx(50000, abs=20)
    assert report["block"]["gc_fin_survivors"] == pytest.approx(50000, abs=20)
    assert re.search("objects are queued for the finalizer thread|Blocked finalizer with", output(lab, "report", process.pid))
    resume_scenario(process)
    wait_for_metrics(lab, process, lambda metrics: metrics["gc.pending_finalizers"] == 0)


def test_a_finalizer_queue_that_cannot_be_counted_is_unknown(desk):
    desk.mono = Path(desk.mono).with_name("mono-boehm")
    process = start_scenario(desk, "BlockFinalizerThread")
    report = desk.report(process.pid)
    assert report["metrics"]["gc.pending_finalizers"] is None and report["block"]["gc_fin_survivors"] is None
    resume_scenario(process)
    wait_for_metrics(desk, process, lambda metrics: metrics["gc.pending_finalizers"] == 0)


def test_a_collection_whose_log_line_never_comes_is_counted(lab):
    process = start_scenario(lab, "SilenceLogAndCollect")
    metrics = lab.report(process.pid)["metrics"]
    assert (metrics["gc.full_blocking.count"], metrics["gc.induced.count"]) == (1, 2)
    wait_for_metrics(lab, process, lambda metrics: metrics["gc.heap.used_bytes"] is None)

    metrics = lab.profile(program("Figures"), "SilenceLogAndCollect", input="").metrics
    assert metrics["gc.full_blocking.count"] == 1 and metrics["gc.heap.retained_bytes"] is None


def test_the_heap_in_use_after_a_census_includes_large_objects(lab):
    process = start_scenario(lab, "HoldLargeArray", preexec_fn=pin_to_one_core)
    for _ in range(2):
        output(lab, "heap", process.pid)
        assert lab.report(process.pid)["metrics"]["gc.heap.used_bytes"] == pytest.approx(300e6, rel=0.01)


def test_a_pause_in_progress_is_in_every_total(desk):
    puppet = Puppet(desk).stop_in_pause()
    time.sleep(1)
    report = puppet.report()
    metrics = report["metrics"]
    current_ns = metrics["gc.pause.total_ns"] - report["gc"]["pauses"]["any"]["total_ns"]
    assert 1e9 < current_ns <= metrics["gc.pause.max_ns"] <= metrics["gc.pause.total_ns"] <= metrics["process.wall_ns"]
    assert "Unfinished pause: " in output(desk, "report", puppet.pid)
    share = float(re.search(r"([\d.]+)%", output(desk, "ps"))[1])
    assert 100 * metrics["gc.pause.total_ns"] / metrics["process.wall_ns"] - 1 < share <= 100
    exported = re.search(r"^dotnet_gc_pause_time_seconds_total\S* (\S+)", output(desk, "report", puppet.pid, "-f", "prometheus"), re.MULTILINE)
    assert float(exported[1]) > metrics["gc.pause.total_ns"] / 1e9
    _, row = csv.DictReader(io.StringIO(output(desk, "stat", puppet.pid, "--csv", "--interval", 0.5, "--count", 2)))
    assert int(row["pause_ns"]) == pytest.approx(int(row["interval_ns"]), rel=0.3) and int(row["worst_pause_ns"]) > current_ns

    total_ns = puppet.report()["metrics"]["gc.pause.total_ns"]
    puppet.process.send_signal(signal.SIGCONT)
    history = puppet.await_refresh().report()["history"]
    assert history["gc.pause.total_ns"][-1] >= total_ns
    for (wall, paused), (next_wall, next_paused) in itertools.pairwise(zip(history["process.wall_ns"], history["gc.pause.total_ns"])):
        assert 0 <= next_paused - paused <= next_wall - wall
