"""perfc attach and perfc detach."""

import ctypes
import os
import random
import shutil
import signal
import time
from pathlib import Path

import pytest
from hosts import call, get_libc_flags, mono_flags, prefix_of
from incidents import EXIT_STATUS, SPINNER, finish_incident, read_until, requires_ptrace, start_incident, wait_until_ready
from lab import CC, IS_STRESS, MODULE_FOLDER, PERFC, SOURCE, TIMEOUT, freeze, program, wait_for
from stacks import parse_folded, sum_weights

NOBODY = 65534
AS_NOBODY = "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"
PTRACE_SEIZE, PTRACE_DETACH, PTRACE_INTERRUPT = 0x4206, 17, 0x4207
IDLE_RESULT = EXIT_STATUS, "done\n", ""

requires_root = pytest.mark.skipif(os.geteuid() != 0, reason="changes the user or the namespaces")
pytestmark = requires_ptrace


def attach(lab, pid, *options):
    result = lab.perfc("attach", pid, *options)
    assert result.returncode == 0, result.stderr
    return result


def get_live_threads(lab, pid):
    return {row["name"]: row["id"] for row in lab.report(pid)["threads"]["list"] if row["live"]}


def list_descriptors(pid):
    return {path.name: os.readlink(path) for path in Path(f"/proc/{pid}/fd").iterdir()}


def assert_refused(result, *expected_texts):
    assert result.returncode == 2 and result.stderr.count("\n") == 1, result.stderr
    assert all(text in result.stderr for text in expected_texts), result.stderr


def test_attach_registers_existing_threads_with_their_names(lab):
    target = start_incident(lab, "deadlock", "spin")
    assert f"attached to process {target.pid}" in attach(lab, target.pid, "name=shop").stderr
    threads = get_live_threads(lab, "shop")
    assert threads.pop("Finalizer") and threads == {**target.thread_ids, "Main": target.pid}
    report = lab.report(target.pid)
    assert report["process"]["partial"] and report["metrics"]["threads.live"] == 6
    assert max(report["threads"]["list"], key=lambda row: row["cpu_ns"] * (row["id"] != target.pid))["name"] == SPINNER
    assert finish_incident(target) == IDLE_RESULT
    assert not list(lab.segments.iterdir())


def test_an_existing_thread_is_removed_when_it_ends(lab):
    target = start_incident(lab, "idle=20", "hung-exit")
    attach(lab, target.pid)
    assert len(get_live_threads(lab, target.pid)) == 22
    target.stdin.write("exit\n")
    target.stdin.flush()
    read_until(target, "exiting")
    wait_for(lambda: len(get_live_threads(lab, target.pid)) == 2)


@pytest.mark.parametrize("scenario", ["socket", "busy"], ids=["idle", "busy"])
def test_attach_leaves_output_and_exit_status_unchanged(lab, scenario):
    def run_incident(index, is_attached):
        target = start_incident(lab, scenario)
        if is_attached:
            attach(lab, target.pid)
        return finish_incident(target, "exit" if index % 2 else "")

    expected = run_incident(0, False)
    assert expected[0] == EXIT_STATUS
    for index in range(100 if IS_STRESS else 2):
        assert run_incident(index, True) == expected, f"attach {index}"


def test_attach_interrupts_no_system_call_and_leaves_no_descriptor(lab):
    target = start_incident(lab, "poll")
    descriptors = list_descriptors(target.pid)
    attach(lab, target.pid)
    assert list_descriptors(target.pid) == descriptors
    target.kill()
    assert target.communicate(timeout=TIMEOUT) == ("", "")


def test_attach_works_while_the_finalizer_is_blocked(lab):
    target = start_incident(lab, "blocked-finalizer")
    attach(lab, target.pid)
    assert finish_incident(target) == IDLE_RESULT


@pytest.mark.parametrize("suspend", ["preemptive", "coop"])
def test_attach_under_each_suspend_policy(lab, suspend):
    target = start_incident(lab, "busy", env={"MONO_THREADS_SUSPEND": suspend})
    attach(lab, target.pid)
    assert {"busy0", "busy1"} <= get_live_threads(lab, target.pid).keys()
    assert finish_incident(target)[::2] == (EXIT_STATUS, "")


def test_attach_under_boehm(desk):
    target = wait_until_ready(desk.start("mono-boehm", program("Incident"), "deadlock"))
    attach(desk, target.pid)
    assert target.thread_ids.items() <= get_live_threads(desk, target.pid).items()
    assert finish_incident(target)[::2] == (EXIT_STATUS, "")


