"""Whatever goes wrong inside it, the program ends as it does without perfc, and the record is true."""

import shutil

import pytest
from lab import complaints, program
from soundness import assert_holds_rounds, assert_sound

SUSPEND_MODES = ["preemptive", "coop", "hybrid"]
SMALL_HEAP = {"MONO_GC_PARAMS": "max-heap-size=32m"}


@pytest.fixture(params=["interval=0.01", "interval=0.01,cpu,alloc"], ids=["counters", "profiles"])
def options(request):
    return request.param


def run_both(lab, options, *arguments, env=None):
    """Runs Faulty with and without the module. The result has the report too."""
    bare = lab.run(lab.mono, program("Faulty"), *arguments, env=env)
    result = lab.run_module(f"out=r.json,{options}", program("Faulty"), *arguments, env=env)
    assert (result.returncode, result.stdout) == (bare.returncode, bare.stdout), result.stderr
    result.report = lab.load("r.json")
    assert_sound(result.report)
    return result


@pytest.mark.parametrize("suspend", SUSPEND_MODES)
@pytest.mark.parametrize("mode, rounds", [("work", 20), ("fork", 40), ("overflow-caught", 20)])
def test_counts_are_exact_in_each_suspend_mode(lab, options, suspend, mode, rounds):
    result = run_both(lab, options, mode, env={"MONO_THREADS_SUSPEND": suspend})
    assert (result.returncode, result.stderr) == (7, "")
    assert_holds_rounds(result.report, rounds, rounds)


def test_a_stack_overflow_that_nothing_catches(lab, options):
    report = run_both(lab, options, "overflow").report
    assert report["process"]["state"] == "died"
    assert {"type": "System.StackOverflowException", "count": 1} in report["exceptions"]["types"]


@pytest.mark.parametrize("suspend", SUSPEND_MODES)
@pytest.mark.parametrize("mode", ["background-return", "background-exit"])
def test_exit_in_the_middle_of_a_background_collection(lab, options, suspend, mode):
    report = run_both(lab, options, mode, env={"MONO_THREADS_SUSPEND": suspend, "MONO_GC_PARAMS": "major=marksweep-conc"}).report
    assert report["process"]["state"] == "exited"
    unfinished = report["gc"]["open_background"]
    assert unfinished["end_ns"] is None and unfinished["index"] not in [each["index"] for each in report["gc"]["recent"]]


def test_an_object_too_large_for_the_heap(lab, options):
    result = run_both(lab, options, "large-objects", env=SMALL_HEAP)
    assert result.stdout.endswith("out of memory\n")
    assert {"type": "System.OutOfMemoryException", "count": 1} in result.report["exceptions"]["types"]


def test_a_heap_that_fills(lab):
    """Mono crashes, and the text of its crash report differs from run to run."""
    bare = lab.run(lab.mono, program("Faulty"), "heap", env=SMALL_HEAP)
    process = lab.start_module("quiet", program("Faulty"), "heap", env=SMALL_HEAP)
    process.communicate(timeout=120)
    assert process.returncode == bare.returncode
    report = lab.report(process.pid)
    assert report["process"]["state"] == "died" and report["metrics"]["gc.heap.committed_bytes"] > 16e6
    assert_sound(report)
    assert_holds_rounds(report, 20, 20)


@pytest.mark.parametrize("spare_mib", [0, 12])
def test_a_spell_without_memory(lab, options, spare_mib):
    result = run_both(lab, options, "no-memory", spare_mib)
    assert (result.returncode, result.stderr) == (7, "")
    assert_holds_rounds(result.report, 20, 20)


def test_exit_without_memory(lab):
    result = lab.run_module("summary", program("Faulty"), "no-memory-exit")
    assert (result.returncode, result.stdout) == (7, "sum=190\n")
    assert complaints(result.stderr) == ["perfc: there is no memory left for a last report"]


def test_a_process_that_outlives_its_runtime_with_little_memory(lab, options):
    result = lab.run_module(f"quiet,{options}", program("Faulty"), "tight-return")
    assert (result.returncode, result.stdout) == (7, "sum=190\n")


def test_expression_trees_in_domains_that_are_unloaded(lab):
    """Unless each is freed, Mono keeps a cache entry for it, and crashes on that once its types are gone."""
    shutil.copy(program("ExpressionPlugin"), lab.folder)
    result = lab.run_module("quiet", program("Faulty"), "plugins")
    assert (result.returncode, result.stdout) == (7, "120\n" * 10)
