"""What the trace and the HTML report cost to make, and the page to open, from a tiny report to the largest."""

import json
import random
import statistics
from pathlib import Path
from typing import Any

from harness import MONO, PERFC, SCRATCH, SOURCE, interleave, print_table, run
from workloads import WORKLOADS

FORMATS = ["json", "trace", "html"]
ROUNDS = 5
Report = dict[str, Any]


def record(options: list[str], arguments: list[str], env: dict[str, str] | None = None) -> Report:
    run([PERFC, "run", *options, "-o", "recorded.json", "--", MONO, *arguments], env)
    return json.loads((SCRATCH / "recorded.json").read_text())


def with_full_profile(report: Report, stack_count: int = 32768, names: int = 20000, seed: int = 1) -> Report:
    """By default as many stacks and frames as a process keeps, in a tree that branches all the way down, and a full event ring."""
    dice, stacks = random.Random(seed), [[0]]
    while len(stacks) < stack_count:
        parent = dice.choice(stacks)
        stacks.append([*(dice.randrange(names) for _ in range(dice.randrange(1, 12))), *parent][-32:])
    listed = [{"frames": frames, "ns": 4_000_000, "samples": 1} for frames in stacks]
    start_ns, wall_ns, indexes = report["process"]["start_ns"], report["metrics"]["process.wall_ns"], range(len(stacks))
    events = {"time_ns": [start_ns + wall_ns * index // len(stacks) for index in indexes],
              "thread_id": [1000 + index % 16 for index in indexes], "stack": list(indexes),
              "ns": [4_000_000] * len(stacks), "samples": [1] * len(stacks), "work": [0] * len(stacks)}
    return {**report, "frames": [f"Some.Name.Space.Type{n // 10}.Method{n}(string,int)" for n in range(names)],
            "cpu": {**report["cpu"], "samples": len(stacks), "stacks": listed, "events": events, "events_since_ns": start_ns},
            "allocations": {**report["allocations"], "stacks": [], "events": {key: [] for key in report["allocations"]["events"]}}}


def save_report(path: Path, report: Report) -> None:
    """In perfc's own layout, since white space takes time to parse."""
    source = SCRATCH / "unformatted.json"
    source.write_text(json.dumps(report))
    run([PERFC, "report", str(source), "--format", "json", "-o", str(path)])


def make_reports() -> dict[str, Path]:
    source = SCRATCH / "Nothing.cs"
    source.write_text("class Nothing { static void Main() { } }")
    run(["mcs", str(source)])
    nunit = WORKLOADS["nunit"]()
    plain, profiled = (record(options, nunit.arguments, nunit.env) for options in ([], ["--cpu", "--alloc"]))
    reports = {
        "an empty program": record([], ["Nothing.exe"]),
        "NUnit": plain,
        "NUnit, `--cpu --alloc`": profiled,
        "32,768 stacks and events": with_full_profile(profiled),
        "500 processes": {**plain, "others": [plain] * 499},
    }
    paths = {name: SCRATCH / f"report{number}.json" for number, name in enumerate(reports)}
    for name, path in paths.items():
        save_report(path, reports[name])
    return paths


def size(path: Path) -> str:
    return f"{path.stat().st_size / 1000:,.0f} kB"


def time_formats(path: Path) -> list[str]:
    outputs = {name: path.with_suffix(f".out.{name}") for name in FORMATS}
    commands = {name: [PERFC, "report", str(path), "--format", name, "-o", str(outputs[name])] for name in FORMATS}
    times = interleave({name: lambda name=name: run(commands[name]).cpu for name in FORMATS}, ROUNDS)
    return [f"{statistics.median(times[name]) * 1000:,.0f} ms, {size(outputs[name])}" for name in FORMATS]


def time_opening(page: Path) -> str:
    # Debian's Python is the one that has python3-selenium.
    command = ["/usr/bin/python3", "-B", str(SOURCE / "tests/features/browser.py"), str(page)]
    return f"{statistics.median(float(run(command).stdout) for _ in range(3)) * 1000:,.0f} ms"


def main() -> None:
    rows = ([name, *time_formats(path), time_opening(path.with_suffix(".out.html"))]
            for name, path in make_reports().items())
    print_table("Exports: CPU time and size", ["Report", *FORMATS, "Opening the page"], rows)
