"""Whatever goes wrong in a heap snapshot, the program runs on."""

import contextlib
import functools
import os
import resource
import signal
from pathlib import Path

import pytest
from heap import get_heap_json, send_command, start_leaks
from hosts import SCRATCH, call, mono_flags, prefix_of
from lab import CC, IS_STRESS, MODULE_FOLDER, MONOS, PERFC, SOURCE, TIMEOUT, facts, program, wait_for
from stacks import by_type

# More than the FIFO holds, so that the child cannot finish unless the command reads.
LARGE_LIST = "List 1500000"


@functools.cache
def build_host(mono):
    target = SCRATCH / f"heap-host-{MONOS.index(mono)}"
    call(*CC, "-O2", "-o", target, SOURCE / "tests/hosts/heap-host.c", *mono_flags(mono))
    return target


def start_host(lab, mode, **environment):
    process = lab.start(build_host(lab.mono), prefix_of(lab.mono), mode, env={"LD_LIBRARY_PATH": MODULE_FOLDER, **environment})
    assert process.stdout.readline() == "ready\n"
    return process


def finish_host(process):
    return facts(process.communicate(timeout=TIMEOUT)[0])


def list_children(pid):
    children = []
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            children += map(int, path.read_text().split())
    return children


def start_suspended_snapshot(lab, process):
    """Returns the command, stopped, and the pid of the child that waits for it to read."""
    for _ in range(10):
        client = lab.start(PERFC, "heap", process.pid)
        while client.poll() is None and not list_children(process.pid):
            pass
        client.send_signal(signal.SIGSTOP)
        if client.poll() is None and (children := list_children(process.pid)):
            return client, children[0]
        client.kill()
    raise AssertionError("each snapshot finished before its command could be stopped")


def assert_unharmed(lab, process):
    wait_for(lambda: not list_children(process.pid))
    assert by_type(get_heap_json(lab, process.pid)["types"])["Node"]["count"] == int(LARGE_LIST.split()[1])
    wait_for(lambda: [path.suffix for path in lab.segments.iterdir() if path.suffix in (".fifo", ".request")] == [])
    assert send_command(process, "Cache 1") == 0


def test_a_host_sees_no_child_and_no_signal(lab):
    process = start_host(lab, "frames")
    for number in 1, 2, 3:
        assert get_heap_json(lab, process.pid)["number"] == number
    assert finish_host(process) == {"signals": 0, "children": 0}


def test_a_thread_that_idles_in_c_is_named_and_nothing_hangs(lab):
    process = start_host(lab, "idle", MONO_THREADS_SUSPEND="hybrid")
    result = lab.perfc("heap", process.pid)
    assert result.returncode == 2 and '"renderer"' in result.stderr and "idles in native code" in result.stderr
    assert lab.report(process.pid)["gc"]["paused_since_ns"] is None
    assert finish_host(process) == {"signals": 0, "children": 0}


def test_an_idle_thread_is_no_obstacle_under_preemptive_suspend(desk):
    assert get_heap_json(desk, start_host(desk, "idle", MONO_THREADS_SUSPEND="preemptive").pid)["count"] > 0


def test_a_failed_fork_is_an_error(desk):
    process = start_host(desk, "no-fork")
    result = desk.perfc("heap", process.pid)
    assert result.returncode == 2 and "failed to fork: Resource temporarily unavailable" in result.stderr
    assert finish_host(process) == {"signals": 0, "children": 0}


def test_a_killed_command_leaves_nothing_behind(desk):
    process = start_leaks(desk, LARGE_LIST)
    client, child = start_suspended_snapshot(desk, process)
    wait_for(lambda: len(os.listdir(f"/proc/{child}/fd")) == 1 if os.geteuid() == 0 else True)
    client.kill()
    assert_unharmed(desk, process)


def test_a_killed_child_is_an_error(desk):
    process = start_leaks(desk, LARGE_LIST)
    client, child = start_suspended_snapshot(desk, process)
    os.kill(child, signal.SIGKILL)
    client.send_signal(signal.SIGCONT)
    assert "Killed, perhaps for lack of memory" in client.communicate(timeout=TIMEOUT)[1] and client.returncode == 2
    assert_unharmed(desk, process)


def test_the_program_can_exit_during_a_snapshot(desk):
    process = start_leaks(desk, LARGE_LIST)
    client, child = start_suspended_snapshot(desk, process)
    process.communicate(timeout=TIMEOUT)
    assert process.returncode == 0 and not Path(f"/proc/{child}").exists()
    client.send_signal(signal.SIGCONT)
    assert client.wait(TIMEOUT) == 2


def test_a_full_disk_is_an_error(desk):
    process = start_leaks(desk, LARGE_LIST)
    (desk.folder / "small").mkdir()
    result = desk.run("unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=64k none small && "$@"; status=$?; ls small; exit $status',
                      "sh", PERFC, "heap", process.pid, "--dump", "small/heap.dump")
    assert (result.returncode, result.stdout) == (2, "") and "No space left on device" in result.stderr
    assert_unharmed(desk, process)


def test_too_little_memory_for_the_command_is_an_error(desk):
    process = start_leaks(desk, LARGE_LIST)
    result = desk.perfc("heap", process.pid, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (40 << 20, 40 << 20)))
    assert result.returncode == 2 and "too little memory" in result.stderr
    assert_unharmed(desk, process)


def test_too_little_memory_for_the_child_is_an_error(desk):
    (desk.folder / "meminfo").write_text("MemTotal: 24000000 kB\nMemFree: 1000 kB\nMemAvailable: 1000 kB\n")
    process = desk.start("unshare", "-rm", "sh", "-c", 'mount --bind meminfo /proc/meminfo && exec "$@"', "sh",
                         desk.mono, "--profile=perfc", program("Leaks"), env={"LD_LIBRARY_PATH": MODULE_FOLDER})
    send_command(process, "Cache 1")
    result = desk.perfc("heap", process.pid)
    assert result.returncode == 2 and "too little memory is available: 1.02 MB" in result.stderr
    assert send_command(process, "Cache 1") == 0


def test_concurrent_commands_take_turns(desk):
    process = start_leaks(desk, "Cache 100")
    clients = [desk.start(PERFC, "heap", process.pid) for _ in range(4)]
    assert sorted(client.communicate(timeout=TIMEOUT)[0].split()[1] for client in clients) == ["1", "2", "3", "4"]


@pytest.mark.parametrize("snapshot_count", [500 if IS_STRESS else 15])
def test_snapshots_amid_thread_churn_and_domain_unloads_harm_nothing(lab, snapshot_count):
    process = start_leaks(lab, "Event 300", "Churn 20")
    for _ in range(snapshot_count):
        heap = get_heap_json(lab, process.pid, "--why", "Session")
        assert (heap["retention"][0]["root"], heap["retention"][0]["count"], heap["warnings"]) == ("Prices.Changed", 300, [])
    unload_count = send_command(process, "Unloads")
    wait_for(lambda: send_command(process, "Unloads") > unload_count)
    assert not list_children(process.pid)
