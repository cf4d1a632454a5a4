"""What a baseline gates beyond counts (CPU time, the peak live heap), and what it records of its settings."""

import os
import shlex
from pathlib import Path

import pytest
from gate import bench, check, gated, save_runs, with_result
from lab import SOURCE, program

PEAK = "gc.heap.peak_live_bytes"
CPU = "process.cpu_ns"
MILLISECOND = 10**6


def build_command(lab, mode="root", kilobytes=1000, iterations=0):
    return [str(lab.mono), program("Retainer"), mode, f"{kilobytes:06}", f"{iterations:012}"]


@pytest.mark.parametrize("mode", ["root", "domain"])
def test_a_fifth_more_live_heap_fails_with_the_same_allocation(lab, mode):
    baseline = bench(lab, build_command(lab, mode, 10000))
    assert (baseline["metrics"]["gc.induced.count"] == 0) == (mode == "root")
    check(lab, "-b", "base.json", "-n", 1, "--", *build_command(lab, mode, 10000), status=0)
    verdict = check(lab, "-b", "base.json", "-n", 1, "--", *build_command(lab, mode, 12000), status=1)
    assert with_result(verdict, "regression") == {PEAK}


def test_the_peak_live_heap_is_gated_by_limits_and_against_another_command(desk):
    command = build_command(desk, kilobytes=12000)
    check(desk, "-l", f"{PEAK}<=13MB", "-n", 1, "--", *command, status=0)
    check(desk, "-l", f"{PEAK}<=11MB", "-n", 1, "--", *command, status=1)
    verdict = check(desk, "--against", shlex.join(build_command(desk, kilobytes=10000)), "-n", 1, "--", *command, status=1)
    assert with_result(verdict, "regression") == {PEAK}


@pytest.mark.parametrize("old_kilobytes, new_kilobytes, status", [
    ([1000, 1000, 1150], [1200] * 3, 1), ([1000, 1000, 700], [1200] * 3, 1),  # One outlier does not hide a rise,
    ([1000] * 3, [1000, 1200, 1200], 1),  # on either side.
    ([1000, 1000, 1300], [1300] * 3, 0), ([900, 1000, 1100], [1300] * 3, 0), ([1000] * 3, [1300, 1000], 0),
])
def test_the_peak_live_heap_allows_for_the_variation_among_runs(desk, old_kilobytes, new_kilobytes, status):
    for name, peaks in ("base.json", old_kilobytes), ("now.json", new_kilobytes):
        save_runs(desk, name, {}, auxiliary={PEAK: [peak * 1000 for peak in peaks]})
    check(desk, "-b", "base.json", "now.json", status=status)


def test_a_peak_that_cannot_be_measured_makes_a_pass_partial(desk):
    desk.mono = Path(desk.mono).with_name("mono-boehm")
    assert PEAK not in bench(desk, gated(desk))["auxiliary"]
    verdict = check(desk, "-b", "base.json", "-n", 1, "--", *gated(desk), status=0)
    assert "PASS (partial)" in verdict["text"] and "SGen" in verdict["rules"][PEAK]["skipped"]
    check(desk, "-l", f"{PEAK}<=1GB", "-n", 1, "--", *gated(desk), status=3)


def test_a_slower_loop_fails_with_no_option(desk):
    bench(desk, build_command(desk, iterations=10**7))
    verdict = check(desk, "-b", "base.json", "-n", 1, "--", *build_command(desk, iterations=6 * 10**8), status=1)
    assert with_result(verdict, "regression") == {CPU}


def save_times(desk, name, cpu_milliseconds, kernel_milliseconds):
    kernels = {f"reference.{kernel}_ns": time * MILLISECOND
               for kernel, time in zip(("arithmetic", "branch", "memory"), kernel_milliseconds)}
    save_runs(desk, name, {CPU: [time * MILLISECOND for time in cpu_milliseconds], "jit.methods": 1}, auxiliary={**kernels, PEAK: 1})


