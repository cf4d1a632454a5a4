"""The option alloc, against what the program knows and what Mono's log profiler sees."""

import re
from pathlib import Path

import pytest
from lab import MODULE_FOLDER, facts, program
from stacks import ISOLATE, by_type, names

CALLS = 9  # of Objects.Assorted: on eight threads that end, and in a domain that is unloaded


def allocate(lab, rounds):
    result = lab.perfc("run", "--alloc", "-o", "report.json", "--", lab.mono, program("Objects"), rounds, 8)
    assert result.returncode == 0, result.stderr
    return lab.load("report.json"), result


def test_counts_and_bytes_are_exact(lab):
    report, result = allocate(lab, 100)
    types = by_type(report["allocations"]["types"])
    for name in "Small", "Crate<System.String>", "Crate<System.Int32>", "Cell", "Cell[,]":
        assert types[name]["count"] == 1000 * CALLS, name
    assert (types["Wide"]["count"], types["Wide"]["bytes"]) == (100 * 512, 100 * 512 * 64)
    assert types["Wide"]["bytes"] == pytest.approx(facts(result.stdout)["wide_bytes"], abs=1000)
    assert types["Cell[]"]["bytes"] == CALLS * sum(32 + 8 * length for length in [*range(1000), 1000000])
    assert sum(row["bytes"] for row in types.values()) == pytest.approx(report["metrics"]["gc.allocated_bytes"], rel=0.001)
    assert "Cell[]" in result.stderr and report["allocations"]["dropped_bytes"] == 0


def test_counts_equal_those_of_the_log_profiler(lab):
    """On one thread: mprof-report cannot name a class that a thread used before another's buffer told of it."""
    result = lab.run(*ISOLATE, lab.mono, "--profile=log:nodefaults,gcalloc,maxframes=0,output=log.mlpd",
                     "--profile=perfc:alloc,out=report.json", program("Objects"), 100, 0, env={"LD_LIBRARY_PATH": MODULE_FOLDER})
    assert result.returncode == 0, result.stderr
    listing = lab.run(Path(lab.mono).with_name("mprof-report"), "--reports=alloc", "log.mlpd").stdout
    theirs = {name: (int(size), int(count)) for size, count, name in re.findall(r"^ *(\d+) +(\d+) +\d+ (\S+)$", listing, re.M)}
    ours = by_type(lab.load("report.json")["allocations"]["types"])
    for name in "Wide", "Small", "Cell", "Cell[]", "Cell[,]", "Crate<System.String>", "System.Byte[]":
        assert (ours[name]["bytes"], ours[name]["count"]) == theirs[name], name


def test_sites_get_their_shares_of_a_periodic_pattern(lab):
    report, _ = allocate(lab, 300000)  # 10 GB, at which 3 points are over five standard errors
    stacks = [stack for stack in report["allocations"]["stacks"] if stack["type"] == "Wide"]
    total = by_type(report["allocations"]["types"])["Wide"]
    kept = 1 - report["allocations"]["dropped_bytes"] / total["bytes"]  # all, unless the thread that names stacks stalls
    for site, share in ("Most", 5 / 8), ("Some", 2 / 8), ("Few", 1 / 8):
        mine = [stack for stack in stacks if names(report, stack) == ["Objects.Make(int)", f"Objects.{site}()", "Objects.Main(string[])"]]
        for figure in "bytes", "count":
            assert sum(stack[figure] for stack in mine) / (total[figure] * kept) == pytest.approx(share, abs=0.03), site
    assert kept > 0.5
