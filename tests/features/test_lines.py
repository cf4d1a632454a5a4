"""Source lines from symbol files, and names for native code."""

import json
import os
import re

import pytest
from hosts import call
from incidents import read_until
from lab import CC, SOURCE, program
from stacks import cpu_under, names
from symbols import LINES_SOURCE, install_lines, record_lines, render_report

LINE_SUFFIX = re.compile(r" \(([^ ()]+:\d+)\)$")
HOT_LINE = next(number for number, text in enumerate(LINES_SOURCE.read_text().splitlines(), 1) if "the hot line" in text)


def load_with_lines(lab, target="report.json"):
    return json.loads(render_report(lab, "--lines", "-f", "json", target=target).stdout)


def format_caller_lines(frames):
    """The lines of the callers of Probe, as Lines.exe prints them."""
    own = [frame for frame in frames if frame.startswith("Shop.")]
    level = next((level for level, frame in enumerate(own) if ".Probe(" in frame), None)
    return level is not None and " ".join(match[1] if (match := LINE_SUFFIX.search(frame)) else ":0" for frame in own[level + 1:])


def collect_caller_lines(report, kind):
    return {format_caller_lines(names(report, stack)) for stack in report[kind]["stacks"]} - {False}


def read_mono_traces(lab):
    """With a portable PDB, Mono gives the file of the next sequence point, which is wrong on each side of a #line directive."""
    traces = lab.run(lab.mono, "--debug", "Lines.exe", "trace").stdout
    if (lab.folder / "Lines.pdb").exists():
        traces = traces.replace("Template.cshtml", "Lines.cs").replace("Lines.cs:500", "Template.cshtml:500")
    return traces.splitlines()


@pytest.mark.parametrize("symbol_format", ["mdb", "portable"])
def test_lines_equal_those_of_monos_stack_traces(lab, symbol_format):
    record_lines(lab, symbol_format)
    expected = set(read_mono_traces(lab))
    assert len(expected) >= 18 and any("Template.cshtml:500" in trace for trace in expected)
    report = load_with_lines(lab)
    assert collect_caller_lines(report, "allocations") == expected
    sampled = collect_caller_lines(report, "cpu")
    assert sampled <= expected and len(sampled) > len(expected) / 2
    hottest = next(names(report, stack)[0] for stack in report["cpu"]["stacks"] if "Spin" in names(report, stack)[0])
    assert hottest == f"Shop.Lines.Spin() (Lines.cs:{HOT_LINE})"


@pytest.mark.parametrize("symbol_format", ["mdb", "portable"])
def test_stacks_has_the_lines_of_monos_stack_trace(lab, symbol_format):
    install_lines(lab, symbol_format)
    process = lab.start_module("quiet", "Lines.exe", "wait")
    read_until(process, "ready")
    threads = json.loads(lab.perfc("stacks", process.pid, "--lines", "-f", "json").stdout)["threads"]
    expected = read_mono_traces(lab)[0]
    assert expected in [format_caller_lines(thread["frames"]) for thread in threads]
    assert f"Shop.Lines.Branch(int) ({expected.split()[0]})" in lab.perfc("stacks", process.pid, "--lines").stdout
    assert "Lines.cs" not in lab.perfc("stacks", process.pid).stdout


def test_an_embedded_pdb_gives_lines(desk):
    record_lines(desk, "embedded")
    assert f"Shop.Lines.Spin() (Lines.cs:{HOT_LINE})" in load_with_lines(desk)["frames"]


def test_the_processes_of_a_run_share_the_symbol_queries(desk):
    report = record_lines(desk, "mdb")
    desk.save("report.json", {**report, "others": [report, report]})
    with_lines = load_with_lines(desk)
    assert any("(Lines.cs:" in frame for frame in with_lines["frames"])
    assert [other["frames"] for other in with_lines["others"]] == [with_lines["frames"]] * 2
    (desk.folder / "Lines.exe.mdb").unlink()
    assert render_report(desk, "--lines").stderr.count("Lines.exe: it has no readable") == 1


def test_lines_reach_each_format_only_on_request(desk):
    report = record_lines(desk, "mdb")
    frame = f"Shop.Lines.Spin() (Lines.cs:{HOT_LINE})"
    for name in ("text", "html", "folded", "json"):
        assert frame in render_report(desk, "-f", name, "--lines").stdout
        assert "Lines.cs:" not in render_report(desk, "-f", name).stdout
    stacks = [tuple(stack["frames"]) for stack in report["cpu"]["stacks"]]
    with_lines = load_with_lines(desk)
    events = with_lines["cpu"]["events"]
    assert sum(ns for ns, index in zip(events["ns"], events["stack"], strict=True)
               if frame in names(with_lines, with_lines["cpu"]["stacks"][index])) == cpu_under(with_lines, frame)
    assert len(stacks) == len(set(stacks)) < len(with_lines["cpu"]["stacks"])

    desk.save("lines.json", with_lines)
    (desk.folder / "Lines.exe.mdb").unlink()
    saved = load_with_lines(desk, "lines.json")
    assert frame in saved["frames"] and saved["cpu"]["ns"] == report["cpu"]["ns"]
    render_report(desk, "-f", "pprof", "-o", "cpu.pb.gz", target="lines.json")
    assert f"Shop.Lines.Spin() {LINES_SOURCE}:{HOT_LINE}\n" in desk.run("go", "tool", "pprof", "-top", "-lines", "cpu.pb.gz").stdout