def test_a_killed_attach_does_not_harm_the_target(lab):
    generator = random.Random(os.environ.get("PERFC_SEED", "1"))
    target = start_incident(lab, "busy")
    start_time = time.monotonic()
    attach(lab, target.pid)
    duration = time.monotonic() - start_time
    expected = finish_incident(target)
    for _ in range(40 if IS_STRESS else 2):
        target = start_incident(lab, "busy")
        for _ in range(5):
            command = lab.start(PERFC, "attach", target.pid)
            time.sleep(generator.uniform(0, duration))
            command.send_signal(generator.choice([signal.SIGKILL, signal.SIGINT]))
            command.communicate(timeout=TIMEOUT)
        attach(lab, target.pid)
        assert finish_incident(target) == expected


def test_concurrent_attaches_load_one_module(lab):
    target = start_incident(lab)
    commands = [lab.start(PERFC, "attach", target.pid) for _ in range(4)]
    assert [command.wait(TIMEOUT) for command in commands] == [0] * 4
    assert len(list(lab.segments.glob("*.seg"))) == 1
    assert finish_incident(target) == IDLE_RESULT


@pytest.mark.parametrize("loader", ["attach", "mono_profiler_load"])
def test_a_late_load_into_a_host_registers_existing_threads(lab, loader):
    library = next(prefix_of(lab.mono).glob("lib/libmonosgen-2.0.so.1"))
    host = lab.folder / "host"
    call(*CC, "-o", host, SOURCE / "tests/hosts/attach-host.c", mono_flags(lab.mono)[0], *get_libc_flags(lab.mono))
    command = host, library, prefix_of(lab.mono), program("Incident"), "deadlock"
    target = wait_until_ready(lab.start(*command, env={"LD_LIBRARY_PATH": None if loader == "attach" else MODULE_FOLDER}))
    if loader == "attach":
        attach(lab, target.pid)
    else:
        target.send_signal(signal.SIGUSR1)
        read_until(target, "loaded")
    threads = get_live_threads(lab, target.pid)
    assert target.thread_ids.items() <= threads.items() and len(threads) == 5
    assert finish_incident(target) == IDLE_RESULT


def test_heap_attaches_and_says_so(lab):
    target = start_incident(lab, "deadlock")
    result = lab.perfc("heap", target.pid, "--top", "0")
    assert result.returncode == 0 and f"attached to process {target.pid}" in result.stderr, result.stderr
    assert "Inventory" in result.stdout
    assert "attached" not in lab.perfc("heap", target.pid).stderr
    assert finish_incident(target) == IDLE_RESULT


def test_record_attaches_and_samples_an_existing_thread(lab):
    target = start_incident(lab, "spin")
    result = lab.perfc("record", target.pid, "--duration", "0.5s", "-f", "folded")
    assert result.returncode == 0 and f"attached to process {target.pid}" in result.stderr, result.stderr
    stacks = parse_folded(result.stdout)
    assert sum_weights(stacks, "Incident.Spin()") > 0.5 * sum_weights(stacks)
    assert finish_incident(target) == IDLE_RESULT


def test_detach_stops_profiles_and_recordings(lab):
    def get_profile():
        return lab.perfc("report", target.pid, "-f", "folded").stdout

    target = start_incident(lab, "spin")
    attach(lab, target.pid, "cpu")
    wait_for(lambda: "Incident.Spin()" in get_profile())
    recording = lab.start(PERFC, "record", target.pid, "--duration", "1h", "-f", "folded")
    wait_for(lambda: list(lab.segments.glob("*.request")))
    time.sleep(0.3)
    assert lab.perfc("detach", target.pid).returncode == 0
    assert "Incident.Spin()" in recording.communicate(timeout=TIMEOUT)[0]
    attach(lab, target.pid, "name=renamed")
    time.sleep(0.1)
    detached_profile = get_profile()
    time.sleep(0.4)
    assert get_profile() == detached_profile
    attach(lab, target.pid, "cpu")
    wait_for(lambda: get_profile() != detached_profile)
    assert finish_incident(target) == IDLE_RESULT


def test_attach_during_startup_and_exit_does_not_harm_the_target(lab):
    generator = random.Random(os.environ.get("PERFC_SEED", "1"))
    for _ in range(60 if IS_STRESS else 3):
        target = lab.start(lab.mono, program("Incident"))
        command = lab.start(PERFC, "attach", target.pid)
        time.sleep(generator.uniform(0, 0.15))
        assert finish_incident(target, generator.choice(["", "exit"])) == (EXIT_STATUS, "ready\ndone\n", "")
        assert command.wait(TIMEOUT) in (0, 2)


