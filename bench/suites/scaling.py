"""How the CPU time of each command that reads files grows when its input is ten times as large."""

import functools
import statistics
import subprocess
from pathlib import Path
from typing import IO, cast

from harness import ENVIRONMENT, MONO, PERFC, SCRATCH, SOURCE, TIMEOUT, interleave, print_table, run
from suites.exports import Report, record, save_report, with_full_profile

ROUNDS = 3
SCALES = [1, 10]
# At scale 1.
TYPE_COUNT = 1000
STACK_COUNT = 3200
PROCESS_COUNT = 50
FIRST_METHOD_TOKEN = 0x06000001

REPORT_FORMATS = ["text", "json", "prometheus", "html", "trace", "folded", "pprof"]
DIFF_FORMATS = ["text", "json", "markdown", "html"]
SELECTORS = ["--from -99s", "--thread 1000", "--phase work", "--top 1000000", "--lines", "--lines -f pprof"]
COMMANDS = [
    *(f"report {name} -f {format_name}" for name in ("stacks.json", "processes.json") for format_name in REPORT_FORMATS),
    *(f"report stacks.json {selector}" for selector in SELECTORS),
    "report processes.json --lines",
    *(f"diff {operands} -f {format_name}" for format_name in DIFF_FORMATS
      for operands in ("old-stacks.json stacks.json", "processes.json processes.json", "old.dump new.dump")),
    "diff calls.json calls.json",
    *(f"heap new.dump -f {format_name}" for format_name in ("text", "json", "html", "folded", "pprof")),
    *(f"heap new.dump --why System.Byte[] -f {format_name}" for format_name in ("text", "json")),
    *(f"check --baseline {name} {name}" for name in ("calls.json", "processes.json")),
]

TYPE_SOURCE = """
class Type{0} {{
    static Type{0} head;
    public Type{0} next;
    public object[] items = {{ new byte[16], new List<string> {{ new string('x', 8) }} }};
    public static void Grow() {{ for (int i = 0; i < 10; i++) head = new Type{0} {{ next = head }}; Types.Count(); }}
}}"""
# Grows each type's list at the start and for each line on stdin.
MAIN_SOURCE = """
using System;
using System.Collections.Generic;
static class Types {
    static int count;
    public static void Count() { count++; }
    static void Main() {
        do {
            foreach (var type in typeof(Types).Assembly.GetTypes())
                using (Perfc.Profiler.Phase("work"))
                    type.GetMethod("Grow")?.Invoke(null, null);
            Console.WriteLine("ready");
        } while (Console.ReadLine() != null);
    }
}"""


def compile_program(directory: Path, type_count: int) -> str:
    source = directory / "Types.cs"
    source.write_text(MAIN_SOURCE + "".join(TYPE_SOURCE.format(index) for index in range(type_count)))
    run(["mcs", "-debug", str(source), str(SOURCE / "mono-profiler/host/Perfc.cs")])
    return str(source.with_suffix(".exe"))


def save_heap_dumps(directory: Path, executable: str) -> None:
    command = ["timeout", str(TIMEOUT), MONO, "--profile=perfc:quiet,name=types", executable]
    with subprocess.Popen(command, env=ENVIRONMENT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for name in "old.dump", "new.dump":
            cast("IO[str]", process.stdout).readline()
            run([PERFC, "heap", "types", "--dump", str(directory / name)])
            print(file=process.stdin, flush=True)
        process.communicate(timeout=TIMEOUT)


def add_locations(report: Report, executable: str) -> Report:
    """Maps frame N of each CPU stack to the start of method N of executable."""
    module_index = [module["path"] for module in report["modules"]].index(executable)
    first_index = len(report["locations"]["caller"])
    location_indexes: dict[tuple[int | None, int], int] = {}
    for stack in report["cpu"]["stacks"]:
        location_index = None
        for frame in reversed(stack["frames"]):
            location_index = location_indexes.setdefault((location_index, frame), first_index + len(location_indexes))
        stack["by_location"] = [location_index, stack["ns"], stack["samples"]]
    locations = {"caller": [caller for caller, _ in location_indexes], "module": [module_index] * len(location_indexes),
                 "token": [FIRST_METHOD_TOKEN + frame for _, frame in location_indexes], "offset": [0] * len(location_indexes)}
    return {**report, "locations": {key: report["locations"][key] + values for key, values in locations.items()}}


def add_allocations(report: Report) -> Report:
    """Adds a type and an allocation stack for each frame."""
    stacks = [{"type": f"Type{frame}", "frames": [frame], "bytes": 65536, "count": 1} for frame in range(len(report["frames"]))]
    return {**report, "allocations": {**report["allocations"], "stacks": stacks}}


def create_inputs(scale: int) -> Path:
    """Returns the directory that has the files that COMMANDS name."""
    directory = SCRATCH / f"scale{scale}"
    directory.mkdir()
    executable = compile_program(directory, TYPE_COUNT * scale)
    save_heap_dumps(directory, executable)
    profiled = record(["--cpu", "--alloc"], [executable])
    process = record(["--cpu"], [compile_program(SCRATCH, 100)])
    reports = {}
    for seed, name in enumerate(["old-stacks.json", "stacks.json"]):
        report = with_full_profile(profiled, STACK_COUNT * scale, 2 * TYPE_COUNT * scale, seed)
        reports[name] = add_allocations(add_locations(report, executable))
    reports["calls.json"] = record(["--calls"], [executable])
    reports["processes.json"] = {**process, "others": [process] * (PROCESS_COUNT * scale - 1)}
    for name, report in reports.items():
        save_report(directory / name, report)
    return directory


def measure_command(command: str, directories: list[Path]) -> list[str]:
    def measure_cpu(directory: Path) -> float:
        return run(["env", "-C", str(directory), PERFC, *command.split()]).cpu

    times = interleave({directory: functools.partial(measure_cpu, directory) for directory in directories}, ROUNDS)
    small, large = (statistics.median(times[directory]) for directory in directories)
    return [f"`{command}`", f"{small * 1000:,.0f} ms", f"{large * 1000:,.0f} ms", f"{large / small:.1f}"]


def main() -> None:
    directories = [create_inputs(scale) for scale in SCALES]
    print_table("CPU time by the size of the input", ["Command", "Usual size", "Ten times that", "Ratio"],
                (measure_command(command, directories) for command in COMMANDS))
