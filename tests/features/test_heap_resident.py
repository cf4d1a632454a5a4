"""The split of resident memory, and GC handles, in the growth table."""

import time

import pytest
from heap import send_command
from lab import program, wait_for

PARTS = "managed", "code", "malloc", "stack", "mapped"


def read_parts(lab, process):
    """From a refresh that began after this call, and late enough to have measured the stacks again."""
    start_ns = time.time_ns()
    wait_for(lambda: lab.report(process.pid)["process"]["seen_unix_ns"] > start_ns + 1.3e9)
    metrics = lab.report(process.pid)["metrics"]
    return {part: metrics[f"process.rss_{part}_bytes"] for part in PARTS}, metrics["process.rss_bytes"]


def test_each_kind_of_growth_lands_in_its_own_part(lab):
    process = lab.start_module("", program("Resident"))
    send_command(process, "managed 10")
    before, _ = read_parts(lab, process)
    for command in "managed 60", "malloc 40", "mapped 30", "stack 10", "handles 5000":
        send_command(process, command)
    wait_for(lambda: lab.report(process.pid)["metrics"]["process.rss_stack_bytes"] > 5e6)
    after, total = read_parts(lab, process)
    growth = {part: (after[part] - before[part]) / 1e6 for part in PARTS}
    assert sum(after.values()) == pytest.approx(total, rel=0.02) and 0 < after["code"] < 3e6
    assert (growth["managed"], growth["malloc"], growth["mapped"]) == pytest.approx((62, 40, 30), abs=8)

    rows = {line[:26].strip(): line for line in lab.perfc("report", process.pid).stdout.split("\nGrowth\n")[1].splitlines()}
    assert any(title.startswith("GC handles") and " 5,0" in line for title, line in rows.items())
    assert all(any(title.startswith(part) for title in rows) for part in ("managed", "code", "malloc", "stacks", "mappings"))
