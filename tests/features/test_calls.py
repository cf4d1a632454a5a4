"""Exact calls, against the counts that tests/programs/Calls.cs is written to make, and against log:calls."""

import collections
import re
import shutil

import pytest
from lab import complaints, facts, program
from stacks import ISOLATE, names

MANAGED_COUNTS = {
    "Calls.Main(string[])": 1, "Calls.RunManaged()": 1, "Shop.Cart..ctor()": 1, "Shop.Cart.Total(int)": 1,
    "Shop.Cart.Contains(int)": 1000, "Shop.Cart.Contains(string)": 1, "Shop.Cartridge.Load()": 1,
    "Calls.Fibonacci(int)": 1973, "Calls.Even(int)": 500, "Calls.Odd(int)": 500,
    "Calls.Catch()": 10, "Calls.Throw(int)": 40, "Calls.CleanUp()": 30, "Calls.AfterCatch()": 10,
}


def trace_calls(lab, scenario, *options, mono_options=(), executable=None):
    result = lab.perfc("run", "-o", "report.json", *(options or ["--calls"]), "--", lab.mono, *mono_options,
                       executable or program("Calls"), scenario)
    assert result.returncode == 0, result.stdout + result.stderr
    result.report = lab.load("report.json")
    result.metrics = result.report["metrics"]
    result.rows = {row["method"]: row for row in result.report["calls"]["methods"]}
    result.counts = {method: row["count"] for method, row in result.rows.items()}
    return result


def count_callers(report, method):
    callers = collections.Counter()
    for stack in report["calls"]["stacks"]:
        leaf, caller, *_ = *names(report, stack), None
        if leaf == method:
            callers[caller] += stack["count"]
    return callers


def assert_totals_agree(result):
    leaves = collections.Counter()
    for stack in result.report["calls"]["stacks"]:
        leaves[names(result.report, stack)[0]] += stack["count"]
    assert leaves == result.counts
    assert result.metrics["calls.count"] == result.report["calls"]["count"] == sum(leaves.values())


@pytest.mark.parametrize("option", ["--calls", "--call-times"])
def test_counts_are_exact_through_recursion_generics_and_exceptions(lab, option):
    result = trace_calls(lab, "managed", option)
    assert {method: count for method, count in result.counts.items() if "Box" not in method} == MANAGED_COUNTS
    assert sum(count for method, count in result.counts.items() if ".Echo(" in method) == 30
    assert_totals_agree(result)
    assert count_callers(result.report, "Calls.Fibonacci(int)") == {"Calls.RunManaged()": 1, "Calls.Fibonacci(int)": 1972}
    assert count_callers(result.report, "Calls.Odd(int)") == {"Calls.Even(int)": 500}
    assert count_callers(result.report, "Calls.AfterCatch()") == {"Calls.Catch()": 10}
    assert {"method": "Calls.Catch()", "type": "System.FormatException", "count": 10} in result.report["exceptions"]["catches"]
    assert (result.rows["Calls.Catch()"]["total_ns"] is None) == (option == "--calls")
    assert "not inlined" in result.stderr and not complaints(result.stderr.replace("perfc: Calls", ""))


def test_counts_equal_those_of_the_log_profiler(desk):
    if not shutil.which("mprof-report") or desk.run(*ISOLATE, "true").returncode != 0:
        pytest.skip("needs mprof-report and a network namespace")
    logged = desk.run(*ISOLATE, desk.mono, "-O=-aot", "--profile=log:nodefaults,calls,calldepth=2000,output=log.mlpd",
                      program("Calls"), "managed")
    assert logged.returncode == 0, logged.stderr
    listing = desk.run("mprof-report", "--reports=call", "--verbose", "log.mlpd").stdout
    expected = collections.Counter()
    for count, type_name, method in re.findall(r"(?m)^ *-?\d+ +-?\d+ +(\d+) ((?:Calls|Shop\.)[^:\n]*):([.\w]+)", listing):
        expected[re.match(r"[.\w]+", type_name)[0], method] += int(count)
    actual = collections.Counter()
    for name, count in trace_calls(desk, "managed").counts.items():
        actual[re.match(r"([.\w]+?)(?:[`<].*?)?\.(\.?\w+)\(", name).groups()] += count
    assert len(expected) > 10 and actual == expected


def test_no_call_is_lost_between_threads(lab):
    result = trace_calls(lab, "threads")
    assert count_callers(result.report, "Shop.Cart.Contains(int)") == {"Shop.Cart.Total(int)": 1_000_000}
    assert_totals_agree(result)


def test_a_tail_call_replaces_its_caller(lab):
    result = trace_calls(lab, "tail")
    assert result.counts["Tails.First(int)"] == 1
    assert count_callers(result.report, "Tails.Second(int)") == {"Calls.RunTailCalls()": 100}
    assert count_callers(result.report, "Calls.AfterCatch()") == {"Calls.RunTailCalls()": 1}


