"""process.ending: how a process ended."""

import re
import signal

import pytest
from lab import PERFC, program, wait_for

HOSTILE_MESSAGE = "two\nlines \x1b[2J </script><b>"


def make_ending(kind, status=None, signal_number=None):
    return {"kind": kind, "status": status, "signal": signal_number, "exception": None}


def run_under_shell(lab, *arguments):
    """The Mono process is a grandchild, so perfc does not receive its wait status."""
    lab.perfc("run", "-o", "report.json", "--", "sh", "-c", '"$@"; true', "sh", lab.mono, program("Termination"), *arguments)
    return lab.load("report.json")


@pytest.mark.parametrize("arguments, status", [(["return"], 0), (["exit", 7], 7), (["_exit", 0], 0), (["_exit", 5], 5)])
def test_an_exit_has_its_status_and_final_values(lab, arguments, status):
    direct = lab.profile(program("Termination"), *arguments, status=status)
    assert "DIED" not in direct.stderr
    for report in direct.report, run_under_shell(lab, *arguments):
        assert (report["process"]["state"], report["process"]["ending"]) == ("exited", make_ending("exit", status))
        assert report["metrics"]["gc.allocated_bytes"] > 5e6
    assert not list(lab.segments.iterdir())


def test_quick_exit_is_not_a_death(lab):
    assert lab.profile(program("Termination"), "quick_exit").report["process"]["ending"] == make_ending("exit", 0)


@pytest.mark.parametrize("ending", [
    "exit", [], {}, {"kind": 1}, {"kind": "exit", "status": 256}, {"kind": "signal", "signal": -1}, {"kind": "exit", "exception": 1},
    {"kind": "exit", "exception": {"type": 1}}, {"kind": "exit", "exception": {"type": "T", "stack": [1]}},
])
def test_a_malformed_ending_is_refused(desk, ending):
    desk.save("bad.json", {"format": "perfc-report", "version": 1, "process": {"state": "died", "ending": ending}, "metrics": {}})
    result = desk.perfc("report", "bad.json")
    assert result.returncode == 2 and '"ending"' in result.stderr


def test_a_watcher_sees_the_death_of_a_process_under_perfc_run(desk):
    run = desk.start(PERFC, "run", "--", desk.mono, program("Termination"), "wait")
    assert run.stdout.readline() == "ready\n"
    watcher = desk.start(PERFC, "stat", "Termination")
    assert watcher.stdout.readline()
    run.terminate()
    assert "died" in "".join(watcher.communicate(timeout=60))


def test_exec_of_mono_is_not_a_death(lab):
    result = lab.profile(program("Termination"), "exec", lab.mono, program("Termination"), "return")
    process, (successor,) = result.report["process"], result.report["others"]
    assert (process["state"], process["ending"], process["exit_status"]) == ("exited", make_ending("exec"), 0)
    assert (successor["process"]["pid"], successor["process"]["ending"]) == (process["pid"], make_ending("exit", 0))
    assert "DIED" not in result.stderr and "called exec" in result.stderr and not list(lab.segments.iterdir())


@pytest.mark.parametrize("arguments", [["exec", "true"], ["execl", "text"]])
def test_exec_of_another_program_is_not_a_death(lab, arguments):
    report = run_under_shell(lab, *arguments)
    assert (report["process"]["state"], report["process"]["ending"]) == ("exited", make_ending("exec"))
    assert report["metrics"]["gc.allocated_bytes"] > 5e6


def test_exec_is_recognized_without_perfc_run(lab):
    process = lab.start_module("quiet", program("Termination"), "exec", "sh", "-c", "echo ready; read line")
    assert process.stdout.readline() == "ready\n"
    assert lab.report(process.pid)["process"]["ending"] == make_ending("exec")
    assert re.search("exited .* ago, by exec", lab.perfc("ps").stdout)


def test_a_profiled_successor_removes_the_segment_from_before_exec(lab):
    lab.run_module("quiet", program("Termination"), "exec", lab.mono, "--profile=perfc", program("Termination"), "return")
    assert not list(lab.segments.iterdir())


