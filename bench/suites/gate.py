"""How often "perfc check" cries wolf and how often it catches a regression, with the other cores kept busy.

It takes about an hour. PERFC_BENCH_FRACTION=0.2 runs that fraction of the checks."""

import contextlib
import functools
import itertools
import json
import math
import os
import shlex
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from harness import ENVIRONMENT, MONO, PERFC, SCRATCH, TIMEOUT, print_table, program, run
from workloads import FRAMEWORK, Workload, mcs, nunit, repl, xbuild

Json = dict[str, Any]
Row = list[object]
Spreads = dict[str, dict[str, list[int]]]  # by metric, then by program: the value in each run
BASELINE = SCRATCH / "baseline.json"
CHECKS_PER_BASELINE = 5
FRACTION = float(os.environ.get("PERFC_BENCH_FRACTION", "1"))
PEAK_HEAP = "gc.heap.peak_live_bytes"
CALIBRATION_ITERATIONS = 5 * 10**8

# Each mode has 100 checks. An interleaved one is 18 runs or more, so most of those go to the short programs.
BASELINE_CHECKS = {"gacutil": 15, "sn": 15, "ikdasm": 20, "mcs": 20, "repl": 10, "nunit": 10, "xbuild": 10}
UNSTEADY_CHECKS = {"tasks": 100}  # programs/Tasks.cs, whose allocation depends on how its threads are scheduled
INTERLEAVED_CHECKS = {"gacutil": 42, "sn": 42, "ikdasm": 8, "mcs": 8}
CATCH_TRIALS = {"gacutil": 6, "sn": 6, "ikdasm": 4, "mcs": 4}

# What each change of programs/Regress.cs is called, and the metric that must report it.
CHANGES = {
    "allocate": ("2% more allocation", "gc.allocated_bytes"),
    "compile": ("an uncached Expression.Compile in a loop of 20", "dynamic_methods.created"),
    "collect": ("a new GC.Collect", "gc.induced.count"),
    "cpu": ("15% more CPU time, interleaved", "process.cpu_ns"),
    "loop": ("three times the CPU time, in a loop that makes no call", "process.cpu_ns"),
    "loop-interleaved": ("the same, interleaved", "process.cpu_ns"),
    "retain": ("20% more live heap, with the same allocation", PEAK_HEAP),
    "call": ("2% more calls, with the method named", "calls.count"),
}


def make_workloads() -> dict[str, Workload]:
    return {
        "gacutil": Workload([f"{FRAMEWORK}/gacutil.exe", "-l"]),
        "sn": Workload([f"{FRAMEWORK}/sn.exe", "-v", f"{FRAMEWORK}/System.Core.dll"]),
        "ikdasm": Workload([f"{FRAMEWORK}/ikdasm.exe", f"-out={SCRATCH}/out.il", f"{FRAMEWORK}/System.Numerics.dll"]),
        "tasks": Workload([program("Tasks")]),
        **{make.__name__: make() for make in (mcs, repl, nunit, xbuild)},
    }


@contextlib.contextmanager
def busy_cores() -> Iterator[None]:
    spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(100000))"
    with contextlib.ExitStack() as stack:
        for _ in range(max(len(os.sched_getaffinity(0)) - 1, 1)):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", spin])).kill)
        yield


def record(workload: Workload, *options: str) -> dict[str, list[int]]:
    """Writes BASELINE, and returns each metric's value in each run."""
    run([PERFC, "bench", "-o", str(BASELINE), *options, "--", MONO, *workload.arguments], workload.env)
    saved = json.loads(BASELINE.read_text())
    values = {**saved["metrics"], **saved["auxiliary"]}
    return {name: value if isinstance(value, list) else [value] * saved["runs"] for name, value in values.items()}


def check(workload: Workload, against: Workload | None = None) -> Json:
    mode = ["--against", shlex.join([MONO, *against.arguments])] if against else ["--baseline", str(BASELINE)]
    result = subprocess.run([PERFC, "check", "--format", "json", *mode, "--", MONO, *workload.arguments], cwd=SCRATCH,
                            env={**ENVIRONMENT, **workload.env}, capture_output=True, timeout=TIMEOUT)
    return json.loads(result.stdout)


def scale_count(count: int) -> int:
    return math.ceil(count * FRACTION)


def regressed(verdict: Json) -> list[str]:
    return [rule["metric"] for rule in verdict["rules"] if rule["result"] == "regression"]


def mean_runs(verdicts: Sequence[Json]) -> str:
    return f"{statistics.mean(verdict['runs'] for verdict in verdicts):.0f}"


def alarm_row(name: str, verdicts: Sequence[Json]) -> Row:
    alarms = [" ".join(regressed(verdict)) or "no verdict" for verdict in verdicts if verdict["verdict"] != "pass"]
    partial_count = sum(any(rule["skipped"] for rule in verdict["rules"]) for verdict in verdicts)
    return [name, len(verdicts), len(alarms), partial_count, mean_runs(verdicts), ", ".join(alarms)]


