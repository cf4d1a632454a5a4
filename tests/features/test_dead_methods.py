"""Dead dynamic methods are freed. Where perfc cannot free them, the program is safe and the summary says so."""

import shutil
from pathlib import Path

import pytest
from hosts import call, host, mono_flags
from lab import CC, IS_STRESS, MODULE_FOLDER, SOURCE, complaints, facts, program

METHOD_COUNT = 1_000_000 if IS_STRESS else 15_000  # A leak is at least 275 bytes for each.
TIMEOUT_SECONDS = 1800 if IS_STRESS else 120
KINDS = ["dynamic", "expression", "callback"]
LOAD_MODULE = "load=perfc:out=report.json,summary"
PLUGIN_OUTPUT = "120\n" * 10
POISON_FREED_MEMORY = {"MALLOC_PERTURB_": 165}  # Without it, a stale cache entry crashes Mono only in some runs.


def assert_rss_near_bare_mono(lab, kind, options):
    arguments = program("DroppedMethods"), kind, METHOD_COUNT
    bare = lab.run(lab.mono, *arguments, timeout=TIMEOUT_SECONDS, check=True)
    # A report that is written during the run leaves its own memory in malloc's arena.
    result = lab.run_module(f"out=report.json,interval=86400,{options}", *arguments, timeout=TIMEOUT_SECONDS)
    assert result.returncode == 0, result.stdout + result.stderr
    store_bytes = 3e6 if options in ("cpu", "alloc") else 0  # The pages of the stack store and the event queue, both bounded.
    assert facts(result.stdout)["rss_bytes"] - facts(bare.stdout)["rss_bytes"] < 3e6 + store_bytes
    metrics = lab.load("report.json")["metrics"]
    assert metrics["dynamic_methods.retained_bytes"] == 0
    assert metrics["dynamic_methods.created"] == (0 if kind == "callback" else METHOD_COUNT)


def run_beside_idle_profiler(lab, *arguments, load_perfc=True):
    call(*CC, "-shared", "-fPIC", "-o", lab.folder / "libmono-profiler-idle.so", SOURCE / "tests/hosts/idle-profiler.c",
         *[flag for flag in mono_flags(lab.mono) if str(flag).startswith("-I")])
    perfc_flags = ["--profile=perfc:out=report.json,summary"] if load_perfc else []
    env = {"LD_LIBRARY_PATH": f"{lab.folder}:{MODULE_FOLDER}", **POISON_FREED_MEMORY}
    return lab.run(lab.mono, "--profile=idle", *perfc_flags, *arguments, env=env)


def run_plugins_in_host(lab, shape, flags, *steps):
    shutil.copy(program("ExpressionPlugin"), lab.folder)
    command = host(lab.mono, shape, "-rdynamic", *flags)
    result = lab.run(*command, program("Faulty"), *steps, env={"LD_LIBRARY_PATH": MODULE_FOLDER, **POISON_FREED_MEMORY})
    assert result.returncode == 0 and result.stdout.startswith(PLUGIN_OUTPUT), result.stdout + result.stderr
    return result


@pytest.mark.parametrize("options", ["quiet", "cpu", "alloc"])
@pytest.mark.parametrize("kind", KINDS)
def test_dropped_methods_do_not_grow_rss(lab, kind, options):
    assert_rss_near_bare_mono(lab, kind, options)


@pytest.mark.parametrize("kind", KINDS)
def test_dropped_methods_do_not_grow_rss_under_boehm(desk, kind):
    desk.mono = Path(desk.mono).with_name("mono-boehm")
    assert_rss_near_bare_mono(desk, kind, "quiet")


def test_counts_are_exact_while_threads_reuse_addresses(lab):
    result = lab.profile(program("DroppedMethods"), "dynamic", "4000", "4", env=POISON_FREED_MEMORY)
    (site,) = result.report["dynamic_methods"]["sites"]
    assert site["created"] == result.metrics["dynamic_methods.created"] == 16000
    assert site["survived"] <= site["live"] == result.metrics["dynamic_methods.live"] < 20
    assert result.metrics["dynamic_methods.retained_bytes"] == 0
    assert {row["assembly"]: row["methods"] for row in result.report["jit"]["assemblies"]}["(dynamic methods)"] == 16000


