"""Collections, against Mono's own GC log."""

import re
import time
from pathlib import Path

import pytest
from lab import program

GC_LOG = {"MONO_LOG_LEVEL": "debug", "MONO_LOG_MASK": "gc"}
SETTINGS = ["", "major=marksweep", "major=marksweep-conc-par", "minor=split", "mode=pause:5", "soft-heap-limit=20m"]
KINDS = {"MINOR": "ephemeral", "MAJOR": "full_blocking", "MAJOR_CONCURRENT_FINISH": "background"}


def logged_collections(stdout):
    """(kind, reason, stw in ms or None) for each collection before Main's last line."""
    lines = re.findall(r"GC_(MINOR|MAJOR|MAJOR_CONCURRENT_FINISH)(?:_OVERFLOW)?: \((.*?)\) time \S+ (?:stw ([\d.]+)ms)?",
                       stdout.partition("major=")[0])
    return [(KINDS[name], reason, float(stw) if stw else None) for name, reason, stw in lines]


def logged_pause_ms(collections):
    """The log prints the stop twice when a forced collection has to finish a background one first."""
    return sum(stw for (kind, _, stw), following in zip(collections, [*collections[1:], None])
               if stw and not (kind == "background" and following and following[::2] == ("full_blocking", stw)))


def check_against_the_log(lab, setting):
    """Returns perfc's total of pauses over the log's."""
    result = lab.profile(program("Churn"), env={**GC_LOG, "MONO_GC_PARAMS": setting})
    logged = logged_collections(result.stdout)
    for kind in KINDS.values():
        assert result.metrics[f"gc.{kind}.count"] == sum(entry[0] == kind for entry in logged), kind
    assert result.metrics["gc.major.count"] == result.facts["major"]
    assert result.metrics["gc.induced.count"] == 5
    assert (result.metrics["gc.background.count"] == 0) == (setting == "major=marksweep") or "soft" in setting
    parts = [result.metrics[f"gc.{kind}.pause_ns"] for kind in (*KINDS.values(), "other")]
    assert sum(parts) == result.metrics["gc.pause.total_ns"]
    # The log is the user's here, so what only it can tell is unknown.
    assert result.metrics["gc.promoted_bytes"] is None and result.metrics["gc.heap.used_bytes"] is None
    return result.metrics["gc.pause.total_ns"] / 1e6 / logged_pause_ms(logged)


@pytest.mark.parametrize("setting", SETTINGS)
def test_counts_and_pauses_agree_with_the_gc_log(lab, setting):
    assert check_against_the_log(lab, setting) == pytest.approx(1, rel=0.02)


def test_records_have_reasons_times_and_sizes(lab):
    began, began_unix = time.monotonic_ns(), time.time_ns()
    result = lab.profile(program("Churn"))
    gc, metrics = result.report["gc"], result.metrics
    assert sorted(record["index"] for record in gc["recent"]) == list(range(1, len(gc["recent"]) + 1))
    for record in gc["recent"]:
        assert began < record["start_ns"] < record["end_ns"] < time.monotonic_ns()
        assert began_unix < record["start_unix_ns"] < time.time_ns()
        assert record["reason"] and record["suspend_ns"] <= sum(record["pauses_ns"])
        assert len(record["pauses_ns"]) == (2 if record["kind"] == "background" else 1)
        assert (record["promoted_bytes"] is not None) == (record["kind"] == "ephemeral")
        assert 0 < record["heap_used_bytes"] and 0 < record["heap_committed_bytes"]
    for kind in KINDS.values():
        assert gc["last"][kind] == [record for record in gc["recent"] if record["kind"] == kind][-1]
    assert gc["last"]["any"] == gc["recent"][-1]
    assert gc["last"]["background"]["concurrent_ns"] > 0
    assert sum(sum(record["pauses_ns"]) for record in gc["recent"]) == metrics["gc.pause.total_ns"]
    assert sum(record["promoted_bytes"] or 0 for record in gc["recent"]) == metrics["gc.promoted_bytes"]
    assert sum(row["count"] for row in gc["reasons"]) == len(gc["recent"])
    assert gc["worst_pauses"][0]["duration_ns"] == metrics["gc.pause.max_ns"]
    kept = 60000 * (232 + 8)  # small arrays, the array that holds them, and about 12 large ones
    assert kept < gc["last"]["full_blocking"]["heap_used_bytes"] < kept * 1.3


@pytest.mark.parametrize("flags", [[], ["--interpreter"]])
def test_forced_collections_name_the_method_that_asked(lab, flags):
    sites = lab.profile(*flags, program("Churn")).report["gc"]["induced_sites"]
    assert {row["site"]: row["count"] for row in sites} == {"Churn.Tidy()": 3, "Churn.Measure()": 2}


def test_every_boehm_collection_is_full_blocking(lab):
    lab.mono = Path(lab.mono).with_name("mono-boehm")
    if not lab.mono.exists():
        pytest.skip("this runtime has no Boehm build")
    result = lab.profile(program("Churn"), env=GC_LOG)
    metrics = result.metrics
    assert result.report["process"]["gc"] == "boehm"
    # Boehm also counts a pass over its empty heap, which it makes before Mono can listen to it.
    assert metrics["gc.full_blocking.count"] == result.facts["major"] - 1 > 10
    assert metrics["gc.ephemeral.count"] == metrics["gc.background.count"] == 0
    assert metrics["gc.induced.count"] == result.report["block"]["gc_induced"] == 5
    assert 0 < metrics["gc.pause.total_ns"] < metrics["process.wall_ns"]
    assert metrics["gc.allocated_bytes"] > 1200000 * 232 and metrics["gc.promoted_bytes"] is None


def test_allocated_bytes_match_the_programs_own_count(lab):
    result = lab.profile(program("Allocator"))
    assert len(result.facts) == 5 and sum(result.facts.values()) > 2**32
    assert result.metrics["gc.allocated_bytes"] == pytest.approx(sum(result.facts.values()), rel=1e-4)
    by_thread = {row["name"]: row["allocated_bytes"] for row in result.report["threads"]["list"]}
    for name, count in result.facts.items():
        assert by_thread[name] == pytest.approx(count, rel=1e-4)
    assert result.report["block"]["gc_allocated"] % 2**32 == result.metrics["gc.allocated_bytes"] % 2**32


def test_a_shared_pause_is_named_after_its_forced_collection(lab):
    gc = lab.profile(program("Figures"), "CollectDuringBackgroundCollection").report["gc"]
    records = {record["index"]: record for record in gc["recent"]}
    pairs = [(records[pause["index"]], records[pause["shared_with_index"]])
             for pause in gc["worst_pauses"] if pause["shared_with_index"]]
    assert not any(other["induced"] for _, other in pairs)
    assert sum(named["induced"] and other["kind"] == "background" for named, other in pairs) > 0


def test_boehm_finds_native_forced_collections_without_the_shared_area(desk):
    desk.mono = Path(desk.mono).with_name("mono-boehm")
    expected_count = desk.profile(program("Figures"), "UnloadDomains").report["block"]["gc_induced"]
    result = desk.profile(program("Figures"), "UnloadDomains", env={"MONO_DISABLE_SHARED_AREA": "1"})
    assert 3 <= result.metrics["gc.induced.count"] == expected_count < result.metrics["gc.full_blocking.count"]
