"""Whatever is wrong around it, the program ends as it does without perfc."""

import contextlib
import fcntl
import os
import shutil
import signal
import stat
import subprocess

import pytest
from lab import MODULE_FOLDER, PERFC, complaints, program, wait_for
from soundness import assert_holds_rounds, assert_sound

WORKED = (7, "sum=190\n")
DEFAULT_FOLDER = {"PERFC_DIR": None}
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")


def faulty(lab, options, *arguments):
    profile = [] if options is None else [f"--profile=perfc:{options}"]
    return [lab.mono, *profile, program("Faulty"), *(arguments or ["work"])]


def after(setup, command):
    return ["sh", "-c", f'{setup} && exec "$@"', "sh", *command]


def with_own_mounts(setup, command, shm_size="16m"):
    """/dev/shm is private too, so that no test touches the real default folder."""
    flags = "-m" if os.geteuid() == 0 else "-rm"
    return ["unshare", flags, *after(f"mount -t tmpfs -o size={shm_size} none /dev/shm && {setup}", command)]


def run(lab, command, env=None, **options):
    return lab.run(*command, env={"LD_LIBRARY_PATH": MODULE_FOLDER, **(env or {})}, **options)


def start(lab, command, env=None):
    return lab.start(*command, env={"LD_LIBRARY_PATH": MODULE_FOLDER, **(env or {})})


def await_pause(process):
    assert process.stdout.readline() + process.stdout.readline() == "sum=190\nready\n"


def resume(process):
    """Returns what it wrote on stderr."""
    stdout, stderr = process.communicate("\n", timeout=60)
    assert (process.returncode, stdout) == WORKED
    return stderr


def assert_one_complaint(result, *words):
    assert (result.returncode, result.stdout) == WORKED, result.stderr
    (line,) = complaints(result.stderr)
    assert all(word in line for word in words), line


def assert_whole_report(report, rounds=20):
    assert report["process"]["state"] == "exited"
    assert_sound(report)
    assert_holds_rounds(report, rounds, rounds)


BROKEN_FOLDERS = {
    "full": ("mount -t tmpfs -o size=4k none {0} && head -c 4096 /dev/zero >{0}/filler", "No space left"),
    "out of inodes": ("mount -t tmpfs -o nr_inodes=1 none {0}", "No space left"),
    "read-only": ("mount -t tmpfs -o ro none {0}", "Read-only"),
    "missing": ("rmdir {0}", "No such file"),
    "a file": ("rmdir {0} && touch {0}", "Not a directory"),
}


@pytest.mark.parametrize("how", BROKEN_FOLDERS)
def test_a_broken_segment_folder(lab, how):
    setup, cause = BROKEN_FOLDERS[how]
    result = run(lab, with_own_mounts(setup.format("segments"), faulty(lab, "out=r.json")))
    assert_one_complaint(result, str(lab.segments), cause, "cannot be watched")
    assert_whole_report(lab.load("r.json"))


@pytest.mark.parametrize("how", BROKEN_FOLDERS)
def test_a_broken_output_folder(lab, how):
    setup, cause = BROKEN_FOLDERS[how]
    (lab.folder / "reports").mkdir()
    result = run(lab, with_own_mounts(setup.format("reports"), faulty(lab, "out=reports/r.json,interval=0.01")))
    assert_one_complaint(result, "reports/r.json", cause)


def test_a_disk_that_fills_keeps_the_last_whole_report(desk):
    (desk.folder / "reports").mkdir()
    process = start(desk, with_own_mounts("mount -t tmpfs -o size=1m none reports", faulty(desk, "out=reports/r.json", "pause")))
    await_pause(process)
    reports = os.open(f"/proc/{process.pid}/cwd/reports", os.O_RDONLY)
    try:
        with pytest.raises(OSError, match="No space"), open(f"/proc/self/fd/{reports}/filler", "wb", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))
        assert "No space left" in resume(process)
        assert sorted(os.listdir(reports)) == ["filler", "r.json"]
        assert_sound(desk.load(f"/proc/self/fd/{reports}/r.json"))
    finally:
        os.close(reports)