@pytest.mark.parametrize("mode", ["kill", "failed-exec"])
def test_a_fatal_signal_is_named_where_it_is_known(lab, mode):
    result = lab.profile(program("Termination"), mode, status=-signal.SIGKILL)
    process = result.report["process"]
    assert (process["state"], process["ending"]) == ("died", make_ending("signal", signal_number=9))
    assert "signal 9 (SIGKILL)" in result.stderr and lab.report(process["pid"])["process"]["ending"] == process["ending"]
    assert run_under_shell(lab, mode)["process"]["ending"] == make_ending("unknown")


def test_an_exit_from_the_runtimes_own_code_is_a_crash(lab):
    process = lab.profile(program("Termination"), "fatal-error", status=1).report["process"]
    assert (process["state"], process["ending"]) == ("died", make_ending("crash", 1))


def test_a_crash_is_a_death_whatever_its_exit_status(lab):
    lab.perfc("run", "-o", "report.json", "--", lab.mono, program("Faulty"), "heap", env={"MONO_GC_PARAMS": "max-heap-size=32m"})
    assert lab.load("report.json")["process"]["state"] == "died"


@pytest.mark.parametrize("mode", ["throw", "throw-on-thread", "throw-in-pool", "throw-with-handler"])
def test_an_unhandled_exception_has_its_type_message_and_stack(lab, mode):
    arguments = program("Termination"), mode, HOSTILE_MESSAGE
    expected = lab.run(lab.mono, *arguments)
    result = lab.run_module("out=report.json", *arguments)
    assert (result.returncode, result.stderr) == (expected.returncode, expected.stderr)
    report = lab.load("report.json")
    ending = report["process"]["ending"]
    assert (report["process"]["state"], ending["kind"], ending["status"]) == ("died", "unhandled_exception", expected.returncode)
    exception = ending["exception"]
    assert (exception["type"], exception["message"]) == ("System.InvalidOperationException", HOSTILE_MESSAGE)
    assert exception["stack"] == re.findall(r"^  at (.*?) *$", expected.stderr.split("FATAL")[1], re.MULTILINE)
    assert exception["stack"][0].startswith("Termination.Fail ") and lab.report("report.json") == report
    text = lab.perfc("report", report["process"]["pid"]).stdout
    assert r"unhandled System.InvalidOperationException: two\x0alines \x1b[2J" in text and "    at Termination.Fail " in text


@pytest.mark.parametrize("arguments, expected_message", [
    (["throw-surrogate"], "a\ufffdb\U0001F600"),
    (["throw-unprintable"], "Exception of type 'Termination+UnprintableException' was thrown."),
    (["throw", "x" * 5000], "x" * 1017 + "..."),
    (["throw-in-shutdown"], "in a finalizer"),
], ids=["surrogate", "unprintable", "long", "shutdown"])
def test_an_unusual_exception_is_printed_as_mono_prints_it(lab, arguments, expected_message):
    expected = lab.run(lab.mono, program("Termination"), *arguments)
    result = lab.run_module("out=report.json", program("Termination"), *arguments)
    assert result.returncode == expected.returncode
    assert re.sub("0x[0-9a-f]+", "", result.stderr) == re.sub("0x[0-9a-f]+", "", expected.stderr)
    process = lab.load("report.json")["process"]
    assert (process["state"], process["ending"]["exception"]["message"]) == ("died", expected_message)


def test_a_hung_shutdown_is_running_and_its_time_advances(lab):
    process = lab.start_module("out=live.json,interval=0.05", program("Termination"), "hang-in-shutdown")
    wait_for(lambda: re.search("running, shutting down for ", lab.perfc("ps").stdout))
    report = lab.report(process.pid)
    assert (report["process"]["state"], report["process"]["ending"]) == ("running", None)
    later_ns = report["metrics"]["process.wall_ns"] + 500_000_000
    wait_for(lambda: lab.load("live.json")["metrics"]["process.wall_ns"] > later_ns)
    assert "began shutting down" in lab.perfc("report", process.pid).stdout
    process.kill()
    process.wait()
    assert lab.report(process.pid)["process"]["state"] == "died"
