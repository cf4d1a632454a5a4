"""Backlog metrics, stalls, and the rank of findings."""

import csv
import io
import re

import pytest
from incidents import SPINNER, read_until, requires_ptrace, wait_until_ready
from lab import program, wait_for
from puppet import Puppet, output, save

STALL_KINDS = {"deadlock", "lock_convoy", "threadpool_starvation", "blocked_finalizer"}


def start_program(lab, name, *scenarios):
    return wait_until_ready(lab.start_module("quiet", program(name), *scenarios))


def send_line(process):
    process.stdin.write("\n")
    process.stdin.flush()


def get_backlog(lab, process):
    metrics = lab.report(process.pid)["metrics"]
    return metrics["threadpool.queue_length"], metrics["threadpool.busy_threads"]


def get_stall_findings(report):
    return {finding["kind"]: finding for finding in report["findings"] if finding["kind"] in STALL_KINDS}


def wait_for_finding(lab, process, kind, subject):
    """Returns the finding of that kind, once it has that subject."""
    def find_finding():
        finding = get_stall_findings(lab.report(process.pid)).get(kind)
        return finding and finding["subject"] == subject and finding

    return wait_for(find_finding)


def wait_for_run_time(lab, process, seconds):
    start_ns = lab.report(process.pid)["metrics"]["process.wall_ns"]
    wait_for(lambda: lab.report(process.pid)["metrics"]["process.wall_ns"] > start_ns + seconds * 10**9)


def test_queue_length_and_busy_threads_equal_the_programs_counts(lab):
    process = start_program(lab, "Backlog", "full-queues")
    expected = process.thread_ids["queued"], process.thread_ids["busy"]
    wait_for(lambda: get_backlog(lab, process) == expected)
    send_line(process)
    wait_for(lambda: lab.report(process.pid)["metrics"]["gc.induced.count"] == 1)
    finding = wait_for_finding(lab, process, "threadpool_starvation", "Backlog.HandleRequest(object)")
    assert finding["severity"] == "alarm" and "1,007 queued" in finding["title"]
    assert get_backlog(lab, process) == expected
    assert lab.report(process.pid)["history"]["threadpool.queue_length"][-1] == expected[0]

    (row,) = csv.DictReader(io.StringIO(output(lab, "stat", process.pid, "--csv", "--count", 1)))
    assert (int(row["threadpool_queue_length"]), int(row["threadpool_busy_threads"])) == expected
    assert re.search(r" 1,007 .*\(threadpool_starvation\)", output(lab, "stat", process.pid, "--count", 1))
    page = output(lab, "report", process.pid, "--format", "prometheus")
    assert re.search(r"^mono_threadpool_queue_length\S+ 1007$", page, re.MULTILINE)
    assert re.findall(r'^mono_stalled\S+kind="(\w+)"\S* 1$', page, re.MULTILINE) == ["threadpool_starvation"]

    send_line(process)
    wait_for(lambda: get_backlog(lab, process) == (0, 0))
    wait_for(lambda: get_stall_findings(lab.report(process.pid))["threadpool_starvation"]["severity"] == "warning")


def test_the_queue_of_a_domain_counts_until_it_is_unloaded(lab):
    process = start_program(lab, "Backlog", "full-queues-in-domain")
    wait_for(lambda: get_backlog(lab, process) == (process.thread_ids["queued"], process.thread_ids["busy"]))
    send_line(process)
    read_until(process, "ready")
    wait_for(lambda: get_backlog(lab, process) == (0, 0))


@requires_ptrace
def test_after_an_attach_the_queue_is_known_and_older_workers_are_not(lab):
    process = wait_until_ready(lab.start(lab.mono, program("Backlog"), "full-queues"))
    assert lab.perfc("attach", process.pid).returncode == 0
    wait_for(lambda: get_backlog(lab, process) == (process.thread_ids["queued"], None))


def test_sync_over_async_is_starvation(lab):
    process = start_program(lab, "Backlog", "sync-over-async")
    finding = wait_for_finding(lab, process, "threadpool_starvation", "Backlog.FetchSynchronously(object)")
    assert "through System.Threading.Tasks.Task" in finding["evidence"]


def test_a_convoy_that_moves_is_a_finding(lab):
    process = start_program(lab, "Backlog", "convoy")
    finding = wait_for_finding(lab, process, "lock_convoy", "Backlog.RefreshCache()")
    assert "for a lock on Cache in Backlog.RefreshCache()" in finding["evidence"]


def test_a_finalizer_that_spins_is_named_by_its_type(lab):
    wait_for_finding(lab, start_program(lab, "Backlog", "spinning-finalizer"), "blocked_finalizer", "SpinningFinalizer")


