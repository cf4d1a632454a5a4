"""What the options cpu and alloc cost, whether the CPU profile agrees with perf, and a minute under stress."""

import collections
import functools
import json
import re
import statistics
from pathlib import Path

from harness import (ISOLATE, MONO, PERFC, SCRATCH, SOURCE, count_instructions, interleave, log_profiler, print_table,
                     program, run, run_mono)
from turns import time_loop
from workloads import FRAMEWORK, WORKLOADS, Workload

ROUNDS = 5
DEFAULTS, CPU, ALLOC = (f"--profile=perfc:quiet{option}" for option in ("", ",cpu", ",alloc"))


def figure(arguments: list[str]) -> float:
    return float(run_mono(arguments).stdout)


def allocation(threads: int) -> list[str]:
    contenders = {"bare": [], "alloc": [ALLOC], "log": [log_profiler("gcalloc")]}
    times = time_loop("allocation", contenders, [threads], sets=3, turns=10)
    bare, alloc, log = (statistics.median(turns) for turns in times.values())
    return [str(threads), f"{bare:.1f}", f"{alloc - bare:+.1f}", f"{log - bare:+,.0f}", f"{log / alloc:.0f} times"]


def sampling(depth: int, idle: int) -> list[str]:
    jobs = {flag: functools.partial(figure, [flag, program("Stolen"), str(depth), str(idle)]) for flag in (DEFAULTS, CPU)}
    without, with_cpu = (statistics.median(shares) for shares in interleave(jobs, ROUNDS).values())
    return [str(depth), str(idle), f"{with_cpu - without:+.2%}"]


def instructions(name: str, workload: Workload) -> list[str]:
    """Valgrind slows the program but not the clock, so it would see far too many samples: hence cpu=1."""
    defaults, *others = (count_instructions([flag, *workload.arguments], workload.env) for flag in (DEFAULTS, CPU + "=1", ALLOC))
    return [name, f"{defaults / 1e6:,.0f} M", *(f"{count / defaults - 1:+.1%}" for count in others)]


def method_key(name: str) -> str:
    """The class and the method, without what perf and perfc write differently."""
    name = re.sub(r"<.*>", "", name.split(" (")[0].split(" ")[-1].split("(")[0]).replace("string:", "String:")
    return ".".join(re.split(r"[.:/+]+", name)[-2:])


def beside_perf() -> list[list[str]]:
    """Both watch the same run. AOT is off, because --jitmap lists compiled methods alone."""
    data, saved = SCRATCH / "perf.data", SCRATCH / "beside.json"
    run([*ISOLATE, "perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", "997", "-o", str(data), MONO, "--jitmap", "-O=-aot",
         f"{CPU},out={saved}", f"{FRAMEWORK}/ikdasm.exe", f"-out={SCRATCH}/out.il", f"{FRAMEWORK}/mscorlib.dll"])
    report = json.loads(saved.read_text())
    lines = run(["perf", "script", "-i", str(data), "-F", "ip,sym,dso"]).stdout.splitlines()
    Path(f"/tmp/perf-{report['process']['pid']}.map").unlink()
    theirs: dict[str, float] = collections.defaultdict(float)
    for line in lines:
        if "/tmp/perf-" in line:
            theirs[method_key(line.split(maxsplit=1)[1])] += 1 / len(lines)
            theirs["All managed code"] += 1 / len(lines)
    total = sum(report["cpu"]["split"].values())
    ours: dict[str, float] = collections.defaultdict(float, {"All managed code": report["cpu"]["split"]["managed_ns"] / total})
    for stack in report["cpu"]["stacks"]:
        ours[method_key(report["frames"][stack["frames"][0]])] += stack["ns"] / total
    return [[name, f"{theirs[name]:.1%}", f"{ours[name]:.1%}"] for name in sorted(theirs, key=lambda name: -theirs[name])[:11]]


def storm() -> list[object]:
    exe, saved = SCRATCH / "Storm.exe", SCRATCH / "storm.json"
    run(["mcs", "-optimize+", f"-out:{exe}", str(SOURCE / "tests/programs/Storm.cs")])
    run([PERFC, "run", "-q", "--cpu=1000", "--alloc", "-o", str(saved), "--", MONO, str(exe), "60"])
    report = json.loads(saved.read_text())
    metrics = (report["metrics"][name] for name in ("gc.pause.count", "exceptions.thrown", "threads.started", "loader.domains"))
    return [report["process"]["state"], *metrics, report["cpu"]["samples"], report["cpu"]["dropped_samples"]]


def main() -> None:
    print_table("Nanoseconds for a small allocation", ["Threads", "Bare", "alloc adds", "log:gcalloc adds", "Faster by"],
                (allocation(threads) for threads in (1, 2)))
    print_table(f"Time that sampling takes from a busy thread, at the default rate (median of {ROUNDS} runs)",
                ["Frames", "Idle threads", "cpu adds"], (sampling(*case) for case in ((10, 0), (10, 200), (40, 0), (120, 0))))
    print_table("Instructions that do not depend on the rate (Cachegrind)", ["Program", "Defaults", "cpu adds", "alloc adds"],
                (instructions(name, WORKLOADS[name]()) for name in ("mcs", "ikdasm")))
    print_table("Self time of ikdasm's top methods", ["Method", "perf", "perfc"], beside_perf())
    print_table("A minute of tests/programs/Storm.cs with cpu=1000 and alloc",
                ["Ending", "Pauses", "Exceptions", "Threads", "Domains", "Samples", "Dropped"], [storm()])
