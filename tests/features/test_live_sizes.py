"""The metrics of what is live, by which growth and the gate judge."""

import pytest
from lab import program


def test_freed_code_assemblies_and_objects_are_not_live(lab):
    kept, freed = (lab.profile(program("LiveSizes"), mode).metrics for mode in ("kept", "freed"))
    assert kept["jit.live_native_bytes"] == kept["jit.native_bytes"]
    assert freed["jit.native_bytes"] > 0.9 * kept["jit.native_bytes"] > 3 * freed["jit.live_native_bytes"] > 0
    assert kept["loader.live_dynamic_assemblies"] - freed["loader.live_dynamic_assemblies"] == 10
    assert kept["gc.heap.live_bytes"] - freed["gc.heap.live_bytes"] == pytest.approx(21e6, abs=2e6)
    assert freed["gc.heap.retained_bytes"] - freed["gc.heap.live_bytes"] == pytest.approx(10e6, abs=1e6)


@pytest.mark.parametrize("mode", ["root", "domain", "threads"])
def test_the_peak_live_heap_is_found_though_it_is_gone_at_exit(lab, mode):
    result = lab.run_module("peak-heap,out=report.json", program("Retainer"), mode, 10000, 0)
    assert result.returncode == 0, result.stderr
    assert 10e6 / 1.05 <= lab.load("report.json")["metrics"]["gc.heap.peak_live_bytes"] <= 10.5e6


def test_without_the_option_no_collection_is_forced(lab):
    metrics = lab.profile(program("Retainer"), "root", 10000, 0).metrics
    assert metrics["gc.heap.peak_live_bytes"] is None and metrics["gc.induced.count"] == 0
