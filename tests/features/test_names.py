"""Names as the source has them, and profiles that lead with the program's own methods."""

import json
import re

import pytest
from lab import SOURCE
from stacks import names
from symbols import record_lines, render_report

COMMON_NAMES = {
    "Shop.Lines.Branch(int)",
    "Shop.Lines.HandleAsync(int){async}",
    "Shop.Lines.HandleAsync(string){async}",
    "Shop.Lines.Walk(int){iterator}",
    "Shop.Cache<TKey,TValue>.Add(TKey,List<TValue>)",
    "Shop.Cache<TKey,TValue>.Convert<TResult>(TResult)",
    "Shop.Cache<TKey,TValue>.Scan<TResult>(TKey){iterator}",
    "Shop.Lines.Main.{lambda}(int)",
    "Shop.Lines.Main.{lambda}()",
    "Shop.Lines.Main.{lambda}(){async}",
}


@pytest.mark.parametrize("symbol_format, more_names", [("mdb", set()), ("portable", {"Shop.Lines.Main.Accumulate(int)"})])
def test_generated_methods_have_the_names_of_their_source(lab, symbol_format, more_names):
    report = record_lines(lab, symbol_format)
    stacks = [names(report, stack) for stack in report["allocations"]["stacks"]]
    callers = {frames[1] for frames in stacks if frames[0] == "Shop.Lines.Probe()"}
    assert {re.sub(r"#[0-9A-F.]+", "", name) for name in callers} == COMMON_NAMES | more_names
    assert not [name for name in report["frames"] if re.search(r"`|d__|c__|[bm]__\d|T_REF", name)]


def read_folded(lab):
    lines = (line.rsplit(" ", 1) for line in render_report(lab, "-f", "folded", "--alloc").stdout.splitlines())
    return [(stack, int(weight)) for stack, weight in lines]


def test_flame_graphs_fold_the_thread_pool_and_async_frames(lab):
    report = record_lines(lab, "mdb")
    folded = read_folded(lab)
    weights = dict(folded)
    assert len(weights) == len(folded) and sum(weights.values()) == report["allocations"]["bytes"]
    leaf = "Shop.Lines.Probe();new System.Int64[]"
    assert f"[thread pool];Shop.Lines.HandleAsync(string){{async}};{leaf}" in weights
    assert f"Shop.Lines.Main(string[]);Shop.Lines.HandleAsync(int);[async];Shop.Lines.HandleAsync(int){{async}};{leaf}" in weights

    page = render_report(lab, "-f", "html").stdout
    view = json.loads(re.search(r'id="view"[^>]*>(.*?)</script>', page, re.DOTALL)[1])["processes"][0]["folded"]
    all_names = report["frames"] + view["names"]
    shown = {";".join(all_names[index] for index in reversed(frames or stack["frames"])) + f";new {stack['type']}"
             for frames, stack in zip(view["allocations"], report["allocations"]["stacks"], strict=True) if stack["bytes"]}
    assert shown == set(weights)


def test_tables_charge_framework_time_to_the_program(desk):
    report = json.loads((SOURCE / "tests/fixtures/report-0.1.0.json").read_text())
    report["frames"] = ["App.Main()", "App.Render()", "System.String.Concat(string,string)", "memcpy [libc.so.6]", "App.Parse()",
                        "[GC workers]", "(wrapper managed-to-native) object:__icall_wrapper_mono_profiler_raise_gc_allocation"]
    report["allocations"]["stacks"] = []
    report["cpu"]["stacks"] = [{"frames": frames, "ns": milliseconds * 10 ** 6, "samples": 1} for frames, milliseconds in (
        ([3, 2, 1, 0], 300), ([2, 1, 0], 100), ([4, 0], 200), ([3, 4, 0], 150), ([5], 240), ([6, 0], 10))]
    desk.save("report.json", report)
    text = render_report(desk).stdout
    assert text.index("The program's methods") < text.index("Methods by self")
    rows = [re.split(r"  +", line.strip()) for line in text.split("The program's methods")[1].split("\n\n")[0].splitlines()[2:]]
    assert [(row[0], row[-1]) for row in rows[:2] + rows[3:]] == [
        ("400 ms", "App.Render(), through System.String.Concat(string,string)"),
        ("350 ms", "App.Parse(), 43% through memcpy [libc.so.6]"),
        ("240 ms", "(under no method of the program)")]
    assert "App.Main() 10000\n" in render_report(desk, "-f", "folded").stdout
