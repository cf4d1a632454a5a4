"""The profile kind wall, against the program's own clocks."""

import pytest
from lab import complaints, facts, program
from stacks import read_folded, sum_weights


@pytest.mark.parametrize("suspend_mode", [None, "preemptive"])
def test_shares_follow_the_programs_clocks(lab, suspend_mode):
    result = lab.run_module("wall,out=report.json", program("Waits"), "shares", env={"MONO_THREADS_SUSPEND": suspend_mode})
    assert (result.returncode, complaints(result.stderr)) == (0, []), result.stderr
    expected_ns = facts(result.stdout)
    stacks = read_folded(lab, "report.json", "wall")
    assert len(expected_ns) == 7
    for method, elapsed_ns in expected_ns.items():
        actual_ns = 1000 * sum_weights(stacks, f"Waits.{method}(int)")
        assert actual_ns == pytest.approx(elapsed_ns, abs=0.05 * sum(expected_ns.values())), method
    assert lab.load("report.json")["wall"]["dropped_ns"] == 0


def test_the_summary_names_a_slow_socket_whose_timeout_fires_on_time(lab):
    result = lab.perfc("run", "--wall=1000", "--", lab.mono, program("Waits"), "socket")
    # On a loaded machine, start-up can take longer than the wait, so it need not be the first site.
    assert "%  Waits.ReadReply(int), through System.Net.Sockets.Socket.Receive" in result.stderr.partition("Wall clock")[2]
    assert 0.99e9 <= facts(result.stdout)["ReadReply"] < 1.5e9


def test_a_recording_has_its_own_time_and_no_idle_pool_thread(lab):
    process = lab.start_module("", program("Waits"), "hang")
    assert process.stdout.readline() == "ready\n"
    for _ in range(2):
        result = lab.perfc("record", process.pid, "--wall", "--duration", "0.5", "-o", "report.json")
        assert result.returncode == 0, result.stderr
        report, stacks = lab.load("report.json"), read_folded(lab, "report.json", "wall")
        duration_ns = report["wall"]["end_ns"] - report["wall"]["start_ns"]
        assert 1000 * sum_weights(stacks, "Waits.ReadReply(int)") == pytest.approx(duration_ns, rel=0.2)
        assert sum_weights(stacks, "Waits.ReadReply(int)") > 0.8 * sum_weights(stacks)
        assert report["cpu"] is None