@pytest.mark.parametrize("cpu_milliseconds, kernel_milliseconds, result", [
    ([1900] * 3, [12, 12, 12], "pass"),
    ([2100] * 3, [12, 12, 12], "regression"),
    ([3000] * 3, [36, 36, 36], "pass"),  # a machine that is three times as slow
    ([1000] * 3, [4, 4, 4], "regression"),  # one that is three times as fast
    ([5000] * 3, [12, 12, 120], "not_gated"),  # The kernels disagree,
    ([20000] * 3, [12, 12, 120], "regression"),  # but not by this much.
    ([1000, 3000, 3000], [12, 12, 12], "not_gated"),
    ([3000] * 3, [0, 12, 12], "not_gated"),
])
def test_cpu_time_is_scaled_by_the_reference_workload(desk, cpu_milliseconds, kernel_milliseconds, result):
    save_times(desk, "base.json", [1000] * 3, [12, 12, 12])
    save_times(desk, "now.json", cpu_milliseconds, kernel_milliseconds)
    verdict = check(desk, "-b", "base.json", "now.json", status=int(result == "regression"))
    assert verdict["rules"][CPU]["result"] == result
    assert ("PASS (partial)" in verdict["text"]) == (result == "not_gated")


@pytest.mark.parametrize("variable, value, setting", [
    ("LANG", "de_DE.UTF-8", "locale (C, now de_DE.UTF-8)"),
    ("TZ", "America/New_York", "time_zone (UTC, now America/New_York)"),
    ("MONO_GC_PARAMS", "nursery-size=8m", "MONO_GC_PARAMS (none, now nursery-size=8m)"),
    ("MONO_ENV_OPTIONS", "-O=-inline", "MONO_ENV_OPTIONS (none, now -O=-inline)"),
])
def test_a_changed_setting_is_named_and_is_no_regression(lab, variable, value, setting):
    environment, command = {"LC_ALL": None, "LANG": "C", "TZ": "UTC"}, gated(lab)[2:]
    assert lab.perfc("bench", "-o", "base.json", "-n", 1, "--", *command, env=environment).returncode == 0
    verdict = check(lab, "-b", "base.json", "-n", 1, "--", *command, "throw=50", env={**environment, variable: value}, status=3)
    assert setting in verdict["mismatch"] and setting in verdict["rules"]["exceptions.thrown"]["note"] and setting in verdict["text"]


def test_a_baseline_records_its_processors_and_no_path_or_other_variable(desk):
    environment = {"MONO_PATH": "/home/secret", "MONO_TOKEN": "secret", "TZ": ":/home/secret",
                   "MONO_ENV_OPTIONS": "--config secret --server"}
    command = ["taskset", "-c", min(os.sched_getaffinity(0)), *gated(desk)]
    assert desk.perfc("bench", "-o", "base.json", "-n", 1, "--", *command, env=environment).returncode == 0
    settings = desk.load("base.json")["settings"]
    assert "secret" not in str(settings)
    assert (settings["processors"], settings["MONO_PATH"], settings["MONO_ENV_OPTIONS"]) == ("1", "(a path)", "--server")


@pytest.mark.parametrize("assemblies, status", [({"App": 1}, 3), ({}, 1)])
def test_a_missing_aot_image_is_a_mismatch_only_if_its_assembly_is_loaded(desk, assemblies, status):
    save_runs(desk, "base.json", {"jit.methods": 100}, settings={"aot.App": "loaded"}, breakdowns={"loader.assemblies": {"App": 1}})
    save_runs(desk, "now.json", {"jit.methods": 900}, settings={}, breakdowns={"loader.assemblies": assemblies})
    check(desk, "-b", "base.json", "now.json", status=status)


def test_an_aot_image_in_use_is_recorded(desk):
    (desk.folder / "App.exe").write_bytes(Path(program("Empty")).read_bytes())
    assert "aot.App" not in desk.profile("App.exe").report["settings"]
    assert desk.run(desk.mono, "--aot", "App.exe").returncode == 0
    assert desk.profile("App.exe").report["settings"]["aot.App"] == "loaded"


def test_a_baseline_of_the_first_release_still_gates(desk):
    """The fixture is from Gated.exe. It takes this runtime's version, and its JIT figures depend on the AOT images."""
    (desk.folder / "old.json").write_bytes((SOURCE / "tests/features/baseline-0.1.0.json").read_bytes())
    check(desk, "-b", "old.json", "old.json", status=0)
    desk.save("base.json", {**desk.load("old.json"), "runtime": bench(desk, gated(desk))["runtime"]})
    options = ["-b", "base.json", "-n", 1, "-l", "jit.methods<=off", "-l", "jit.native_bytes<=off", "--"]
    verdict = check(desk, *options, *gated(desk), status=0)
    assert "PASS (partial)" in verdict["text"] and f"not judged: {PEAK}, {CPU}" in verdict["text"] and verdict["mismatch"] is None
    rule = check(desk, *options, *gated(desk, "throw=50"), status=1)["rules"]["exceptions.thrown"]
    assert (rule["change"], rule["causes"][0]["name"]) == (50, "System.FormatException")