def test_the_segment_leaves_mono_its_page_of_shared_memory(lab):
    process = start(lab, faulty(lab, "quiet", "pause"))
    await_pause(process)
    (segment,) = lab.segments.iterdir()
    just_enough = segment.stat().st_size
    result = run(lab, with_own_mounts("true", faulty(lab, "quiet"), shm_size=just_enough), DEFAULT_FOLDER)
    assert_one_complaint(result, "No space left")


def test_folders_that_vanish_and_come_back(lab):
    reports = lab.folder / "reports"
    reports.mkdir()
    process = start(lab, faulty(lab, "out=reports/r.json,interval=0.01", "pause"))
    await_pause(process)
    shutil.rmtree(lab.segments)
    reports.rename(lab.folder / "gone")
    assert "reports/r.json: No such file" in process.stderr.readline()
    reports.mkdir()
    wait_for((reports / "r.json").exists)
    assert resume(process) == ""
    assert_whole_report(lab.load("reports/r.json"), 40)


def test_a_working_folder_that_is_gone(desk):
    result = run(desk, after("mkdir gone && cd gone && rmdir ../gone", faulty(desk, "out=r.json")))
    assert_one_complaint(result, "write r.json", "No such file")


def test_a_report_keeps_its_mode_and_its_link(desk):
    real, link = desk.folder / "real.json", desk.folder / "link.json"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to(real.name)
    run(desk, faulty(desk, "out=link.json"))
    assert link.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o600
    assert_whole_report(desk.load("real.json"))


def test_a_limit_on_file_size(lab):
    result = run(lab, after("ulimit -f 8", faulty(lab, "out=r.json")))
    assert (result.returncode, result.stdout) == WORKED
    assert [("File too large" in line) for line in complaints(result.stderr)] == [True, True]


@pytest.mark.parametrize("setup", [
    "mkdir /dev/shm/elsewhere && ln -s elsewhere /dev/shm/perfc-0",
    "mkdir -m 777 /dev/shm/perfc-0",
    pytest.param("mkdir -m 700 /dev/shm/perfc-0 && chown 65534 /dev/shm/perfc-0", marks=as_root),
], ids=["symlink", "open to all", "another user's"])
def test_a_default_folder_that_is_not_private_is_not_used(lab, setup):
    process = start(lab, with_own_mounts(setup, faulty(lab, "quiet", "pause")), DEFAULT_FOLDER)
    await_pause(process)
    assert os.listdir(f"/proc/{process.pid}/root/dev/shm/perfc-0") == []
    (line,) = resume(process).splitlines()
    assert "/dev/shm/perfc-0 is not a private folder" in line


def test_a_chosen_folder_may_be_a_symlink(desk):
    (desk.folder / "link").symlink_to("segments")
    process = start(desk, faulty(desk, "quiet", "pause"), {"PERFC_DIR": "link"})
    await_pause(process)
    assert_holds_rounds(desk.report(process.pid), 20, 20)
    assert resume(process) == "" and not list(desk.segments.iterdir())


def as_nobody(desk, setup, options, *arguments):
    """The build may lie where only root can go."""
    copy = f"mkdir -m 755 /dev/shm/kit && install {MODULE_FOLDER}/libmono-profiler-perfc.so {program('Faulty')} /dev/shm/kit"
    command = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "env", "LD_LIBRARY_PATH=/dev/shm/kit",
               desk.mono, f"--profile=perfc:{options}", "kit/Faulty.exe", *arguments]
    return with_own_mounts(f"{copy} && cd /dev/shm && {setup}", command, shm_size="64m")


@as_root
def test_an_unprivileged_user(desk):
    process = start(desk, as_nobody(desk, "true", "summary", "pause"), DEFAULT_FOLDER)
    await_pause(process)
    folder = f"/proc/{process.pid}/root/dev/shm/perfc-65534"
    (segment,) = os.scandir(folder)
    assert [(each.st_uid, stat.S_IMODE(each.st_mode)) for each in (os.stat(folder), segment.stat())] == [(65534, 0o700), (65534, 0o400)]
    assert_holds_rounds(desk.report(segment.path), 20, 20)
    assert resume(process).startswith("perfc summary")