def test_stalls_name_the_code_and_survive_a_kill(lab):
    process = start_program(lab, "Incident", "deadlock", "convoy=4", "blocked-finalizer")
    wait_for_finding(lab, process, "lock_convoy", "Incident.WaitForRelease()")
    wait_for_finding(lab, process, "blocked_finalizer", "Incident.WaitForRelease()")
    process.kill()
    process.wait()
    report = lab.report(process.pid)
    assert [finding["kind"] for finding in report["findings"][:4]] == ["died", "deadlock", "lock_convoy", "blocked_finalizer"]
    findings, ids = get_stall_findings(report), process.thread_ids
    assert f"{ids['transfer']} (transfer) waits for a lock on Inventory in Incident.Transfer(" in findings["deadlock"]["evidence"]
    assert f"{ids['restock']} (restock) waits for a lock on Account in Incident.Restock(" in findings["deadlock"]["evidence"]
    assert f"{ids['holder']} (holder) holds the lock" in findings["lock_convoy"]["evidence"]
    assert "4 threads wait for a lock on Journal in Incident.AppendJournal()" in findings["lock_convoy"]["evidence"]
    assert "instance of BlockingFinalizer" in findings["blocked_finalizer"]["evidence"]

    path = save(lab, report)
    assert lab.report(path)["findings"] == report["findings"]
    text, page = output(lab, "report", path), output(lab, "report", path, "--format", "html")
    for finding in findings.values():
        assert finding["evidence"] in " ".join(text.split()) and finding["title"] in page
    assert "    Incident.HoldJournal()\n" in text


@requires_ptrace
def test_a_deadlock_that_is_older_than_the_module_is_a_finding(lab):
    process = wait_until_ready(lab.start(lab.mono, program("Incident"), "deadlock"))
    assert lab.perfc("attach", process.pid).returncode == 0
    wait_for(lambda: re.search(r"ALARM +Deadlock of 2 threads.*\n.*Incident.Transfer", output(lab, "report", process.pid)))


@pytest.mark.parametrize("scenario", ["batch", "requests"])
def test_a_healthy_busy_server_has_no_stall(lab, scenario):
    process = start_program(lab, "Backlog", scenario)
    wait_for_run_time(lab, process, 3.5)
    report = lab.report(process.pid)
    assert report["metrics"]["threadpool.work_items"] > 100 and report["metrics"]["gc.finalized_objects"] > 0
    assert report["stalls"] == {} and not get_stall_findings(report)


def test_a_wait_with_a_timeout_is_no_deadlock(lab):
    process = start_program(lab, "Incident", "timed-cycle")
    wait_for_run_time(lab, process, 1)
    report = lab.report(process.pid)
    assert report["metrics"]["locks.waiting_threads"] == 2 and report["stalls"] == {}


@pytest.mark.parametrize("run_seconds", [20, 3600, 10**6])
def test_a_long_lock_wait_outranks_a_short_pause_and_two_exceptions(desk, run_seconds):
    report = Puppet(desk).do(minor=1, throw=2).await_refresh().report()
    report["gc"]["worst_pauses"][0]["duration_ns"] = 8 * 10**6
    report["metrics"].update({"process.wall_ns": run_seconds * 10**9, "locks.wait_ns": 19 * 10**9, "gc.pause.total_ns": 8 * 10**6})
    report["jit"]["assemblies"] = []
    path = save(desk, report)
    assert [finding["kind"] for finding in desk.report(path)["findings"] if finding["kind"] != "forced_collections"] == [
        "lock_waits", "gc_pauses", "exceptions"]
    text = output(desk, "report", path)
    for headings in ("Locks: 19.0 s", "Worst pause: 8.00 ms", "Exceptions: "), ("\nThreads\n", "\nWorst pauses\n", "\nExceptions\n"):
        assert sorted(headings, key=text.index) == list(headings)


def test_the_thread_that_spins_now_is_listed_first(desk):
    process = start_program(desk, "Incident", "spin", "idle=20")

    def find_report():
        report = desk.report(process.pid)
        return any(row["name"] == SPINNER and (row["recent_cpu_percent"] or 0) > 2 for row in report["threads"]["list"]) and report

    report = wait_for(find_report)
    for row in report["threads"]["list"]:
        if row["name"] != SPINNER:
            row.update(cpu_ns=10**12, recent_cpu_percent=0)
    assert re.search(rf"^Threads.*\n.*\n.*%.* {SPINNER}$", output(desk, "report", save(desk, report)), re.MULTILINE)


@pytest.mark.parametrize("stalls", [[], {"deadlock": 1}, {"deadlock": {"groups": [{}] * 4}}, {"deadlock": {"groups": [], "total_ns": -1}}])
def test_a_report_with_invalid_stalls_is_refused(desk, stalls):
    result = desk.perfc("report", save(desk, {**Puppet(desk).report(), "stalls": stalls}))
    assert result.returncode != 0 and '"stalls"' in result.stderr