def test_attach_applies_options_to_a_profiled_process(desk):
    target = wait_until_ready(desk.start_module("quiet", program("Incident")))
    assert "already has the module" in attach(desk, target.pid).stderr
    attach(desk, target.pid, "name=renamed")
    assert desk.report("renamed")["process"]["pid"] == target.pid
    assert finish_incident(target) == IDLE_RESULT


def test_invalid_options_are_refused_and_a_second_attach_works(desk):
    target = start_incident(desk)
    assert_refused(desk.perfc("attach", target.pid, "cpu=fast"), '"cpu=fast"', "needs a number")
    assert_refused(desk.perfc("attach", target.pid, "summary"), "would print in the process")
    assert not list(desk.segments.iterdir())
    attach(desk, target.pid, f"out={desk.folder}/missing/report.json")
    assert finish_incident(target) == IDLE_RESULT


def test_a_process_that_is_not_mono_is_refused(desk):
    target = desk.start("cat")
    assert_refused(desk.perfc("attach", target.pid), "cat is not a Mono process")
    assert target.communicate("text", timeout=TIMEOUT) == ("text", "")
    assert_refused(desk.perfc("attach", target.pid), "no such process")
    assert_refused(desk.perfc("attach", "shop"), "expected a process id")


def test_a_thread_id_is_refused(desk):
    target = start_incident(desk, "deadlock")
    assert_refused(desk.perfc("attach", target.thread_ids["audit"]), f"thread of process {target.pid}")


def test_a_stopped_process_is_refused_and_stays_stopped(desk):
    target = start_incident(desk)
    freeze(target)
    assert_refused(desk.perfc("attach", target.pid), f"kill -CONT {target.pid}")
    assert "T (stopped)" in Path(f"/proc/{target.pid}/status").read_text()
    target.send_signal(signal.SIGCONT)
    assert finish_incident(target) == IDLE_RESULT


def test_a_traced_process_is_refused(desk):
    def call_ptrace(request):
        assert ctypes.CDLL(None).ptrace(request, target.pid, None, None) == 0

    target = start_incident(desk)
    call_ptrace(PTRACE_SEIZE)
    assert_refused(desk.perfc("attach", target.pid), f"already traced by process {os.getpid()}")
    call_ptrace(PTRACE_INTERRUPT)
    os.waitpid(target.pid, 0)
    call_ptrace(PTRACE_DETACH)
    assert finish_incident(target) == IDLE_RESULT


@requires_root
def test_another_users_process_is_refused(desk):
    target = start_incident(desk)
    with PERFC.open("rb") as executable:
        result = desk.run(*AS_NOBODY, f"/proc/self/fd/{executable.fileno()}", "attach", target.pid, pass_fds=[executable.fileno()])
    assert_refused(result, "belongs to uid 0", "as root")
    assert finish_incident(target) == IDLE_RESULT


def start_in_container(lab, *launcher):
    """In new mount and pid namespaces, which hide the module and have their own /dev/shm."""
    shutil.copy(program("Incident"), lab.folder)
    script = (f"mount -t tmpfs -o noexec none /dev/shm && cp Incident.exe /dev/shm && cd /dev/shm && "
              f'mount -t tmpfs none "{MODULE_FOLDER}" && exec "$@" Incident.exe deadlock')
    command = "unshare", "--mount", "--pid", "--fork", "--mount-proc", "sh", "-c", script, "sh", *launcher
    target = wait_until_ready(lab.start(*command, env={"PERFC_DIR": None}))
    return target, int(Path(f"/proc/{target.pid}/task/{target.pid}/children").read_text())


def assert_container_is_profiled(lab, target, pid):
    descriptors = list_descriptors(pid)
    attach(lab, pid)
    assert "/memfd:perfc" in Path(f"/proc/{pid}/maps").read_text() and list_descriptors(pid) == descriptors
    assert target.thread_ids.items() <= get_live_threads(lab, pid).items()
    stacks = lab.perfc("stacks", pid)
    assert "Deadlock of 2 threads" in stacks.stdout and "Incident.Restock(" in stacks.stdout, stacks.stderr
    assert finish_incident(target) == IDLE_RESULT


@requires_root
def test_attach_to_another_mount_and_pid_namespace(lab):
    assert_container_is_profiled(lab, *start_in_container(lab, lab.mono))


@requires_root
def test_root_attaches_to_a_service_user(desk):
    assert_container_is_profiled(desk, *start_in_container(desk, *AS_NOBODY, "/usr/bin/mono"))
