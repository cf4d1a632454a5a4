"""perfc stacks."""

import json
import time

import pytest
from incidents import EXIT_STATUS, SPINNER, finish_incident, read_until, requires_ptrace, start_incident, wait_until_ready
from lab import IS_STRESS, PERFC, TIMEOUT, get_thread_directories, program, wait_for


@pytest.fixture(params=["profiled", pytest.param("unprofiled", marks=requires_ptrace)])
def start_target(request, lab):
    """Starts the scenarios with the module, or without, so that perfc stacks has to attach."""
    def start(*scenarios, **options):
        starter = start_profiled if request.param == "profiled" else start_incident
        return starter(lab, *scenarios, **options)

    start.is_profiled = request.param == "profiled"
    return start


def start_profiled(lab, *scenarios, **options):
    return wait_until_ready(lab.start_module("quiet", program("Incident"), *scenarios, **options))


def run_stacks(lab, target, *options):
    result = lab.perfc("stacks", target.pid, *options)
    assert result.returncode == 0, result.stderr
    return result


def get_dump(lab, target):
    """The JSON output, with the threads by name too."""
    dump = json.loads(run_stacks(lab, target, "-f", "json").stdout)
    return {**dump, "by_name": {thread["name"]: thread for thread in dump["threads"]}}


def list_own_methods(thread):
    return [frame.partition("(")[0] for frame in thread["frames"] if frame.startswith("Incident.")]


def send_line(target, line):
    target.stdin.write(line + "\n")
    target.stdin.flush()


def test_a_deadlock_is_named_with_its_methods_types_and_owners(lab, start_target):
    target = start_target("deadlock")
    dump, ids = get_dump(lab, target), target.thread_ids
    assert [sorted(cycle) for cycle in dump["deadlocks"]] == [sorted([ids["transfer"], ids["restock"]])]
    assert dump["warnings"] == [] and dump["pause"] is None
    for name, method, monitor_type, owner in (("transfer", "Transfer", "Inventory", "restock"),
                                              ("restock", "Restock", "Account", "transfer"), ("audit", "Audit", "Account", "transfer")):
        thread = dump["by_name"][name]
        assert (thread["id"], thread["state"], list_own_methods(thread)[0]) == (ids[name], "blocked", f"Incident.{method}")
        assert (thread["blocked_on"]["type"], thread["blocked_on"]["owner_id"]) == (monitor_type, ids[owner])
        assert (thread["blocked_on"]["wait_ns"] is not None) == start_target.is_profiled
    assert dump["by_name"]["Main"]["blocked_on"] is None and list_own_methods(dump["by_name"]["Main"]) == ["Incident.Main"]
    assert lab.report(target.pid)["metrics"]["gc.pause.count"] == 0
    assert finish_incident(target) == (EXIT_STATUS, "done\n", "")


def test_the_text_starts_with_the_deadlock(lab, start_target):
    target = start_target("spin", "deadlock")
    result = run_stacks(lab, target)
    assert (f"attached to process {target.pid}" in result.stderr) != start_target.is_profiled
    deadlock = result.stdout.split("\n\n")[1]
    assert deadlock.startswith("Deadlock of 2 threads") and "Incident.Transfer(" in deadlock and "Incident.Restock(" in deadlock
    assert f'blocked on a monitor of type Inventory, held by "restock" ({target.thread_ids["restock"]})' in deadlock
    assert "Incident.Audit" not in deadlock and "Incident.Audit" in result.stdout


@pytest.mark.parametrize("suspend", [None, "preemptive"])
def test_a_spinning_thread_comes_first(lab, start_target, suspend):
    target = start_target("idle=5", "spin", env={"MONO_THREADS_SUSPEND": suspend})
    lines = run_stacks(lab, target).stdout.split("\n\n")[1].splitlines()
    assert lines[0] == f'"{SPINNER}" ({target.thread_ids[SPINNER]}) is running' and lines[2].strip() == "Incident.Spin()"
    threads = get_dump(lab, target)["by_name"]
    assert 0 < threads[SPINNER]["recent_cpu_ns"] <= 1.05 * threads[SPINNER]["recent_wall_ns"]
    assert threads["idle0"]["state"] == "waiting" and list_own_methods(threads["idle0"]).count("Incident.Recurse") == 11


def test_a_convoy_names_the_holder_and_is_no_deadlock(lab):
    before_ns = time.monotonic_ns()
    target = start_profiled(lab, "convoy=3")
    ready_ns = time.monotonic_ns()
    time.sleep(0.2)
    asked_ns = time.monotonic_ns()
    dump = get_dump(lab, target)
    assert dump["deadlocks"] == []
    for index in range(3):
        wait = dump["by_name"][f"appender{index}"]["blocked_on"]
        assert (wait["type"], wait["owner_id"]) == ("Journal", target.thread_ids["holder"])
        assert asked_ns - ready_ns < wait["wait_ns"] < time.monotonic_ns() - before_ns
    sections = run_stacks(lab, target).stdout.split("\n\n")
    assert "blocks 3 threads" in sections[1] and "Incident.HoldJournal()" in sections[1]
    assert sections[2].startswith("3 threads are blocked") and sections[2].count("Incident.AppendJournal()") == 1


