"""A full table keeps its largest rows, whenever they appear."""

import pytest
from lab import program


def index_rows(rows, key):
    return {row[key]: row for row in rows}


def test_a_late_hot_exception_type_is_named(lab):
    result = lab.profile(program("Figures"), "ThrowHotTypeLate", env={"LC_ALL": "C"})
    types = result.report["exceptions"]["types"]
    assert types[0]["type"].endswith("HotException") and types[0]["count"] == 100000
    assert all(row["count"] == 1 for row in types if row["type"].startswith("Rare"))
    assert types[-1]["type"] == "(other)" and result.metrics["exceptions.thrown"] == 100400
    assert f"Most often {types[0]['type']} (100,000)" in result.stderr


def test_a_late_leaking_site_and_its_owner_are_named(lab):
    result = lab.profile(program("Figures"), "LeakFromLateSite")
    for table, key, name in ("sites", "site", "Figures.LeakFromLateSite()"), ("assemblies", "assembly", "Figures"):
        rows = result.report["dynamic_methods"][table]
        assert (rows[0][key], rows[0]["freed"], rows[-1][key]) == (name, 0, "(other)") and rows[0]["live"] >= 495
        assert sum(row["created"] for row in rows) == 750
        assert all(row["created"] == row["freed"] + row["live"] for row in rows)
    assert "Possible leak of dynamic methods. Figures.LeakFromLateSite" in result.stderr


def test_late_hot_threads_get_rows_among_many_live_ones(lab):
    result = lab.profile(program("Figures"), "StartHotThreadsLate")
    rows = result.report["threads"]["list"]
    by_name = index_rows(rows, "name")
    assert by_name["allocator"]["allocated_bytes"] == pytest.approx(50e6, rel=0.001)
    assert by_name["spinner"]["cpu_ns"] > 10e6
    assert sum(row["allocated_bytes"] for row in rows) == result.metrics["gc.allocated_bytes"]
    assert sum(row["live"] for row in rows) == result.metrics["threads.live"]
