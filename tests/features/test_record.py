"""perfc record, on processes that were started with default options."""

import json
import os
import pty
import resource
import signal
import time
from pathlib import Path

import pytest
from lab import IS_STRESS, PERFC, get_thread_directories, program, wait_for
from stacks import cpu_under
from test_sampling import ALLOCATION_ROUNDS, PARTS, assert_allocations_match


class Server:
    def __init__(self, lab, options="quiet"):
        self.lab = lab
        self.process = lab.start_module(options, program("Sampled"), "serve")
        self.pid = self.process.pid
        assert self.process.stdout.readline() == "ready\n"

    def send(self, command):
        print(command, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "ok\n"
        return self

    def start_recording(self, *options, output="recording.json"):
        client = self.lab.start(PERFC, "record", self.pid, "-o", output, *options)
        assert "recording for" in client.stderr.readline()
        return client

    def is_sampling(self):
        return "perfc cpu" in get_thread_directories(self.pid)

    def wait_for_samples(self, method):
        wait_for(lambda: (report := self.lab.report(self.pid))["cpu"] and cpu_under(report, method) > 1e8)


def interrupt(client):
    client.send_signal(signal.SIGINT)
    assert client.wait(timeout=30) == 0


def test_a_recording_covers_its_own_time_and_then_stops(lab):
    server = Server(lab).send("phase 1")
    first = lab.perfc("record", server.pid, "--duration", "500ms")
    assert first.returncode == 0 and PARTS[1] in first.stdout and not server.is_sampling()
    server.send("phase 2")
    time.sleep(0.2)
    assert lab.perfc("record", server.pid, "--cpu=1000", "--duration", "0.5", "-o", "recording.json").returncode == 0
    report = lab.load("recording.json")
    cpu = report["cpu"]
    assert cpu_under(report, PARTS[1]) == 0 and cpu_under(report, PARTS[2]) > 0.7 * cpu["ns"]
    assert cpu["hz"] == 1000 and cpu["end_ns"] - cpu["start_ns"] >= 5e8
    assert report["allocations"]["dropped_bytes"] is None


def test_allocations_are_sampled_in_code_that_was_compiled_earlier(lab):
    server = Server(lab)
    client = server.start_recording("--alloc", "--duration", "10min")
    server.send(f"allocate {ALLOCATION_ROUNDS}")
    interrupt(client)
    report = lab.load("recording.json")
    assert_allocations_match(report, ALLOCATION_ROUNDS)
    assert report["cpu"] is None


@pytest.mark.parametrize("options", ["quiet", "quiet,cpu=100"])
def test_overlapping_clients_each_get_their_own_time(desk, options):
    server = Server(desk, options).send("phase 1")
    first = server.start_recording("--duration", "10min", output="first.json")
    server.wait_for_samples(PARTS[1])
    server.send("phase 2")
    server.wait_for_samples(PARTS[2])
    assert desk.perfc("record", server.pid, "--cpu=2000", "--duration", "500ms", "-o", "second.json").returncode == 0
    assert server.is_sampling()
    interrupt(first)
    assert server.is_sampling() == ("cpu" in options)
    first, second = desk.load("first.json"), desk.load("second.json")
    assert cpu_under(second, PARTS[1]) == 0 < cpu_under(first, PARTS[1])
    assert 0 < cpu_under(second, PARTS[2]) < cpu_under(first, PARTS[2])
    assert cpu_under(second, PARTS[2]) < 1.2 * (second["cpu"]["end_ns"] - second["cpu"]["start_ns"])


def test_a_killed_client_leaves_nothing_running_and_its_samples_readable(desk):
    server = Server(desk).send("phase 1")
    client = server.start_recording("--duration", "10min")
    server.wait_for_samples(PARTS[1])
    client.kill()
    wait_for(lambda: not server.is_sampling() and not list(desk.segments.glob("*.request")))
    report = desk.report(server.pid)
    assert cpu_under(report, PARTS[1]) > 1e8 and report["cpu"]["end_ns"]


@pytest.mark.parametrize("ending, state", [("kill", "died"), ("exit", "exited")])
def test_a_target_that_ends_gives_what_was_recorded(desk, ending, state):
    server = Server(desk).send("phase 1")
    client = server.start_recording("--duration", "10min")
    server.wait_for_samples(PARTS[1])
    server.process.kill() if ending == "kill" else server.process.stdin.close()
    assert client.wait(timeout=30) == 0 and f"{state} during the recording" in client.stderr.read()
    assert cpu_under(desk.load("recording.json"), PARTS[1]) > 1e8


def test_a_terminal_gets_a_progress_line(desk):
    server = Server(desk).send("phase 1")
    reader, writer = pty.openpty()
    client = desk.start(PERFC, "record", server.pid, "--duration", "400ms", "-f", "folded", stderr=writer)
    assert f"{PARTS[1]};" in client.stdout.read()
    assert b"samples; Ctrl-C ends it" in os.read(reader, 4096)
    os.close(reader)
    os.close(writer)


def test_a_quiet_recording_shows_no_progress(desk):
    result = desk.perfc("record", Server(desk).pid, "--quiet", "--duration", "10ms", "-o", "recording.json")
    assert result.returncode == 0 and "recording for" not in result.stderr
    assert desk.load("recording.json")["cpu"]["hz"] > 0


@pytest.mark.parametrize("arguments, message", [
    (["--duration", "soon"], "--duration needs a time"), (["--cpu=0"], "--cpu=0 needs a number"),
    (["-f", "xml"], 'no format "xml"'), (["-o", "missing/r.json"], "missing/r.json")])
def test_a_wrong_argument_is_refused_before_the_recording(desk, arguments, message):
    server = Server(desk)
    result = desk.perfc("record", server.pid, *arguments)
    assert result.returncode == 2 and message in result.stderr and desk.report(server.pid)["cpu"] is None


@pytest.mark.parametrize("size", [0, 5000, 1 << 20])
def test_a_truncated_segment_does_not_end_the_program(lab, size):
    server = Server(lab, "cpu,alloc").send("phase 1")
    segment, = lab.segments.glob("*.seg")
    segment.chmod(0o600)
    os.truncate(segment, size)
    server.send("allocate 2000")
    time.sleep(0.3)
    server.process.stdin.close()
    assert server.process.wait(timeout=30) == 0 and "part1=" in server.process.stdout.read()


def test_recordings_do_not_grow_the_process(desk):
    server = Server(desk).send("phase 1")

    def record_and_measure(recording_count):
        for _ in range(recording_count):
            assert desk.perfc("record", server.pid, "--cpu", "--alloc", "--duration", "10ms").returncode == 0
        return int(Path(f"/proc/{server.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    resident_bytes = record_and_measure(20)
    assert record_and_measure(1000 if IS_STRESS else 100) - resident_bytes < 1e6


def test_a_target_without_free_descriptors_goes_on_recording(desk):
    server = Server(desk).send("phase 1")
    client = server.start_recording("--duration", "10min")
    limits = resource.prlimit(server.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (0, limits[1]))
    time.sleep(1.5)
    resource.prlimit(server.pid, resource.RLIMIT_NOFILE, limits)
    assert server.is_sampling()
    interrupt(client)


def test_recordings_start_and_stop_amid_exceptions_threads_and_unloads(lab):
    process = lab.start_module("quiet", program("Storm"), "3600")
    wait_for(lambda: lab.perfc("report", process.pid).returncode == 0)
    sample_count = 0
    for _ in range(1000 if IS_STRESS else 25):
        result = lab.perfc("record", process.pid, "--cpu=5000", "--alloc", "--duration", "20ms", "-f", "json")
        assert result.returncode == 0, result.stderr
        sample_count += json.loads(result.stdout)["cpu"]["samples"]
    assert process.poll() is None and sample_count > 0
    assert len(os.listdir(f"/proc/{process.pid}/fd")) < 20 and Path(f"/proc/{process.pid}/timers").read_text() == ""