@as_root
def test_an_unprivileged_user_with_folders_of_roots(desk):
    result = run(desk, as_nobody(desk, "true", "out=kit/r.json", "work"), {"PERFC_DIR": "kit"})
    assert (result.returncode, result.stdout) == WORKED
    assert [("Permission denied" in line) for line in complaints(result.stderr)] == [True, True]


def test_two_processes_with_pid_1_share_a_folder(lab):
    processes = {}
    for name in "first", "second":
        processes[name] = start(lab, with_own_mounts("true", ["unshare", "-pf", "--mount-proc", *faulty(lab, f"quiet,name={name}", "pause")]))
        await_pause(processes[name])
    assert [segment.name.split(".")[0] for segment in lab.segments.iterdir()] == ["1", "1"]
    ambiguous = lab.perfc("report", "1")
    assert ambiguous.returncode != 0 and "first" in ambiguous.stderr and "second" in ambiguous.stderr

    os.killpg(processes["first"].pid, signal.SIGKILL)
    wait_for(lambda: lab.report("first")["process"]["state"] == "died")
    assert lab.report("second")["process"]["state"] == "running"
    assert resume(processes["second"]) == ""
    assert_holds_rounds(lab.report("first"), 20, 20)


@contextlib.contextmanager
def broken_stderr(how):
    reading, writing = (open(end, mode, buffering=0) for end, mode in zip(os.pipe(), ("rb", "wb")))
    with reading, writing, open("/dev/full", "wb") as full:
        if how == "no reader":
            reading.close()
        elif how == "blocked":
            writing.write(bytes(fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ)))
        yield full if how == "full" else writing


@pytest.mark.parametrize("how", ["no reader", "blocked", "full"])
@pytest.mark.parametrize("launcher", ["module", "run"])
def test_a_broken_stderr(desk, how, launcher):
    command = faulty(desk, "wrong,summary") if launcher == "module" else [PERFC, "run", "--", *faulty(desk, None)]
    with broken_stderr(how) as stderr:
        result = run(desk, command, capture_output=False, stdout=subprocess.PIPE, stderr=stderr)
    assert (result.returncode, result.stdout) == WORKED


@pytest.mark.parametrize("setup, mode", [("exec 2>&-", "write"), ("exec 2>&- <&-", "write"), ("true", "close-stderr")])
def test_a_file_that_took_the_number_of_stderr_is_left_alone(lab, setup, mode):
    result = run(lab, after(setup, faulty(lab, "summary,out=r.json", mode, "data.txt")))
    assert (result.returncode, result.stdout) == WORKED
    assert (lab.folder / "data.txt").read_text() == "data"
    assert_whole_report(lab.load("r.json"))


@pytest.mark.parametrize("has_reader", [False, True])
def test_a_named_pipe_that_nobody_reads(desk, has_reader):
    os.mkfifo(desk.folder / "pipe")
    with contextlib.ExitStack() as stack:
        if has_reader:
            fcntl.fcntl(stack.enter_context(open(desk.folder / "pipe", "r+b", buffering=0)), fcntl.F_SETPIPE_SZ, 4096)
        assert_one_complaint(run(desk, faulty(desk, "out=pipe")), "cannot write", "pipe")


def test_one_descriptor_more_than_mono_needs_is_enough(lab):
    def ending(limit, options):
        result = run(lab, after(f"ulimit -n {limit}", faulty(lab, options)))
        return result.returncode, result.stdout

    lowest = next(limit for limit in range(4, 32) if ending(limit, None) == WORKED)
    assert ending(lowest + 1, "out=r.json") == WORKED
    assert_whole_report(lab.load("r.json"))


def test_a_program_that_uses_up_its_descriptors(lab):
    result = run(lab, after("ulimit -n 64", faulty(lab, "summary,out=r.json,interval=0.01", "descriptors")))
    assert (result.returncode, result.stdout) == (7, "sum=190\n" * 2)
    assert "perfc summary" in result.stderr
    assert_sound(lab.load("r.json"))


def test_a_program_that_keeps_dying_at_once_does_not_fill_the_folder(desk):
    for _ in range(25):
        assert run(desk, faulty(desk, "quiet", "no-such-mode")).returncode == 1
    assert len(list(desk.segments.iterdir())) == 17
