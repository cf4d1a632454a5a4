"""The option cpu, against the clocks of the program itself."""

import signal

import pytest
from lab import CC, MODULE_FOLDER, complaints, facts, program, wait_for
from stacks import ISOLATE, by_type, cpu_under, names


def spin(lab, mode, options="cpu=1000", env=None):
    result = lab.run_module(f"{options},out=report.json", program("Spinner"), mode, env=env)
    assert (result.returncode, complaints(result.stderr)) == (0, []), result.stdout + result.stderr
    return lab.load("report.json"), facts(result.stdout)


def within_three_points(report, ns):
    return pytest.approx(ns, abs=0.03 * report["metrics"]["process.cpu_ns"])


def test_shares_follow_the_programs_clocks(lab):
    report, spent = spin(lab, "shares")
    places = {"plain": "Spinner.Plain()", "thread": "Spinner.OnThread()", "library": "System.String.ToUpperInvariant()",
              "dynamic": "(dynamic) Emitted", "native": "Spinner.memchr(byte[],int,long)"}
    for key, method in places.items():
        assert cpu_under(report, method) == within_three_points(report, spent[key]), method
    assert report["metrics"]["jit.aot_methods"] > 0, "the library's frames should be AOT code"
    assert names(report, report["cpu"]["stacks"][0]) == [f"Spinner.{name}" for name in ("Burn()", "Plain()", "Spend(long,Action)", "Shares()",
                                                                                  "Main(string[])")]
    assert sum(report["cpu"]["split"].values()) == within_three_points(report, report["metrics"]["process.cpu_ns"])
    assert report["cpu"]["dropped_samples"] < 0.002 * report["cpu"]["samples"]
    assert cpu_under(report, "[native]") < spent["native"] / 4 < cpu_under(report, "[libc.so.6]")


@pytest.mark.parametrize("collector", ["", "major=marksweep-conc-par,minor=simple-par"])
def test_split_counts_the_collectors_threads(lab, collector):
    report, spent = spin(lab, "split", env={"MONO_GC_PARAMS": collector})
    split = report["cpu"]["split"]
    # The rest of the run adds a little to each, so the exact comparison is under the methods that were timed.
    # The program's clock for "gc" includes all other threads.
    assert sum(cpu_under(report, name) for name in ("System.GC.Collect()", "[GC workers]", "[perfc]")) == within_three_points(report, spent["gc"])
    assert cpu_under(report, "System.Reflection.Emit.DynamicMethod.CreateDelegate(Type)") == within_three_points(report, spent["jit"])
    assert cpu_under(report, "[GC workers]") > 0
    for part in "managed", "gc", "jit":
        assert split[f"{part}_ns"] == pytest.approx(spent[part] - (part == "gc") * cpu_under(report, "[perfc]"), rel=0.25), part


def test_threads_shorter_than_a_tick_are_not_lost(desk):
    report, spent = spin(desk, "short-threads")
    assert cpu_under(report, "Spinner.Brief()") == pytest.approx(spent["brief"], rel=0.2)


def test_sleeps_polls_and_socket_timeouts_are_undisturbed(lab):
    report, seen = spin(lab, "waits", "cpu=1000")
    assert seen["interrupted"] == 0 and seen["timed_out_after"] >= 290e6
    assert cpu_under(report, "Spinner.poll(intptr,long,int)") + cpu_under(report, "Spinner.nanosleep(Spinner/Time&,intptr)") < cpu_under(report, "Spinner.Plain()")


def test_a_signal_while_another_thread_is_interrupted_does_not_abort(lab):
    report, spent = spin(lab, "interrupts")
    assert cpu_under(report, "Spinner.Interrupts()") == pytest.approx(spent["spent"], rel=0.5)


def test_a_library_may_exit_in_its_constructor(lab):
    """It holds the dynamic loader's lock, which the naming of its samples must not wait for."""
    (lab.folder / "slow.c").write_text("#include <stdlib.h>\n#include <time.h>\n__attribute__ ((constructor)) static void\n"
                                       "start (void) { while (clock () < CLOCKS_PER_SEC / 2); exit (7); }\n")
    lab.run(*CC, "-shared", "-fPIC", "-o", "libslow.so", "slow.c", check=True)
    assert lab.run_module("cpu,out=report.json", program("Spinner"), "dlopen").returncode == 7
    assert cpu_under(lab.load("report.json"), "Spinner.dlopen(string,int)") > 3e8