@pytest.mark.skipif(not IS_STRESS, reason="slow; set PERFC_STRESS")
@pytest.mark.parametrize("kind", KINDS)
def test_memcheck_finds_no_access_to_a_freed_method(lab, kind):
    """Mono scans stacks conservatively, so uninitialized values are not errors."""
    result = lab.run("valgrind", "--smc-check=all-non-file", "--undef-value-errors=no", "--error-exitcode=99", lab.mono,
                     "--profile=perfc:out=report.json", program("DroppedMethods"), kind, 1500,
                     env={"LD_LIBRARY_PATH": MODULE_FOLDER}, timeout=TIMEOUT_SECONDS)
    assert result.returncode == 0, result.stderr
    assert lab.load("report.json")["metrics"]["dynamic_methods.retained_bytes"] == 0


@pytest.mark.parametrize("shape", ["plain", "static"])
def test_methods_are_freed_in_a_host(lab, shape):
    run_plugins_in_host(lab, shape, [], LOAD_MODULE, "init", "run=plugins")
    metrics = lab.load("report.json")["metrics"]
    assert (metrics["dynamic_methods.freed"], metrics["dynamic_methods.retained_bytes"]) == (200, 0)


@pytest.mark.parametrize("constant_count, local_count", [(0, 0), (20, 0), (0, 10)])
def test_retained_bytes_are_estimated_beside_another_profiler(lab, constant_count, local_count):
    count = 5000
    arguments = program("DeadMethods"), count, constant_count, local_count
    bare = facts(lab.run(lab.mono, *arguments).stdout)
    result = run_beside_idle_profiler(lab, *arguments)
    printed = facts(result.stdout)
    estimate = lab.load("report.json")["metrics"]["dynamic_methods.retained_bytes"]
    assert estimate / printed["made"] == pytest.approx((printed["growth"] - bare["growth"]) / count, rel=0.1)
    assert "only if no other profiler or debugger is loaded" in result.stderr


def test_the_summary_reports_retained_callback_wrappers(desk):
    assert "Mono keeps about" in run_beside_idle_profiler(desk, program("DroppedMethods"), "callback", 5000).stderr


def test_perfc_adds_nothing_to_what_mono_retains_for_another_profiler(desk):
    count = 30000
    arguments = program("DeadMethods"), count, 0, 0
    idle_growth = facts(run_beside_idle_profiler(desk, *arguments, load_perfc=False).stdout)["growth"]
    growth = facts(run_beside_idle_profiler(desk, *arguments).stdout)["growth"]
    assert idle_growth > 200 * count and (growth - idle_growth) / count < 8


def test_domain_unloads_are_safe_beside_another_profiler_in_a_sandbox(lab):
    shutil.copy(program("ExpressionPlugin"), lab.folder)
    result = run_beside_idle_profiler(lab, program("Faulty"), "plugins")
    assert (result.returncode, result.stdout, complaints(result.stderr)) == (7, PLUGIN_OUTPUT, [])


@pytest.mark.parametrize("define", ["-DNO_HANDLE_EVENTS", "-UNO_HANDLE_EVENTS"])
def test_metrics_are_unknown_on_a_build_that_fails_verification(lab, define):
    flags = [define, "-D_GNU_SOURCE", SOURCE / "tests/hosts/unknown-mono.c"]
    result = run_plugins_in_host(lab, "plain", flags, LOAD_MODULE, "init", "run=plugins")
    metrics = lab.load("report.json")["metrics"]
    assert {value for name, value in metrics.items() if name.startswith("dynamic_methods.")} == {None}
    assert "mono_free_method failed verification" in result.stderr and "GC handle events failed verification" in result.stderr


def test_domain_unloads_are_safe_in_a_fork_child_on_a_build_that_fails_verification(lab):
    flags = ["-DNO_HANDLE_EVENTS", "-D_GNU_SOURCE", SOURCE / "tests/hosts/unknown-mono.c"]
    result = run_plugins_in_host(lab, "plain", flags, LOAD_MODULE, "fork", "init", "run=plugins", "exit", "parent")
    assert facts(result.stdout)["child_status"] == 0