def test_native_transitions_are_counted_by_method(lab):
    result = trace_calls(lab, "interop")
    comparison_count = facts(result.stdout)["comparisons"]
    assert (result.rows["Calls.getpid()"]["kind"], result.counts["Calls.getpid()"]) == ("native", 500)
    assert [row["count"] for row in result.rows.values() if row["kind"] == "callback"] == [comparison_count]
    assert (result.metrics["interop.native_calls"], result.metrics["interop.callbacks"]) == (501, comparison_count)
    block = result.report["block"]
    assert (block["interop_num_stubs"], block["interop_num_marshals"]) == (3, 501 + comparison_count)


def test_remote_calls_are_counted_across_domain_unloads(lab):
    result = trace_calls(lab, "remoting")
    assert result.counts["Remote.Add(int)"] == result.metrics["remoting.cross_domain_calls"] == 30
    assert result.metrics["remoting.calls"] == result.report["block"]["remoting_calls"] == 37


def test_calls_through_a_com_wrapper_are_counted(lab):
    result = trace_calls(lab, "com")
    assert result.counts["Counter.Next()"] == result.metrics["interop.com_calls"] == 12


def test_times_count_recursion_once_and_include_calls_in_progress(lab):
    result = trace_calls(lab, "timed", "--call-times")
    nest, sleep, main = (result.rows[f"Calls.{name}"] for name in ("Nest(int)", "Sleep(int)", "Main(string[])"))
    assert 59e6 <= sleep["slowest_ns"] <= nest["total_ns"] <= 1.01 * facts(result.stdout)["nest_ns"]
    assert nest["slowest_ns"] == nest["total_ns"]
    assert sleep["self_ns"] == sleep["total_ns"] >= sleep["slowest_ns"] + 9e6
    assert main["total_ns"] == pytest.approx(sum(row["self_ns"] for row in result.rows.values()), rel=0.001)


def test_counts_stay_exact_when_contexts_exceed_the_memory_limit(desk):
    result = trace_calls(desk, "contexts")
    assert sum(result.counts[f"Calls.{name}(int)"] for name in ("Left", "Middle", "Right")) == 2**20 - 1
    assert count_callers(result.report, "Shop.Cart.Contains(int)") == {"Shop.Cart.Total(int)": 1000}
    assert result.report["calls"]["dropped_count"] > 0
    assert_totals_agree(result)


@pytest.mark.parametrize(("call_filter", "expected"), [
    ("Shop.Cart", {"Shop.Cart..ctor()", "Shop.Cart.Total(int)", "Shop.Cart.Contains(int)", "Shop.Cart.Contains(string)"}),
    ("Shop.Cart.Total, Calls.Odd", {"Shop.Cart.Total(int)", "Calls.Odd(int)"}),
    ("Shop,-Shop.Cart,-Shop.Box", {"Shop.Cartridge.Load()"}),
    ("calls.exe,-Shop", {method for method in MANAGED_COUNTS if method.startswith("Calls.")}),
])
def test_filter_selects_methods(desk, call_filter, expected):
    assert trace_calls(desk, "managed", f"--calls={call_filter}").counts == {method: MANAGED_COUNTS[method] for method in expected}


def test_filter_needs_no_type_parameters(desk):
    assert list(trace_calls(desk, "managed", "--calls=Shop.Box.Echo").counts.values()) == [30]


def test_all_traces_the_framework_too(lab):
    result = trace_calls(lab, "managed", "--calls=all")
    assert MANAGED_COUNTS.items() <= result.counts.items()
    assert count_callers(result.report, "System.Int32.Parse(string)")["Calls.Throw(int)"] == 10


def test_an_invalid_or_unused_filter_is_reported(desk):
    assert "calls=Cart selected no method" in trace_calls(desk, "managed", "--calls=Cart").stderr
    for option in ("--calls=", "--calls=A,,B", "--calls=A B", "--calls=Shop.Cart.Total(int)"):
        result = desk.perfc("run", option, "--", "true")
        assert result.returncode == 2 and option in result.stderr


def test_aot_code_is_compiled_again_or_reported(desk):
    executable = shutil.copy(program("Calls"), desk.folder)
    assert desk.run(desk.mono, "--aot", executable).returncode == 0
    assert MANAGED_COUNTS.items() <= trace_calls(desk, "managed", executable=executable).counts.items()
    result = desk.run_module("calls,summary,out=module.json", executable, "managed")
    assert "NOT COUNTED: the AOT code of Calls" in result.stderr
    assert desk.load("module.json")["metrics"]["calls.uninstrumented_methods"] > 0


def test_the_interpreter_is_exact_without_inlining_and_reported_with_it(desk):
    assert "--interp=-inline" in trace_calls(desk, "managed", mono_options=["--interpreter"]).stderr
    result = trace_calls(desk, "managed", mono_options=["--interp=-inline"])
    assert MANAGED_COUNTS.items() <= result.counts.items() and "NOT COUNTED" not in result.stderr


def test_inlining_is_counted_in_any_run(lab):
    result = lab.profile("--stats", program("Calls"), "managed")
    assert result.metrics["jit.inlined_methods"] == int(re.search(r"Inlined methods *: (\d+)", result.stdout)[1]) > 0
    assert result.metrics["calls.count"] is None
