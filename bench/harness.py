"""What the benchmark suites share: the three contenders, timing, instruction counts and tables."""

import atexit
import functools
import os
import re
import resource
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

SOURCE = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("PERFC_BUILD", SOURCE / "build")).resolve()
PERFC = str(BUILD / "cli/perfc")
MONO = os.environ.get("MONO", "mono")
TIMEOUT = 1800
SCRATCH = Path(tempfile.mkdtemp(prefix="perfc-bench-"))
SEGMENTS = Path(tempfile.mkdtemp(prefix="perfc-bench-", dir="/dev/shm"))
ENVIRONMENT = {**os.environ, "LD_LIBRARY_PATH": f"{BUILD}/mono-profiler/.libs:{SCRATCH}", "PERFC_DIR": str(SEGMENTS)}
for _folder in SCRATCH, SEGMENTS:
    atexit.register(shutil.rmtree, _folder, ignore_errors=True)

# The log profiler listens on all interfaces, so it only ever runs in a network namespace of its own. The other
# contenders do too, so that all pay the same for it.
ISOLATE = ["unshare", "-n" if os.geteuid() == 0 else "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]

Cost = tuple[float, float]  # seconds of wall and CPU time
Key = TypeVar("Key")
Value = TypeVar("Value")


def log_profiler(events: str) -> str:
    return f"--profile=log:nodefaults,{events},output={SCRATCH}/log.mlpd"


CONTENDERS: dict[str, list[str]] = {
    "bare": [],
    "perfc": ["--profile=perfc"],
    "log": [log_profiler("gc,exception,monitor,jit,counter")],  # the events that perfc records by default
}


@dataclass
class Run:
    stdout: str
    stderr: str
    wall: float  # seconds
    cpu: float  # seconds, children included


@functools.cache
def program(name: str, *flags: str) -> str:
    """The path of bench/programs/NAME.cs, compiled."""
    target = BUILD / "bench/programs" / f"{name}.exe"
    target.parent.mkdir(parents=True, exist_ok=True)
    run(["mcs", "-optimize+", f"-out:{target}", *flags, str(SOURCE / "bench/programs" / f"{name}.cs")])
    return str(target)


def compile_c(name: str, target: str, *flags: str) -> str:
    """The path of bench/programs/NAME.c, compiled."""
    headers = run(["pkg-config", "--cflags", "monosgen-2"]).stdout.split()
    compiler = os.environ.get("CC", "cc").split()
    run([*compiler, "-O2", *headers, "-o", str(SCRATCH / target), str(SOURCE / "bench/programs" / f"{name}.c"), *flags])
    return str(SCRATCH / target)


@functools.cache
def probe(options: str = "") -> str:
    """The flag that loads bench/programs/probe.c."""
    compile_c("probe", "libmono-profiler-probe.so", "-shared", "-fPIC")
    return f"--profile=probe{options}"


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: Sequence[str], env: dict[str, str] | None = None, stdin_text: str = "") -> Run:
    cpu, start = children_cpu(), time.perf_counter()
    result = subprocess.run(command, env={**ENVIRONMENT, **(env or {})}, cwd=SCRATCH, input=stdin_text,
                            capture_output=True, text=True, errors="replace", timeout=TIMEOUT)
    wall = time.perf_counter() - start
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} ended with {result.returncode}:\n{result.stderr[-2000:]}")
    return Run(result.stdout, result.stderr, wall, children_cpu() - cpu)


def time_command(*command: str) -> Cost:
    """From spawning to the end. With a timeout, subprocess would poll for that in steps of a millisecond."""
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    cpu, start = children_cpu(), time.perf_counter()
    pid = os.posix_spawnp(command[0], command, ENVIRONMENT, file_actions=silence)
    with open(os.pidfd_open(pid), "rb") as ending:
        if not select.select([ending], [], [], TIMEOUT)[0]:
            os.kill(pid, signal.SIGKILL)
        wall = time.perf_counter() - start
    if os.waitpid(pid, 0)[1] != 0:
        raise RuntimeError(f"{' '.join(command)} failed")
    return wall, children_cpu() - cpu


def run_mono(arguments: Sequence[str], env: dict[str, str] | None = None) -> Run:
    return run([*ISOLATE, MONO, *arguments], env)


@functools.cache
def with_portable_aot() -> list[str]:
    """A prefix for commands. Mono ignores an AOT image that was made for features which Valgrind's processor lacks,
    and compiles everything instead; so Debian's images are made again without them, and mounted in their place."""
    if not Path(shutil.which(MONO) or MONO).is_relative_to("/usr/bin"):
        return []
    folder = SCRATCH / "aot"
    folder.mkdir()
    (cache,) = Path("/usr/lib/mono/aot-cache").iterdir()
    for image in cache.glob("*.so"):
        run([MONO, f"--aot=outfile={folder / image.name}", f"/usr/lib/mono/4.5/{image.stem}"], {"MONO_CONSERVATIVE_HWCAP": "1"})
    return ["unshare", "-m", "sh", "-c", 'mount --bind "$1" "$2" && shift 2 && exec "$@"', "sh", str(folder), str(cache)]


def count_instructions(arguments: Sequence[str], env: dict[str, str] | None = None, tries: int = 12, stdin_text: str = "") -> int:
    """Instructions that Mono runs in user space, in all its threads. These take fair turns, or else the work of the
    concurrent collector would vary by 1% of a short run."""
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--smc-check=all-non-file", "--fair-sched=yes",
                "--cachegrind-out-file=/dev/null"]
    try:
        result = run([*ISOLATE, *with_portable_aot(), *valgrind, MONO, *arguments], env, stdin_text)
    except RuntimeError as failure:  # Valgrind itself often crashes on NUnit, with no profiler too.
        if tries == 1 or "www.valgrind.org" not in str(failure):
            raise
        return count_instructions(arguments, env, tries - 1, stdin_text)
    return int(re.findall(r"I +refs: +([\d,]+)", result.stderr)[-1].replace(",", ""))


def interleave(jobs: dict[Key, Callable[[], Value]], rounds: int) -> dict[Key, list[Value]]:
    """Runs the jobs in turn, so that the machine's moods fall on all of them alike."""
    results: dict[Key, list[Value]] = {key: [] for key in jobs}
    for _ in range(rounds):
        for key, job in jobs.items():
            results[key].append(job())
    return results


def print_table(title: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(heading)} |\n|{'---|' * len(heading)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
