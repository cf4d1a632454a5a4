"""Profiles as text, as folded stacks and for pprof."""

import json
import os
import re
import subprocess

import pytest
from lab import MONOS, PERFC, Lab, program
from stacks import cpu_under, names, parse_folded


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("recorded"), MONOS[0])
    assert lab.perfc("run", "--cpu", "--alloc", "-o", "report.json", "--", lab.mono, program("Flames")).returncode == 0
    return (lab.folder / "report.json").read_text()


@pytest.fixture
def report(desk, recorded):
    desk.save("report.json", json.loads(recorded))
    return json.loads(recorded)


def show(desk, *arguments):
    result = desk.perfc("report", "report.json", *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def folded(desk, *arguments):
    return parse_folded(show(desk, "--format", "folded", *arguments))


def pprof(desk, unit, *arguments):
    """The flat and the cumulative figure of each function."""
    show(desk, "--format", "pprof", "-o", "profile.pb.gz", *arguments)
    result = desk.run("go", "tool", "pprof", "-top", "-nodefraction=0", f"-unit={unit}", "profile.pb.gz")
    assert (result.returncode, result.stderr) == (0, "")
    rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*)$", result.stdout, re.M)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def test_a_saved_report_reads_back_the_same(desk, report):
    again = desk.report("report.json")
    assert [again[key] for key in ("frames", "cpu", "allocations")] == [report[key] for key in ("frames", "cpu", "allocations")]


def test_text_has_methods_by_self_and_total_time_and_sites(desk, report):
    sections = {part.splitlines()[0].split(" (")[0]: part.splitlines()[1:] for part in show(desk).split("\n\n")}
    assert sections["Methods by self CPU time"][1].endswith("Flames.Work(int)")
    assert [line.split()[-1] for line in sections["Methods by total CPU time"][1:5]][2:] == ["Flames.Heavy()", "Flames.Light()"]
    (name, megabytes, unit), site = (line.split() for line in sections["Sites of the top types, by allocated bytes"][:2])
    assert (name, int(megabytes[1:]), unit) == ("System.Int64[]", pytest.approx(333, rel=0.03), "MB)")
    assert site == ["100%", "Flames.Work(int)"]


def test_folded_has_microseconds_or_bytes(desk, report):
    def sum_heaviest(stacks, weight):
        """Folded output may merge stacks that differ only in wrappers or IL offsets."""
        def get_key(stack):
            return [name for name in names(report, stack) if not name.startswith("(wrapper")], stack.get("type")
        return sum(stack[weight] for stack in stacks if get_key(stack) == get_key(stacks[0]))

    frames = ["Flames.Main()", "Flames.Heavy()", "Flames.Work(int)"]
    (stack, microseconds), stacks = folded(desk)[0], report["cpu"]["stacks"]
    assert stack == frames and stacks[0]["ns"] // 1000 <= microseconds <= sum_heaviest(stacks, "ns") / 1000 + 1
    assert folded(desk, "--alloc")[0] == ([*frames, "new System.Int64[]"], sum_heaviest(report["allocations"]["stacks"], "bytes"))


def test_pprof_reads_both_profiles(desk, report):
    times = pprof(desk, "ns")
    assert times["Flames.Heavy()"][1] == cpu_under(report, "Flames.Heavy()")
    assert sum(flat for flat, _ in times.values()) == sum(report["cpu"]["split"].values())
    arrays = sum(stack["bytes"] for stack in report["allocations"]["stacks"] if stack["type"] == "System.Int64[]")
    assert pprof(desk, "B", "--alloc")["new System.Int64[]"] == (arrays, arrays)


def test_each_process_of_a_run_has_its_own_root(desk, report):
    child = {**report, "process": {**report["process"], "name": "child", "pid": 7}}
    desk.save("report.json", {**report, "others": [child]})
    assert {stack[0] for stack, _ in folded(desk)} == {f"Flames (pid {report['process']['pid']})", "child (pid 7)"}


def test_a_name_cannot_split_a_frame_or_act_on_a_terminal(desk, report):
    report["frames"][report["frames"].index("Flames.Work(int)")] = "a;b 1\n\x1b[2J"
    desk.save("report.json", report)
    assert folded(desk)[0][0][2:] == ["a\\x3bb 1\\x0a\\x1b[2J"]
    assert "a;b 1\\x0a\\x1b[2J" in pprof(desk, "ns")
    assert "\x1b" not in show(desk)


@pytest.mark.parametrize("arguments, complaint", [
    (["--format", "folded", "--cpu"], "no cpu profile"), (["--format", "pprof", "--heap"], "no heap profile"),
    (["--alloc"], "folded or pprof"), (["--format", "folded", "--cpu", "--alloc"], "at most one")])
def test_what_is_missing_is_named(desk, report, arguments, complaint):
    desk.save("report.json", {**report, "cpu": None})
    result = desk.perfc("report", "report.json", *arguments)
    assert (result.returncode, result.stdout) == (2, "") and complaint in result.stderr
    assert folded(desk)[0][0][-1] == "new System.Int64[]"


def test_pprof_is_not_sent_to_a_terminal(desk, report):
    ends = os.openpty()
    result = desk.run(PERFC, "report", "report.json", "-f", "pprof", capture_output=False, stdout=ends[1], stderr=subprocess.PIPE)
    for end in ends:
        os.close(end)
    assert result.returncode == 2 and "-o" in result.stderr


@pytest.mark.parametrize("damage", [{"frames": [10 ** 6]}, {"frames": []}, {"frames": ["Main"]}, {"ns": -1}, {"ns": 2 ** 63 - 1}, {"ns": None}])
def test_a_damaged_stack_is_refused(desk, report, damage):
    report["cpu"]["stacks"][0].update(damage)
    desk.save("report.json", report)
    result = desk.perfc("report", "report.json")
    assert result.returncode == 2 and "corrupt" in result.stderr
