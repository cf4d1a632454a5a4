"""What "perfc record" costs a process that was started with default options, and how soon it has a sample."""

import contextlib
import functools
import json
import os
import re
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence

from harness import ENVIRONMENT, MONO, PERFC, SCRATCH, SEGMENTS, TIMEOUT, interleave, print_table, program, run
from workloads import WORKLOADS, Workload

ROUNDS = 21
ALLOCATION_BATCHES = 150
DEFAULTS = "--profile=perfc:quiet"
REPORT_PATH = SCRATCH / "recording.json"
CACHEGRIND = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--smc-check=all-non-file", "--fair-sched=yes",
              "--cachegrind-out-file=/dev/null"]


@contextlib.contextmanager
def start_process(command: Sequence[str], env: dict[str, str] | None = None) -> Iterator[subprocess.Popen[str]]:
    """Kills the process after TIMEOUT seconds, through an alarm that it inherits, or at the end of the block."""
    with subprocess.Popen(command, env={**ENVIRONMENT, **(env or {})}, cwd=SCRATCH, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          preexec_fn=lambda: signal.alarm(TIMEOUT)) as process:  # noqa: PLW1509
        try:
            yield process
        finally:
            process.kill()


def start_recording(pid: int, *options: str) -> contextlib.AbstractContextManager[subprocess.Popen[str]]:
    return start_process([PERFC, "record", str(pid), "--duration", "1h", "-o", str(REPORT_PATH), *options])


def count_allocation_instructions(batch_count: int, is_recorded: bool) -> int:
    """The loop is compiled, by a first batch, before the recording starts."""
    with start_process([*CACHEGRIND, MONO, DEFAULTS, program("EventLoops"), "allocation"]) as process, contextlib.ExitStack() as stack:
        assert process.stdin and process.stdout
        print(1, file=process.stdin, flush=True)
        process.stdout.readline()
        if is_recorded:
            client = stack.enter_context(start_recording(process.pid, "--alloc"))
            assert client.stderr and "recording for" in client.stderr.readline()
        _, errors = process.communicate("1\n" * batch_count)
    return int(re.findall(r"I +refs: +([\d,]+)", errors)[-1].replace(",", ""))


def measure_allocation_loop() -> list[str]:
    start_up = count_allocation_instructions(0, False)
    without, recorded = (count_allocation_instructions(ALLOCATION_BATCHES, flag) - start_up for flag in (False, True))
    return [f"{without / 1e6:,.0f} M", f"{recorded / without - 1:+.1%}"]


def measure_cpu_seconds(workload: Workload, is_recorded: bool) -> float:
    """Of the profiled process, with perfc's threads in it."""
    with start_process([MONO, DEFAULTS, *workload.arguments], workload.env) as process, contextlib.ExitStack() as stack:
        while not list(SEGMENTS.glob(f"{process.pid}.*.seg")):
            time.sleep(0.001)
        if is_recorded:
            stack.enter_context(start_recording(process.pid, "--cpu", "--alloc"))
        assert process.stdin and process.stdout
        process.stdin.close()
        process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


def measure_program(name: str, workload: Workload) -> list[str]:
    times = interleave({flag: functools.partial(measure_cpu_seconds, workload, flag) for flag in (False, True)}, ROUNDS)
    ratio = statistics.median(recorded / without for without, recorded in zip(times[False], times[True], strict=True))
    return [name, f"{statistics.median(times[False]):.2f} s", f"{ratio - 1:+.1%}"]


def measure_first_sample_ms() -> float:
    with start_process([MONO, DEFAULTS, program("Stolen"), "10", "0"]) as process:
        time.sleep(0.5)
        start_ns = time.monotonic_ns()
        run([PERFC, "record", str(process.pid), "--duration", "200ms", "-o", str(REPORT_PATH)])
    first_ns: int = min(json.loads(REPORT_PATH.read_text())["cpu"]["events"]["time_ns"])
    return (first_ns - start_ns) / 1e6


def main() -> None:
    print_table("Instructions of a loop that only allocates (Cachegrind)", ["Defaults", "record --alloc adds"],
                [measure_allocation_loop()])
    print_table(f"CPU time of real programs (median of {ROUNDS} paired runs)", ["Program", "Defaults", "record --cpu --alloc adds"],
                (measure_program(name, make()) for name, make in WORKLOADS.items()))
    print_table("From the command to the first sample (median of 9)", ["ms"],
                [[f"{statistics.median(measure_first_sample_ms() for _ in range(9)):.1f}"]])
