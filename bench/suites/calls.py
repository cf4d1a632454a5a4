"""What the options calls and call-times cost, beside the log profiler's calls."""

import functools
import statistics
from collections.abc import Callable, Iterator

from harness import ISOLATE, MONO, Run, interleave, log_profiler, print_table, run
from turns import added, time_loop
from workloads import WORKLOADS

ROUNDS = 3
THREAD_COUNTS = (1, 2)


def list_contenders(call_filter: str) -> dict[str, list[str]]:
    return {
        "bare": [],
        "calls": [f"--profile=perfc:quiet,calls{call_filter}"],
        "call-times": [f"--profile=perfc:quiet,calls{call_filter},call-times"],
        "log": [log_profiler("calls")],
    }


def format_costs(calls: float, call_times: float, log: float) -> list[str]:
    return [*(f"{cost:+,.1f} ({cost / log:.1%})" for cost in (calls, call_times)), f"{log:+,.0f}"]


def measure_loop_rows() -> Iterator[list[str]]:
    times = time_loop("call", list_contenders(""), THREAD_COUNTS, sets=ROUNDS, turns=2)
    for count in THREAD_COUNTS:
        costs = (added(times, name, count) for name in ("calls", "call-times", "log"))
        yield [str(count), f"{statistics.median(times['bare', count]):.1f}", *format_costs(*costs)]


def measure_program_row(name: str) -> list[str]:
    """The log profiler traces every assembly, so perfc does too. Neither sees AOT code."""
    workload = WORKLOADS[name]()
    jobs: dict[str, Callable[[], Run]] = {
        contender: functools.partial(run, [*ISOLATE, MONO, "-O=-aot", *flags, *workload.arguments], workload.env)
        for contender, flags in list_contenders("=all").items()}
    bare, *others = (1000 * statistics.median(result.cpu for result in results) for results in interleave(jobs, ROUNDS).values())
    return [name, f"{bare:,.0f}", *format_costs(*(cpu_ms - bare for cpu_ms in others))]


def main() -> None:
    heading = ["Bare", "calls adds (of log's)", "call-times adds (of log's)", "log:calls adds"]
    print_table("Nanoseconds for a call", ["Threads", *heading], measure_loop_rows())
    print_table(f"Milliseconds of CPU time, with every assembly traced (median of {ROUNDS} runs)", ["Program", *heading],
                [measure_program_row("mcs")])
