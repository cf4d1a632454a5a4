"""The cost of each format on a report whose ring of events is full and whose timeline has an hour of samples."""

import json
import statistics
from pathlib import Path

from harness import MONO, PERFC, SCRATCH, interleave, print_table, program, run
from suites.exports import save_report

FORMATS = ["text", "json", "prometheus", "html", "trace", "folded", "pprof"]
ROUNDS = 5
HOUR_SAMPLE_COUNT = 3601


def record_full_report() -> tuple[Path, int]:
    """Returns the report's path and its number of events. The hour of samples is extrapolated from the last one."""
    path = SCRATCH / "full.json"
    run([PERFC, "run", "--cpu=10000", "--alloc", "-o", str(path), "--", MONO, program("FullRing"), "10"])
    report = json.loads(path.read_text())
    history = report["timeline"]["history"]
    for name, values in history.items():
        last = values[-1]
        history[name] = [None if last is None else last * (index + 1) // HOUR_SAMPLE_COUNT for index in range(HOUR_SAMPLE_COUNT)]
    save_report(path, report)
    return path, sum(len(report[key]["events"]["time_ns"]) for key in ("cpu", "allocations"))


def measure_format(path: Path, format_name: str) -> list[str]:
    command = [PERFC, "report", str(path), "--format", format_name, "-o", str(SCRATCH / "output")]
    times = interleave({"whole": lambda: run(command).cpu, "selected": lambda: run([*command, "--from", "-5s"]).cpu}, ROUNDS)
    return [format_name, *(f"{statistics.median(times[name]) * 1000:,.0f} ms" for name in ("whole", "selected"))]


def main() -> None:
    path, event_count = record_full_report()
    print_table(f"A saved report of {path.stat().st_size / 1e6:.1f} MB with {event_count:,} events: CPU time",
                ["Format", "Whole", "`--from -5s`"], (measure_format(path, name) for name in FORMATS))
