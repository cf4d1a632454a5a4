"""What perfc heap costs, beside the log profiler's heap shot and mprof-report, and how that scales."""

import contextlib
import json
import os
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, cast

from harness import ENVIRONMENT, ISOLATE, MONO, PERFC, SCRATCH, TIMEOUT, log_profiler, print_table, program

OBJECT_COUNT = 6_000_000
ROUNDS = 3


@dataclass
class Measurement:
    pause_seconds: float
    answer_seconds: float
    cpu_seconds: float
    peak_bytes: int


@contextlib.contextmanager
def start_graph(flag: str, object_count: int, shape: str) -> Iterator[subprocess.Popen[str]]:
    command = ["timeout", str(TIMEOUT), *ISOLATE, MONO, flag, program("Graph"), str(object_count), shape]
    with subprocess.Popen(command, env=ENVIRONMENT, cwd=SCRATCH, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        cast("IO[str]", process.stdout).readline()
        yield process


def measure_command(*command: str) -> tuple[float, float, int]:
    """Returns its wall and CPU time in seconds and its peak resident memory in bytes."""
    start = time.perf_counter()
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    pid = os.posix_spawnp("timeout", ["timeout", str(TIMEOUT), *command], ENVIRONMENT, file_actions=silence)
    _, status, usage = os.wait4(pid, 0)
    if status != 0:
        raise RuntimeError(f"{' '.join(command)} failed with wait status {status}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def measure_perfc(object_count: int, shape: str) -> Measurement:
    """The round with the median time."""
    output = SCRATCH / "heap.json"
    rounds = []
    with start_graph("--profile=perfc:quiet,name=graph", object_count, shape):
        for _ in range(ROUNDS):
            cost = measure_command(PERFC, "heap", "graph", "--timeout", str(TIMEOUT), "-f", "json", "-o", str(output))
            rounds.append(Measurement(json.loads(output.read_text())["pause_ns"] / 1e9, *cost))
    return sorted(rounds, key=lambda measurement: measurement.answer_seconds)[ROUNDS // 2]


def measure_log_profiler() -> Measurement:
    with start_graph(log_profiler("heapshot=ondemand"), OBJECT_COUNT, "graph") as process:
        pause_seconds = int(process.communicate("\n", TIMEOUT)[0]) / 1e3
    seconds, cpu_seconds, peak_bytes = measure_command("mprof-report", "--reports=heapshot", "--traces", str(SCRATCH / "log.mlpd"))
    return Measurement(pause_seconds, pause_seconds + seconds, cpu_seconds, peak_bytes)


def format_row(label: str, measurement: Measurement, object_count: int) -> list[str]:
    return [label, f"{measurement.pause_seconds * 1e3:,.1f} ms", f"{measurement.answer_seconds:.2f} s",
            f"{measurement.cpu_seconds:.2f} s", f"{measurement.peak_bytes / object_count:.1f}"]


def main() -> None:
    heading = ["World stopped", "From the command to the answer", "CPU of the analysis", "Its bytes for each object"]
    print_table(f"A heap of {OBJECT_COUNT:,} objects", ["Tool", *heading],
                [format_row("perfc heap", measure_perfc(OBJECT_COUNT, "graph"), OBJECT_COUNT),
                 format_row("log:heapshot and mprof-report", measure_log_profiler(), OBJECT_COUNT)])
    cases = [(10 * OBJECT_COUNT, "graph"), (10_000_000, "list")]
    print_table("perfc heap on larger heaps", ["Heap", *heading],
                (format_row(f"A {shape} of {count:,} objects", measure_perfc(count, shape), count) for count, shape in cases))
