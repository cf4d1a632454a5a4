"""Runs programs under real Mono, each test in a folder and with a segment folder of its own."""

import contextlib
import functools
import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PERFC_BUILD", SOURCE / "build")).resolve()
PERFC = BUILD / "cli/perfc"
MODULE_FOLDER = BUILD / "mono-profiler/.libs"
MONOS = os.environ.get("PERFC_TEST_MONOS", shutil.which("mono") or "mono").split(":")
IS_STRESS = "PERFC_STRESS" in os.environ
CC = [*shlex.split(os.environ.get("CC") or "cc"), "-std=gnu23"]
TIMEOUT = 120  # A wrong hook hangs the runtime.


def clean_environment():
    return {key: value for key, value in os.environ.items() if not key.startswith(("MONO_", "PERFC_"))}


@functools.cache
def program(name, *flags):
    """The path of tests/programs/NAME.cs, compiled."""
    source = SOURCE / "tests/programs" / f"{name}.cs"
    target = BUILD / "tests/programs" / f"{name}.exe"
    if flags or not target.exists() or target.stat().st_mtime < source.stat().st_mtime:
        target.parent.mkdir(parents=True, exist_ok=True)
        command = ["mcs", "-optimize+", f"-out:{target}", *flags, source]
        subprocess.run(command, check=True, timeout=TIMEOUT, env=clean_environment())
    return str(target)


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def get_thread_directories(pid):
    """By thread name. A thread that ends meanwhile is left out."""
    directories = {}
    for directory in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            directories[(directory / "comm").read_text().strip()] = directory
    return directories


def freeze(process):
    """Returns when all its threads have stopped, which is some time after the signal is sent."""
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)


def complaints(stderr):
    return [line for line in stderr.splitlines() if line.startswith("perfc:")]


def facts(stdout):
    """The KEY=NUMBER lines that a test program prints."""
    pairs = (line.split("=") for line in stdout.splitlines() if line.count("=") == 1)
    return {key: int(value) for key, value in pairs if value.lstrip("-").isdigit()}


class Lab:
    def __init__(self, folder, mono):
        self.folder = folder
        self.mono = mono
        self.segments = folder / "segments"
        self.segments.mkdir()
        self.started = []

    def _options(self, env, options):
        environment = {**clean_environment(), "PERFC_DIR": str(self.segments), "MONO_CRASH_NOFILE": "1",
                       "MONO_DEBUG": "no-gdb-backtrace", **(env or {})}
        environment = {key: str(value) for key, value in environment.items() if value is not None}
        return {"env": environment, "cwd": self.folder, "text": True, "errors": "surrogateescape", **options}

    def run(self, *command, env=None, **options):
        """Runs to the end. In env, None removes a variable."""
        options = self._options(env, {"capture_output": True, "timeout": TIMEOUT, **options})
        return subprocess.run([str(word) for word in command], **options)

    def start(self, *command, env=None, **options):
        """Starts with pipes, in a process group that is killed when the test ends."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        options = self._options(env, {**pipes, "start_new_session": True, **options})
        self.started.append(subprocess.Popen([str(word) for word in command], **options))
        return self.started[-1]

    def start_spinner(self, **options):
        """Starts a busy loop in this session, since Linux may divide a processor by session first."""
        return self.start("sh", "-c", "while :; do :; done", start_new_session=False, process_group=0, **options)

    def close(self):
        for process in self.started:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            with process:
                pass

    def perfc(self, *arguments, **options):
        return self.run(PERFC, *arguments, **options)

    def _with_module(self, launch, module_options, arguments, env, options):
        profile = "--profile=perfc" + (f":{module_options}" if module_options else "")
        return launch(self.mono, profile, *arguments, env={"LD_LIBRARY_PATH": MODULE_FOLDER, **(env or {})}, **options)

    def run_module(self, module_options, *arguments, env=None, **options):
        """mono --profile=perfc:MODULE_OPTIONS ARGUMENTS, to the end."""
        return self._with_module(self.run, module_options, arguments, env, options)

    def start_module(self, module_options, *arguments, env=None, **options):
        return self._with_module(self.start, module_options, arguments, env, options)

    def load(self, name):
        return json.loads((self.folder / name).read_text())

    def save(self, name, report):
        (self.folder / name).write_text(json.dumps(report))

    def report(self, target):
        result = self.perfc("report", target, "--format", "json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def await_refresh(self, target):
        """The first refresh to end may have begun before this call, so it waits for two."""
        for _ in range(2):
            now = time.time_ns()
            wait_for(lambda: self.report(target)["process"]["seen_unix_ns"] > now)

    def profile(self, *arguments, status=0, **options):
        """perfc run -o report.json -- mono ARGUMENTS. The result has report, metrics and facts too."""
        result = self.perfc("run", "-o", "report.json", "--", self.mono, *arguments, **options)
        assert result.returncode == status, result.stdout + result.stderr
        result.report = self.load("report.json")
        result.metrics = result.report["metrics"]
        result.facts = facts(result.stdout)
        return result