def test_a_cycle_with_a_timeout_is_no_deadlock(lab):
    target = start_profiled(lab, "timed-cycle")
    dump = get_dump(lab, target)
    assert dump["deadlocks"] == [] and dump["by_name"]["timed"]["blocked_on"]["owner_id"] == target.thread_ids["transfer"]


def test_blocking_calls_are_shown_and_not_interrupted(lab, start_target):
    target = start_target("poll", "socket", "blocked-finalizer")
    def has_blocking_frames():
        threads = get_dump(lab, target)["by_name"]
        return all(method in list_own_methods(threads[name]) and threads[name]["state"] == "waiting" for name, method in (
            ("poller", "Incident.PollForever"), ("receiver", "Incident.ReceiveReply"), ("Finalizer", "Incident.WaitForRelease")))

    wait_for(has_blocking_frames)
    target.kill()
    assert target.communicate(timeout=TIMEOUT) == ("", "")


def test_a_thousand_threads_are_grouped(lab):
    target = start_profiled(lab, "idle=1000")
    dump = get_dump(lab, target)
    assert all(list_own_methods(dump["by_name"][f"idle{index}"]).count("Incident.Recurse") == 11 for index in range(1000))
    text = run_stacks(lab, target).stdout
    assert "1,000 threads are waiting" in text and "and 992 more" in text and "Incident.Recurse(int)  [11 frames]" in text
    assert run_stacks(lab, target, "--all").stdout.count('"idle') == 1000


def test_a_deep_stack_is_marked_as_truncated(desk):
    frames = get_dump(desk, start_profiled(desk, "deep=3000"))["by_name"]["deep"]["frames"]
    assert frames[-1] == "[deeper]" and frames[-2] == "Incident.Recurse(int)"


def test_a_thread_name_stays_text(desk):
    target = start_profiled(desk, "hostile-name")
    assert '\x1b[2J\n"größe"' in get_dump(desk, target)["by_name"]
    assert "\x1b" not in run_stacks(desk, target).stdout


def test_dumps_of_a_busy_process_find_no_deadlock_and_do_no_harm(lab):
    expected = finish_incident(start_incident(lab, "busy"))
    target = start_profiled(lab, "busy")
    for _ in range(100 if IS_STRESS else 5):
        for command in [lab.start(PERFC, "stacks", target.pid, "-f", "json") for _ in range(4)]:
            dump = json.loads(command.communicate(timeout=TIMEOUT)[0])
            assert dump["deadlocks"] == []
            for thread in dump["threads"]:
                if thread["name"].startswith("busy") and thread["has_stack"]:
                    assert "Incident.RunChecksums" in list_own_methods(thread), thread
    assert finish_incident(target) == expected


@pytest.mark.parametrize("line", ["", "exit"], ids=["return", "Environment.Exit"])
def test_a_hung_exit_handler_is_named(lab, start_target, line):
    target = start_target("hung-exit")
    send_line(target, line)
    read_until(target, "exiting")
    assert "Incident.FlushAtExit" in list_own_methods(get_dump(lab, target)["by_name"]["Main"])


def test_a_shutdown_that_waits_for_a_finalizer_is_answered(lab):
    target = start_profiled(lab, "finalizer-at-exit")
    send_line(target, "")
    read_until(target, "finalizing")
    dump = get_dump(lab, target)
    assert dump["shutting_down"] and any("FinalizerAtExit" in frame for frame in dump["by_name"]["Finalizer"]["frames"])


@pytest.mark.parametrize("scenario, method", [("masked-signals", "SleepWithSignalsBlocked"), ("no-safepoint", "SleepWithoutSafepoint")])
def test_a_pause_that_cannot_finish_names_the_thread(lab, scenario, method):
    target = start_profiled(lab, "idle=2", scenario)
    wait_for(lambda: "perfc recorder" in get_thread_directories(target.pid))
    time.sleep(0.1)
    send_line(target, "")
    dump = wait_for(lambda: (dump := get_dump(lab, target))["pause"] and dump["pause"]["waiting_for"] and dump)
    assert dump["pause"]["waiting_for"] == [target.thread_ids["unstoppable"]]
    assert f"Incident.{method}" in list_own_methods(dump["by_name"]["unstoppable"])
    assert 'which has not stopped:\n"unstoppable"' in run_stacks(lab, target).stdout


def test_a_process_that_has_ended_is_an_error(desk):
    target = start_profiled(desk)
    target.kill()
    target.wait()
    result = desk.perfc("stacks", target.pid)
    assert result.returncode == 2 and "no longer running" in result.stderr