def test_the_rate_sets_the_number_of_samples(desk):
    assert desk.perfc("run", "--cpu=20", "-o", "report.json", desk.mono, program("Spinner"), "shares").returncode == 0
    cpu = desk.load("report.json")["cpu"]
    assert cpu["hz"] == 20 and cpu["samples"] == pytest.approx(20 * sum(cpu["split"].values()) / 1e9, rel=0.5)


def test_a_deep_stack_keeps_its_leaf_and_says_that_it_was_cut(desk):
    report, _ = spin(desk, "deep")
    assert cpu_under(report, "Spinner.Descend(int)") > 0.5 * report["cpu"]["ns"]
    heaviest = names(report, report["cpu"]["stacks"][0])
    assert (heaviest[0], heaviest[-2:]) == ("Spinner.Burn()", ["Spinner.Descend(int)", "[deeper]"])


def test_profiles_are_read_live_and_survive_a_kill(lab):
    process = lab.start_module("cpu,alloc", program("Spinner"), "forever")
    wait_for(lambda: list(lab.segments.glob("*.seg")))
    seen = wait_for(lambda: (report := lab.report(process.pid))["cpu"] and cpu_under(report, "Spinner.Burn()") > 3e8 and report)
    wait_for(lambda: "System.Action" in by_type(lab.report(process.pid)["allocations"]["types"]))
    process.send_signal(signal.SIGKILL)
    process.wait()
    report = lab.report(process.pid)
    assert report["process"]["state"] == "died"
    assert cpu_under(report, "Spinner.Burn()") >= cpu_under(seen, "Spinner.Burn()")
    assert "System.Action" in by_type(report["allocations"]["types"])


def test_collections_exceptions_threads_and_unloads_at_once(lab):
    result = lab.run_module("cpu=1000,alloc,out=report.json", program("Storm"), "4")
    assert (result.returncode, complaints(result.stderr)) == (0, []), result.stdout + result.stderr
    report = lab.load("report.json")
    types = {row["type"]: row["count"] for row in report["allocations"]["types"]}
    assert types["Passing"] == 5000 * facts(result.stdout)["Unload"]
    assert types["System.FormatException"] == facts(result.stdout)["Throw"]
    assert cpu_under(report, "Storm.Collect()") > 0


def test_boehm_is_sampled_too(desk):
    desk.mono = "mono-boehm"
    report, spent = spin(desk, "shares", "cpu=1000,alloc")
    assert cpu_under(report, "Spinner.Plain()") == within_three_points(report, spent["plain"])


def test_it_samples_beside_another_sampling_profiler(desk):
    result = desk.run(*ISOLATE, desk.mono, "--profile=log:nodefaults,sample,output=log.mlpd", "--profile=perfc:cpu,out=report.json",
                      program("Spinner"), "deep", env={"LD_LIBRARY_PATH": MODULE_FOLDER})
    assert (result.returncode, complaints(result.stderr)) == (0, [])
    assert cpu_under(desk.load("report.json"), "Spinner.Burn()") > 1e8


def test_the_interpreter_gets_a_warning(desk):
    result = desk.run_module("cpu,quiet", "--interpreter", program("Spinner"), "deep")
    assert result.returncode == 0 and ["interpreted methods" in line for line in complaints(result.stderr)] == [True]


@pytest.mark.parametrize("rate", ["0", "-5", "fast", "10001", ""])
def test_a_wrong_rate_is_named(desk, rate):
    result = desk.run_module(f"cpu={rate},out=report.json", program("Empty"))
    assert result.returncode == 0 and f'"cpu={rate}" needs a number' in result.stderr
    result = desk.perfc("run", f"--cpu={rate}", "--", "touch", "ran")
    assert result.returncode == 2 and f"--cpu={rate} needs a number" in result.stderr and not (desk.folder / "ran").exists()


def test_with_no_segment_the_profile_is_still_in_the_file(desk):
    result = desk.run_module("cpu,out=report.json", program("Spinner"), "deep", env={"PERFC_DIR": "/dev/null/none"})
    assert result.returncode == 0 and cpu_under(desk.load("report.json"), "Spinner.Burn()") > 1e8


def test_the_defaults_have_no_profile_and_a_small_segment(desk):
    process = desk.start_module("", program("Hoard"))
    segment, = wait_for(lambda: list(desk.segments.glob("*.seg")))
    report = desk.report(process.pid)
    assert (report["cpu"], report["census"], report["allocations"]["dropped_bytes"]) == (None, None, None)
    assert segment.stat().st_blocks * 512 < 4 * 2 ** 20  # An exception adds the stack store, which is sparse.
