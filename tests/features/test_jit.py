"""Compiles and dynamic methods."""

import os
import re

import pytest
from lab import program, wait_for

STATS = {"jit.methods": "Methods JITted using mono JIT", "jit.aot_methods": "Methods from AOT",
         "jit.native_bytes": "Native code size", "jit.interpreted_methods": "Methods using the interpreter"}


@pytest.mark.parametrize("flags", [[], ["--interpreter"], ["-O=-aot"]])
def test_counts_equal_the_runtimes_statistics(lab, flags):
    """The program leaves through exit(), having printed the statistics itself, so that shutdown adds nothing."""
    result = lab.profile(*flags, program("Statistics"))
    for metric, label in STATS.items():
        assert result.metrics[metric] == int(re.search(rf"^{label} *: (\d+)", result.stdout, re.M)[1]), metric
    assert result.metrics["jit.methods"] == result.report["block"]["jit_methods"] > 0
    assert result.metrics["jit.il_bytes"] == result.report["block"]["jit_bytes"] > 0


def test_counts_fall_short_of_mono_stats_by_shutdown_alone(lab):
    result = lab.profile("--stats", program("Rules"))
    for metric, most in ("jit.methods", 30), ("jit.aot_methods", 30), ("jit.native_bytes", 8000):
        assert 0 <= int(re.search(rf"^{STATS[metric]} *: (\d+)", result.stdout, re.M)[1]) - result.metrics[metric] < most


def test_jit_time_is_most_of_what_mono_stats_gives(lab):
    result = lab.profile("--stats", program("Rules"))
    mono_ms = float(re.search(r"^Total time spent JITting *: ([\d.]+)", result.stdout, re.M)[1])
    assert result.metrics["jit.time_ns"] / 1e6 / mono_ms == pytest.approx(0.8, abs=0.2)


def test_jit_cpu_time_leaves_out_waits_for_a_processor(lab):
    def pin_to_one_core():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    for _ in range(4):
        lab.start_spinner(preexec_fn=pin_to_one_core)
    metrics = lab.profile("-O=-aot", program("Figures"), "CompileLibraryCode", preexec_fn=pin_to_one_core).metrics
    assert 0.1 * metrics["process.cpu_ns"] < metrics["jit.cpu_ns"] < metrics["process.cpu_ns"]
    assert metrics["jit.cpu_ns"] < metrics["jit.time_ns"] / 2


def test_a_class_constructor_is_not_jit_time_and_a_failure_is_counted(lab):
    result = lab.profile(program("Compiles"))
    assert result.metrics["jit.failures"] == result.facts["failures"] == 1
    assert result.metrics["jit.time_ns"] < result.metrics["process.wall_ns"] - 1.5e9
    slowest = result.report["jit"]["slowest"]
    assert slowest and all(0 < row["time_ns"] < 1e9 and row["method"] for row in slowest)


def test_a_long_compile_keeps_its_time_while_another_thread_compiles(lab):
    result = lab.profile(program("Rivals"))
    (large,) = [row for row in result.report["jit"]["slowest"] if re.search(r"\bLarge\b", row["method"])]
    assert large["time_ns"] / result.facts["large_ns"] == pytest.approx(0.55, abs=0.45)


def test_the_aot_advice_goes_away_when_followed(desk):
    methods = "".join(f"static int M{i}(int n) {{ for (int i = 0; i < n; i++) n ^= i * {i}; return n; }}" for i in range(800))
    calls = "".join(f"M{i}(0);" for i in range(800))
    (desk.folder / "Big.cs").write_text(f"class Big {{ {methods} static void Main() {{ {calls} }} }}")
    assert desk.run("mcs", "Big.cs").returncode == 0
    assert "mono --aot would save most on Big (" in desk.profile("Big.exe").stderr
    assert desk.run(desk.mono, "--aot", "Big.exe").returncode == 0
    after = desk.profile("Big.exe")
    assert "on Big" not in after.stderr and after.metrics["jit.aot_methods"] > 800


@pytest.mark.parametrize("flags", [[], ["--interpreter"]])
def test_the_site_that_keeps_its_methods_ranks_first(lab, flags):
    result = lab.profile(*flags, program("Rules"), "collect")
    kept, dropped = result.report["dynamic_methods"]["sites"]
    assert (kept["site"], kept["created"], kept["freed"], kept["live"]) == ("Rules.Register(int)", 5000, 0, 5000)
    assert kept["assembly"] == "Anonymously Hosted DynamicMethods Assembly"
    assert (dropped["site"], dropped["assembly"], dropped["created"]) == ("Rules.Evaluate()", "Rules", 10000)
    assert dropped["live"] <= 2  # A stale word on the stack can keep the last.
    assert result.metrics["dynamic_methods.live"] == 5000 + dropped["live"]
    assert "Possible leak of dynamic methods. Rules.Register(int) keeps 5,000" in result.stderr


def test_one_expression_tree_runs_and_is_counted(lab):
    result = lab.run_module("out=report.json", program("SingleEvent"), "expression")
    assert (result.returncode, result.stdout) == (0, "2\n")
    assert lab.load("report.json")["metrics"]["dynamic_methods.created"] == 1


def test_methods_that_no_collection_has_met_are_not_called_survivors(lab):
    sites = {row["site"]: row for row in lab.profile(program("Rules")).report["dynamic_methods"]["sites"]}
    assert sites["Rules.Register(int)"]["survived"] == 5000 and sites["Rules.Evaluate()"]["survived"] < 20


def test_dropped_methods_leave_an_idle_process(lab):
    process = lab.start_module("", program("Rules"), "wait")
    assert process.stdout.readline() == "ready\n"
    assert wait_for(lambda: lab.report(process.pid)["metrics"]["dynamic_methods.live"] <= 5002)


@pytest.mark.parametrize("flags", [[], ["--interpreter"]])
def test_sites_and_owners_that_take_turns_are_kept_apart(lab, flags):
    sites = lab.profile(*flags, program("Owners")).report["dynamic_methods"]["sites"]
    assert {(row["site"], row["assembly"]): row["created"] for row in sites} == {
        ("Owners.Plain(Type)", "Owners"): 20, ("Owners.Plain(Type)", "System"): 10, ("Owners.Shared<T>(Type)", "System"): 10}