def baseline_rows(workloads: dict[str, Workload], counts: dict[str, int], spreads: Spreads) -> Iterator[Row]:
    for name, count in counts.items():
        verdicts = []
        for _ in range(scale_count(count // CHECKS_PER_BASELINE)):
            metrics = record(workloads[name])
            verdicts += [check(workloads[name]) for _ in range(CHECKS_PER_BASELINE)]
            for rule in verdicts[-1]["rules"]:
                spreads[rule["metric"]].setdefault(name, []).extend(metrics[rule["metric"]])
        yield alarm_row(name, verdicts)


def spread_rows(spreads: Spreads) -> Iterator[Row]:
    for metric, programs in spreads.items():
        widths = {name: max(values) - min(values) for name, values in programs.items()}
        yield [metric, "; ".join(f"{name}: {width:,} of {statistics.median_low(programs[name]):,}"
                                 for name, width in widths.items() if width) or "none"]


def locale_rows(workloads: dict[str, Workload], metrics: Iterable[str]) -> Iterator[Row]:
    medians: Spreads = {metric: defaultdict(list) for metric in metrics if not metric.endswith("_ns")}
    for name, locale in itertools.product(["gacutil", "sn", "ikdasm", "mcs"], ["C", "C.UTF-8", "en_US.UTF-8"]):
        found = record(Workload(workloads[name].arguments, {"LC_ALL": locale}))
        for metric, programs in medians.items():
            programs[name].append(statistics.median_low(found[metric]))
    return spread_rows(medians)


def interleaved_rows(workloads: dict[str, Workload]) -> Iterator[Row]:
    for name, count in INTERLEAVED_CHECKS.items():
        yield alarm_row(name, [check(workloads[name], workloads[name]) for _ in range(scale_count(count))])


def plant_change(workload: Workload, change: str, amount: int) -> Workload:
    return Workload([program("Regress"), change, f"{amount:012}", *workload.arguments], workload.env)


@functools.cache
def measure_iteration_ns() -> float:
    """The CPU time of one iteration of the planted loop."""
    short = Workload([f"{FRAMEWORK}/gacutil.exe", "-l"])
    idle, busy = (min(run([MONO, *plant_change(short, "loop", count).arguments]).cpu for _ in range(2))
                  for count in (0, CALIBRATION_ITERATIONS))
    return (busy - idle) * 1e9 / CALIBRATION_ITERATIONS


def try_change(workload: Workload, change: str) -> Json:
    if change == "call":
        return try_more_calls(workload)
    if change == "cpu":
        return check(plant_change(workload, change, 15), plant_change(workload, change, 0))
    unchanged = plant_change(workload, change.removesuffix("-interleaved"), 0)
    medians = {name: statistics.median(value for value in values if value is not None) for name, values in record(unchanged).items()}
    if change == "retain":
        retained_bytes = round(medians[PEAK_HEAP] * 0.2)
        record(plant_change(workload, "forget", retained_bytes))
        return check(plant_change(workload, change, retained_bytes))
    if change.startswith("loop"):
        changed = plant_change(workload, "loop", round(2 * medians["process.cpu_ns"] / measure_iteration_ns()))
        return check(changed, None if change == "loop" else unchanged)
    return check(plant_change(workload, change, round(medians["gc.allocated_bytes"] * 0.02) if change == "allocate" else 1))


def try_more_calls(workload: Workload) -> Json:
    call_count = statistics.median(record(plant_change(workload, "call", 0), "--calls")["calls.count"])
    return check(plant_change(workload, "call", math.ceil(call_count * 0.02)))


def is_attributed(verdict: Json, metric: str) -> bool:
    """A regression of calls must also name the planted method first."""
    rules = [rule for rule in verdict["rules"] if rule["metric"] == metric and rule["result"] == "regression"]
    return any(metric != "calls.count" or [cause["name"] for cause in rule["causes"][:1]] == ["Regress.PlantedCall"] for rule in rules)


def measure_call_alarm_rows(workloads: dict[str, Workload]) -> Iterator[Row]:
    for name, count in {**BASELINE_CHECKS, **UNSTEADY_CHECKS}.items():
        verdicts = []
        for _ in range(scale_count(count // CHECKS_PER_BASELINE)):
            record(workloads[name], "--calls")
            verdicts += [check(workloads[name]) for _ in range(CHECKS_PER_BASELINE)]
        yield alarm_row(name, verdicts)


def catch_rows(workloads: dict[str, Workload]) -> Iterator[Row]:
    for change, (title, metric) in CHANGES.items():
        verdicts = [try_change(workloads[name], change) for name, count in CATCH_TRIALS.items() for _ in range(scale_count(count))]
        yield [title, len(verdicts), sum(verdict["verdict"] == "regression" for verdict in verdicts),
               f"{sum(is_attributed(verdict, metric) for verdict in verdicts)} on {metric}", mean_runs(verdicts)]


def main() -> None:
    workloads = make_workloads()
    spreads: Spreads = defaultdict(dict)
    heading = ["program", "checks", "false alarms", "partial", "mean runs", "on"]
    with busy_cores():
        print_table("Regressions caught", ["change", "checks", "caught", "named", "mean runs"], catch_rows(workloads))
        print_table("Unchanged programs, against a baseline", heading, baseline_rows(workloads, BASELINE_CHECKS, spreads))
        print_table("An unsteady program, against a baseline", heading, baseline_rows(workloads, UNSTEADY_CHECKS, spreads))
        print_table("Unchanged programs, against a baseline with calls", heading, measure_call_alarm_rows(workloads))
        print_table("Spread among the baselines' runs", ["metric", "spread"], spread_rows(spreads))
        print_table("Spread among locales", ["metric", "spread"], locale_rows(workloads, spreads))
        print_table("Unchanged programs, interleaved", heading, interleaved_rows(workloads))
