"""A command behaves under perfc run as it does when started directly, and its report is not lost."""

import os
import pty
import select
import signal
import sys

import pytest
from lab import MODULE_FOLDER, PERFC, clean_environment, complaints, program, wait_for

# Prints the number of each signal.
RECEIVER = """
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
print(os.getpid(), flush=True)
while True:
    print(signal.sigwaitinfo(signal.valid_signals()).si_signo, flush=True)
"""
CATCHABLE_SIGNALS = sorted({*range(1, 32), signal.SIGRTMIN + 3} - {signal.SIGKILL, signal.SIGSTOP})


def read_line(stream):
    line = b""
    while not line.endswith(b"\n"):
        assert select.select([stream], [], [], 30)[0], f"timeout after {line!r}"
        byte = os.read(stream.fileno(), 1)
        assert byte, f"end of file after {line!r}"
        line += byte
    return line.decode()


def get_state(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return stat.read().rpartition(")")[2].split()[0]


def start_receiver(lab, *wrapper):
    run = lab.start(PERFC, "run", "--", *wrapper, sys.executable, "-c", RECEIVER)
    run.command_pid = int(read_line(run.stdout))
    assert_no_signal_is_pending(run)
    return run


def assert_no_signal_is_pending(run):
    """perfc forwards in order, so a duplicate would precede SIGRTMAX."""
    os.kill(run.pid, signal.SIGRTMAX)
    assert int(read_line(run.stdout)) == signal.SIGRTMAX


@pytest.mark.parametrize("wrapper", [[], [PERFC, "run", "--"]], ids=["plain", "nested"])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_arrives_once(desk, send, wrapper):
    run = start_receiver(desk, *wrapper)
    for number in CATCHABLE_SIGNALS:
        if number == signal.SIGCHLD and wrapper:  # It can coalesce with a SIGCHLD from the kernel.
            continue
        send(run.pid, number)
        assert int(read_line(run.stdout)) == number
        assert_no_signal_is_pending(run)


def test_real_time_signals_keep_their_count(desk):
    run = start_receiver(desk)
    for send in [os.kill, os.killpg] * 20:
        send(run.pid, signal.SIGRTMIN)
    assert [int(read_line(run.stdout)) for _ in range(40)] == [signal.SIGRTMIN] * 40
    assert_no_signal_is_pending(run)


def test_a_group_signal_reaches_a_command_that_left_the_group(desk):
    run = start_receiver(desk, "setsid")
    try:
        os.killpg(run.pid, signal.SIGTERM)
        assert int(read_line(run.stdout)) == signal.SIGTERM
    finally:
        os.kill(run.command_pid, signal.SIGKILL)


def test_sigcont_to_perfc_resumes_a_stopped_group(desk):
    run = start_receiver(desk)
    os.killpg(run.pid, signal.SIGSTOP)
    wait_for(lambda: get_state(run.pid) == get_state(run.command_pid) == "T")
    os.kill(run.pid, signal.SIGCONT)
    assert int(read_line(run.stdout)) == signal.SIGCONT


def test_job_control_on_a_terminal(desk):
    shell_pid, terminal = pty.fork()
    if shell_pid == 0:
        for number in signal.SIGINT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU, signal.SIGHUP:
            signal.signal(number, signal.SIG_DFL)
        environment = {**clean_environment(), "PERFC_DIR": str(desk.segments), "PS1": "prompt> ", "HISTFILE": "", "LC_ALL": "C"}
        os.execvpe("bash", ["bash", "--norc", "--noediting", "-i", "-b"], environment)

    def type_and_expect(keys, expected):
        os.write(terminal, keys.encode())
        output = b""
        while expected.encode() not in output:
            assert select.select([terminal], [], [], 30)[0], output
            output += os.read(terminal, 1)

    try:
        type_and_expect(f"{PERFC} run -- sh -c 'echo $((6 * 7)); exec tr a-z A-Z'\n", "42\r\n")
        type_and_expect("first\n", "FIRST")
        type_and_expect("\x1a", "Stopped")
        type_and_expect("bg\n", "Stopped")  # by SIGTTIN
        type_and_expect("fg\nsecond\n", "SECOND")
        type_and_expect("\x03", "NOTHING WAS PROFILED")
        type_and_expect("echo status=$?\n", "status=130")
    finally:
        os.close(terminal)
        os.kill(shell_pid, signal.SIGHUP)
        os.waitpid(shell_pid, 0)


def test_signal_dispositions_and_mask_are_inherited(desk):
    def set_signal_state():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    command = "grep", "^Sig[BI]", "/proc/self/status"
    assert desk.perfc("run", "--", *command, preexec_fn=set_signal_state).stdout == desk.run(*command, preexec_fn=set_signal_state).stdout


def test_the_command_inherits_no_extra_descriptor(desk):
    assert desk.perfc("run", "--", "ls", "/proc/self/fd").stdout == desk.run("ls", "/proc/self/fd").stdout


@pytest.mark.parametrize("name", ["./start", "start"])
def test_a_script_without_an_interpreter_line_runs(desk, name):
    script = desk.folder / "start"
    script.write_text(f'{desk.mono} {program("Termination")} "$@"\n')
    script.chmod(0o755)
    result = desk.perfc("run", "--", name, "exit", 4, env={"PATH": f"{desk.folder}:{os.environ['PATH']}"})
    assert result.returncode == 4 and "perfc summary: Termination" in result.stderr


@pytest.mark.parametrize("mode, cause", [(0o755, "Exec format error"), (0o644, "Permission denied")])
def test_a_file_that_cannot_be_executed_gives_status_126(desk, mode, cause):
    path = desk.folder / "binary"
    path.write_bytes(b"\x01\x00\x02\necho executed\n")
    path.chmod(mode)
    result = desk.perfc("run", "--", path)
    assert (result.returncode, result.stdout) == (126, "") and cause in result.stderr


@pytest.mark.parametrize("mode", ["return", "kill"])
def test_both_levels_of_a_nested_run_get_the_report(desk, mode):
    result = desk.perfc("run", "-o", "outer.json", "--", PERFC, "run", "-o", "inner.json", "--", desk.mono, program("Termination"), mode)
    assert not complaints(result.stderr) and desk.load("outer.json") == desk.load("inner.json")
    assert len(list(desk.segments.iterdir())) == (mode == "kill")


@pytest.mark.parametrize("pattern", ["*.seg", "*.run", "*"])
def test_a_deleted_segment_still_gives_a_report(desk, pattern):
    run = desk.start(PERFC, "run", "-o", "report.json", "--", desk.mono, program("Termination"), "wait")
    assert read_line(run.stdout) == "ready\n"
    (segment,) = desk.segments.glob("*.seg")
    descriptors = f"/proc/{run.pid}/fd"
    wait_for(lambda: str(segment) in desk.run("ls", "-l", descriptors).stdout)
    for path in list(desk.segments.glob(pattern)):
        path.unlink()
    wait_for(lambda: list(desk.segments.glob("*.run")))
    stderr = run.communicate("\n", timeout=60)[1]
    assert stderr.count("perfc summary") == 1 and not complaints(stderr)
    assert desk.load("report.json")["metrics"]["gc.induced.count"] == 1


def test_a_segment_deleted_before_it_is_opened_gives_the_true_reason(desk):
    script = 'kill -STOP $PPID; "$@"; kill -CONT $PPID'
    result = desk.perfc("run", "--", "sh", "-c", script, "sh", desk.mono, program("Termination"), "delete-segments")
    (line,) = complaints(result.stderr)
    assert "was deleted before it was read" in line


@pytest.mark.parametrize("use_run", [True, False], ids=["run", "module"])
def test_killed_processes_do_not_fill_the_segment_directory(desk, use_run):
    """A file system of 8 MB holds about 12 segments."""
    loop = 'for i in $(seq 20); do "$@"; sleep 0.05; done 2>&1 | grep perfc:; ls segments | grep -c seg$'
    command = [PERFC, "run", "-q", "-o", "report.json", "--"] * use_run + ["sh", "-c", loop, "sh", desk.mono, "--profile=perfc"]
    result = desk.run("unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=8m none segments && exec "$@"', "sh", *command,
                      program("Termination"), "kill", env={"LD_LIBRARY_PATH": MODULE_FOLDER})
    assert 1 <= int(result.stdout) <= 8 and result.stderr == ""
    assert not use_run or len(desk.load("report.json")["others"]) == 19


@pytest.mark.parametrize("command", ["true", "no-such-program"])
def test_an_output_file_from_an_earlier_run_is_reported_as_stale(desk, command):
    earlier_report = desk.profile(program("Empty")).report
    assert "STALE" not in desk.profile(program("Empty")).stderr
    desk.save("report.json", earlier_report)
    result = desk.perfc("run", "-o", "report.json", "--", command)
    assert "report.json was not written: the existing file is STALE" in result.stderr
    assert desk.load("report.json") == earlier_report
