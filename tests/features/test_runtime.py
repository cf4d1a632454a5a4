"""The rest of the runtime, and the counter block."""

import re

import pytest
from lab import SOURCE, program


def test_events_match_what_the_program_did(lab):
    result = lab.profile(program("Sundry"))
    report, metrics = result.report, result.metrics
    types = {row["type"]: row["count"] for row in report["exceptions"]["types"]}
    assert types["Shop.Sundry+SoldOut"] == 700 and types["System.FormatException"] == 300
    assert metrics["exceptions.thrown"] == sum(types.values()) == report["block"]["exceptions_thrown"]
    assert metrics["locks.contentions"] >= 1 and 0.19e9 < metrics["locks.wait_ns"] < metrics["process.wall_ns"]
    # Each thread that ended leaves two objects with finalizers.
    assert 1000 <= metrics["gc.finalized_objects"] <= 1000 + 2 * metrics["threads.started"] + 20
    assert 2000 <= metrics["gc.handles"] < 2400
    assert metrics["threadpool.work_items"] == 50 and metrics["threadpool.threads_started"] >= 1
    assert (metrics["loader.domains"], metrics["loader.live_domains"], metrics["loader.unloaded_domains"]) == (3, 1, 2)
    assert metrics["loader.dynamic_assemblies"] == 3 and metrics["loader.live_assemblies"] == result.facts["assemblies"]
    assert metrics["gc.other.pause_ns"] > 0
    collections_per_unload = 3 if report["process"]["runtime"].startswith(("6.8.", "6.12.")) else 2
    assert {row["site"]: row["count"] for row in report["gc"]["induced_sites"]} == {
        "(domain unload)": 2 * collections_per_unload, "Shop.Sundry.Main()": 1}
    assert 0 < metrics["process.cpu_ns"] and 5e6 < metrics["process.rss_bytes"] <= metrics["process.rss_peak_bytes"]

    threads = report["threads"]["list"]
    assert metrics["threads.started"] > 303 > len(threads) and "(other)" in [row["name"] for row in threads]
    assert sum(row["allocated_bytes"] for row in threads) == metrics["gc.allocated_bytes"]
    assert sum(row["live"] for row in threads) == metrics["threads.live"]


def test_one_forced_collection_has_its_kind_and_reason(lab):
    assert lab.run_module("out=report.json", program("SingleEvent"), "collect").returncode == 0
    (collection,) = lab.load("report.json")["gc"]["recent"]
    assert (collection["kind"], collection["reason"]) == ("full_blocking", "user request")
    assert collection["heap_used_bytes"] > 0  # Only the GC log has this.


def test_threads_that_raise_events_at_once_lose_none(lab):
    threads, rounds = 20, 500
    report = lab.profile(program("Crowd"), str(threads), str(rounds)).report
    each = threads * rounds
    assert {row["type"]: row["count"] for row in report["exceptions"]["types"]}["System.FormatException"] == each
    sites = {row["site"]: row for row in report["dynamic_methods"]["sites"]}
    assert [sites["Crowd.Keep()"][key] for key in ("created", "live", "survived")] == [each] * 3
    # Stacks are scanned conservatively, so a few dropped methods may seem alive.
    assert sites["Crowd.Drop()"]["created"] == each and sites["Crowd.Drop()"]["live"] < 0.05 * each
    assert {row["assembly"]: row["methods"] for row in report["jit"]["assemblies"]}["(dynamic methods)"] == 2 * each
    # The history is sampled inside the process, from other words than the rows.
    for metric in "exceptions.thrown", "jit.methods", "jit.native_bytes", "dynamic_methods.live":
        assert report["history"][metric][-1] == pytest.approx(report["metrics"][metric], rel=0.001)


def test_names_from_the_program_stay_text(desk):
    report = desk.profile(program("Sundry")).report
    name = "waiter\x1b[2J\n<b>"
    report["threads"]["list"][0]["name"] = report["process"]["name"] = name
    desk.save("named.json", report)
    text = desk.perfc("report", "named.json").stdout
    assert text.count("waiter\\x1b[2J\\x0a<b>") >= 2 and "\x1b" not in text
    assert desk.report("named.json")["process"]["name"] == name


def test_performance_counter_reads_true_figures(lab):
    result = lab.profile(program("Counters"), "50")
    read = result.facts
    assert read["gen0"] == 4 * 2**20
    assert 20e6 <= read["gen2"] < 26e6 and 50e6 <= read["large"] < 54e6
    assert read["all_heaps"] == pytest.approx(read["gen2"] + read["large"], rel=0.02) and read["all_heaps"] < read["committed"]
    assert read["gen2_collections"] == read["gen1_collections"] == read["own_major"] and read["induced"] == 3
    assert read["allocated"] == pytest.approx(read["own_allocated"], rel=1e-3)
    assert read["assemblies"] == read["own_assemblies"] and read["threads"] == 7
    assert read["classes"] == pytest.approx(result.metrics["loader.classes"], rel=0.05)


def test_past_4_gib_counters_are_exact_and_32_bit_fields_saturate(desk):
    result = desk.profile(program("Counters"), "4400", env={"MONO_GC_PARAMS": "major=marksweep"})
    read, block = result.facts, result.report["block"]
    assert 4.4e9 < read["large"] < read["all_heaps"] < read["committed"] < 4.6e9
    assert read["allocated"] == pytest.approx(read["own_allocated"], rel=1e-3)
    assert block["gc_lossize"] == 2**31 - 1 and block["gc_total_bytes"] > 4.4e9 < result.metrics["gc.heap.los_bytes"]


def test_without_monos_block_its_fields_are_unknown(lab):
    result = lab.profile(program("Ending"), "return", status=3, env={"MONO_DISABLE_SHARED_AREA": "1"})
    assert result.metrics["gc.handles"] is None and result.report["block"]["gc_sync_blocks"] is None
    assert result.report["block"]["gc_induced"] == 3
    assert result.report["block"]["exceptions_thrown"] == result.metrics["exceptions.thrown"] >= 10


def test_the_docs_say_who_writes_each_field(desk):
    block = desk.profile(program("Empty")).report["block"]
    writers = {}
    for fields, writer in re.findall(r"^\| (`.*?`) \| (\w+)", (SOURCE / "docs/counter-block.md").read_text(), re.M):
        writers |= dict.fromkeys(re.findall(r"`(\w+)`", fields), writer)
    declared = re.findall(r"^PERFC_FIELD \((\w+), \d+, (\w+)", (SOURCE / "counters/model/block-fields.h").read_text(), re.M)
    names = {"MONO": "Mono", "BOEHM": "perfc", "PERFC": "perfc", "NOBODY": "nobody"}
    assert writers == {field: names[writer] for field, writer in declared}
    assert list(block) == [field for field, _ in declared]
    assert all(block[field] is None for field in block if writers[field] == "nobody")