@pytest.mark.parametrize("symbol_format, replaced", [("mdb", "Lines.*"), ("portable", "Lines.*"), ("portable", "Lines.pdb")])
def test_a_rebuilt_assembly_gives_no_line(desk, symbol_format, replaced):
    record_lines(desk, symbol_format)
    install_lines(desk, symbol_format, build_number=1, pattern=replaced)
    result = render_report(desk, "--lines", "-f", "folded")
    assert "Shop.Lines.Spin()" in result.stdout and "Lines.cs" not in result.stdout
    assert "Lines.exe" in result.stderr and "another build" in result.stderr


@pytest.mark.parametrize("symbol_format, name", [("mdb", "Lines.exe.mdb"), ("portable", "Lines.pdb")])
def test_missing_or_corrupt_symbols_cost_only_the_line(desk, symbol_format, name):
    report = record_lines(desk, symbol_format)
    path = desk.folder / name
    for damage in (lambda: os.truncate(path, 100), path.unlink, lambda: os.mkfifo(path)):
        damage()
        result = render_report(desk, "--lines", "-f", "json")
        assert "no lines for" in result.stderr
        assert cpu_under(json.loads(result.stdout), "Shop.Lines.Spin()") == cpu_under(report, "Shop.Lines.Spin()") > 0


def test_invalid_locations_are_refused(desk):
    report = record_lines(desk, "mdb")
    stack, locations = report["cpu"]["stacks"][0], report["locations"]
    for holder, key, value in ((stack["by_location"], 0, 10 ** 6), (stack["by_location"], 1, 2 ** 62), (stack, "frames", stack["frames"] * 2),
                               (locations["caller"], 0, 0), (locations["module"], 0, 1000), (locations, "offset", []),
                               (report["modules"][0], "path", None), (report["cpu"]["events"]["location"], 0, 10 ** 6)):
        original, holder[key] = holder[key], value
        desk.save("invalid.json", report)
        holder[key] = original
        result = desk.perfc("report", "invalid.json", "--lines")
        assert result.returncode == 2 and "corrupt" in result.stderr, key


def build_library(lab, *flags):
    call(*CC, "-O1", "-g", "-shared", "-fPIC", *flags, "-o", lab.folder / "libnative-work.so", SOURCE / "tests/hosts/native-work.c")


def record_native_calls(lab):
    """The module writes this report, so its native frames have not been resolved."""
    assert lab.run_module("cpu,out=report.json", program("NativeCalls")).returncode == 0


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_native_functions_are_named_until_their_file_is_rebuilt(lab, build_id):
    build_library(lab, f"-Wl,--build-id={build_id}")
    record_native_calls(lab)
    report = lab.report("report.json")
    assert cpu_under(report, "integrate_forces [libnative-work.so]") > 200e6
    assert cpu_under(report, "[thread audio mixer]") == pytest.approx(200e6, abs=25e6)
    assert re.search(r"integrate_forces \[libnative-work.so\] \(native-work.c:\d+\)", render_report(lab, "--lines").stdout)

    build_library(lab, f"-Wl,--build-id={build_id}", "-DWORK_FUNCTION=renamed_function")
    text = render_report(lab).stdout
    assert "[libnative-work.so]" in text and "renamed_function" not in text and "integrate_forces" not in text


def test_a_separate_debug_file_names_and_demangles(desk):
    build_library(desk, "-DWORK_FUNCTION=_ZN5World4StepEv")
    library = desk.folder / "libnative-work.so"
    call("objcopy", "--only-keep-debug", library, f"{library}.debug")
    call("objcopy", "--strip-all", f"--add-gnu-debuglink={library}.debug", library)
    assert desk.perfc("run", "--cpu", "-o", "report.json", "--", desk.mono, program("NativeCalls")).returncode == 0
    assert cpu_under(desk.load("report.json"), "World::Step() [libnative-work.so]") > 200e6
    table = render_report(desk).stdout.split("The program's methods by CPU time")[1].splitlines()
    assert re.search(r"NativeCalls\.run_here\(int\), (\d+% )?through World::Step", table[2])


@pytest.mark.parametrize(("contents", "expected_offset"), [("0a0e00", 7), ("100800000000000000", None), ("16020002fe7f", None)],
                         ids=["valid", "wild pointer", "longer method"])
def test_a_freed_table_of_sequence_points_costs_only_the_offset(lab, contents, expected_offset):
    result = lab.run_module("cpu,out=report.json", program("FreedTable"), contents)
    assert result.returncode == 0, result.stdout + result.stderr
    report = lab.load("report.json")
    locations = report["locations"]
    leaves = {location for stack in report["cpu"]["stacks"] if names(report, stack)[0] == "FreedTable.Spin()"
              for location in stack["by_location"][::3]}
    assert {None if locations["module"][leaf] is None else locations["offset"][leaf] for leaf in leaves} == {expected_offset}
