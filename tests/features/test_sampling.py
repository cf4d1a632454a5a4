"""CPU and allocation samples on programs whose timing or size defeats a naive sampler."""

import os

import pytest
from lab import CC, IS_STRESS, SOURCE, complaints, facts, program
from stacks import by_type, cpu_under, names

PARTS = [f"Sampled.Part{part}(long)" for part in range(4)]
SITE_BYTES = 19200  # for each round
ALLOCATION_ROUNDS = 120_000  # 9 GB, at which 5% of a site is about four standard errors


def sample(lab, options, *arguments, **launch_options):
    result = lab.run_module(f"{options},out=report.json", program("Sampled"), *arguments, **launch_options)
    assert (result.returncode, complaints(result.stderr)) == (0, []), result.stdout + result.stderr
    return lab.load("report.json"), facts(result.stdout)


def pin_to_one_core():
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def assert_shares_match(lab, methods, *arguments, **launch_options):
    report, clocks = sample(lab, *arguments, **launch_options)
    assert clocks.get("interruptions", 0) == 0
    sampled = [cpu_under(report, method) for method in methods]
    expected = [clocks[f"part{part}"] for part in range(len(methods))]
    assert [ns / sum(sampled) for ns in sampled] == pytest.approx([ns / sum(expected) for ns in expected], abs=0.05)
    assert sum(sampled) == pytest.approx(sum(expected), rel=0.2)


@pytest.mark.parametrize("hz", [50, 60, 125, 250])
def test_a_fixed_rate_loop_does_not_alias(lab, hz):
    assert_shares_match(lab, PARTS, "cpu=2000", "fixed-rate", hz, 2 * hz, 100000 // hz)


@pytest.mark.parametrize("prepare", [None, pin_to_one_core])
def test_short_bursts_are_sampled_evenly(desk, prepare):
    assert_shares_match(desk, PARTS, "cpu=2000", "fixed-rate", 1000, 4000, 75, preexec_fn=prepare)


def test_a_thread_that_others_preempt_is_not_sampled_at_its_system_calls(desk):
    for _ in range(2):
        desk.start_spinner(preexec_fn=pin_to_one_core)
    report, clocks = sample(desk, "cpu=1000", "clock-reads", preexec_fn=pin_to_one_core)
    assert cpu_under(report, "Sampled.Spin(long)") > 0.85 * clocks["part0"]


def test_short_threads_get_their_shares(desk):
    assert_shares_match(desk, PARTS, "cpu=2000", "short-threads", 2000)


def test_time_in_the_kernel_goes_to_its_managed_caller(lab):
    assert_shares_match(lab, [PARTS[0], "Sampled.CallKernel()"], "cpu=2000", "kernel")


def test_a_rate_of_1000_hz_is_reached(desk):
    report, clocks = sample(desk, "cpu=1000", "overloads")
    assert report["cpu"]["samples"] > 0.9 * (clocks["part0"] + clocks["part1"]) / 1e6


def test_overloads_are_separate_frames(lab):
    assert_shares_match(lab, ["Sampled.Render(int)", "Sampled.Render(string)"], "cpu", "overloads")


@pytest.mark.parametrize("suspend", ["hybrid", "preemptive"])
def test_no_poll_is_interrupted(lab, suspend):
    report, seen = sample(lab, "cpu=10000", "polls", 1500, env={"MONO_THREADS_SUSPEND": suspend})
    assert seen["interruptions"] == 0 and cpu_under(report, "Sampled.Spin(long)") > 0


@pytest.mark.parametrize("options, mode", [("alloc", "overflow"), ("alloc=sampled", "overflow"), ("cpu=10000", "overflow-computing")])
def test_a_caught_stack_overflow_stays_caught(lab, options, mode):
    result = lab.run_module(f"{options},quiet", program("Sampled"), mode)
    assert (result.returncode, result.stdout.split()[:1]) == (0, ["caught"]), result.stderr


def test_an_object_over_4_gib_has_its_whole_size(desk):
    report, _ = sample(desk, "alloc", "huge-array")
    assert by_type(report["allocations"]["types"])["System.Int64[]"]["bytes"] == pytest.approx(8 * 600_000_000, abs=1000)


def assert_allocations_match(report, round_count):
    allocations = report["allocations"]
    assert allocations["types_estimated"]
    sites = {"Tiny": "Tiny", "Padded": "Padded", "Medium": "System.Int32[]", "Large": "System.Int64[]"}
    expected = pytest.approx(round_count * SITE_BYTES - allocations["dropped_bytes"] / len(sites), rel=0.05)
    for site, type_name in sites.items():
        stacks = [stack for stack in allocations["stacks"] if names(report, stack)[0] == f"Sampled.Allocate{site}()"]
        assert sum(stack["bytes"] for stack in stacks if stack["type"] == type_name) == expected, site
        assert by_type(allocations["types"])[type_name]["bytes"] == pytest.approx(round_count * SITE_BYTES, rel=0.05), site


def test_sampled_allocations_match_a_periodic_program(lab):
    report, _ = sample(lab, "alloc=sampled", "allocate", ALLOCATION_ROUNDS)
    assert_allocations_match(report, ALLOCATION_ROUNDS)


def test_a_full_store_still_has_what_is_hot_now(lab):
    counts = (3_000_000, 100_000) if IS_STRESS else (100_000, 3000)
    report, _ = sample(lab, "cpu,alloc", "fill-store", *counts, timeout=1200)
    assert report["allocations"]["dropped_bytes"] > 0, "the store should have been compacted"
    hot = ["Sampled.Spin(long)", "Sampled.Spend(int,long)", PARTS[0], "(dynamic) Hot", "Sampled.FillStore(int,int)",
           "Sampled.Main(string[])"]
    assert sum(stack["ns"] for stack in report["cpu"]["stacks"] if names(report, stack) == hot) > 1e8
    in_program = report["cpu"]["ns"] - sum(cpu_under(report, label) for label in ("[not sampled]", "[GC workers]", "[perfc]"))
    assert cpu_under(report, "Sampled.Main(string[])") > 0.85 * in_program


def test_cpu_never_hangs_an_exit(lab):
    for _ in range(500 if IS_STRESS else 20):
        assert lab.run_module("cpu,quiet", program("Empty"), preexec_fn=pin_to_one_core, timeout=30).returncode == 0


def test_native_calls_keep_their_own_interruptions_and_whole_writes(lab):
    lab.run(*CC, "-shared", "-fPIC", "-o", "libnative-calls.so", SOURCE / "tests/hosts/native-calls.c", check=True)
    _, seen = sample(lab, "cpu=2000", "native-calls", env={"MONO_THREADS_SUSPEND": "hybrid"})
    assert seen["interrupted"] == 1 and seen["short_writes"] <= 1  # The first may begin as a signal is on its way.
