"""Dump files, and the formats that export retained sizes."""

import contextlib
import gzip
import json
import re
import zlib

import pytest
from browser import Browser
from heap import BUFFER_BYTES, get_heap_json, get_heap_text, start_leaks
from lab import SOURCE
from stacks import by_type

# Written from Leaks.cs after "Event 30", "WeakTable 20", "Finalizer 10" and "ThreadStatic 5". It must never be replaced.
VERSION_1_DUMP = SOURCE / "tests/fixtures/heap-v1.dump"


def test_a_dump_answers_as_the_process_did_and_has_no_contents(lab):
    process = start_leaks(lab, "Event 100", "WeakTable 50", "Secret 100000")
    live = get_heap_json(lab, process.pid, "--dump", "heap.dump", "--why", "Session")
    process.kill()
    saved = get_heap_json(lab, "heap.dump", "--why", "Session")
    assert {**saved, "process": None} == {**live, "process": None}
    assert (saved["process"]["pid"], saved["process"]["name"]) == (process.pid, live["process"]["name"])
    content = (lab.folder / "heap.dump").read_bytes()
    assert len(content) < 100000 and b"ssss" not in content and b"s\0s\0s\0" not in content


def test_a_dump_of_version_1_opens(desk):
    heap = get_heap_json(desk, VERSION_1_DUMP, "--why", "Session")
    assert [(row["root_kind"], row["root"], row["count"]) for row in heap["retention"]] == [
        ("static", "Prices.Changed", 30), ("static", "Attachments.Keys", 20), ("finalizer_queue", "finalizer queue", 10),
        ("thread_static", "Scratch.Sessions", 5)]
    assert by_type(heap["types"])["Session"]["count"] == 55


def test_a_dump_may_be_gzipped_or_piped(desk):
    expected = get_heap_text(desk, VERSION_1_DUMP)
    (desk.folder / "heap.dump.gz").write_bytes(gzip.compress(VERSION_1_DUMP.read_bytes()))
    assert get_heap_text(desk, "heap.dump.gz") == expected
    with VERSION_1_DUMP.open("rb") as dump:
        assert desk.perfc("heap", "/dev/stdin", stdin=dump).stdout == expected


def add_checksum(content):
    return content + zlib.crc32(content).to_bytes(4, "little")


@pytest.mark.parametrize("damage, message", [
    (lambda dump: dump[:len(dump) // 2], "damaged heap dump"), (lambda dump: dump[:9], "damaged heap dump"),
    (lambda dump: dump[:999] + bytes([dump[999] ^ 1]) + dump[1000:], "damaged heap dump"),
    (lambda dump: add_checksum(dump[:len(dump) // 2]), "damaged heap dump"),
    (lambda dump: gzip.compress(dump)[:2000], "damaged heap dump"),
    (lambda dump: add_checksum(dump[:8] + b"\2" + dump[9:-4]), "format version 2"),
    (lambda dump: b"", "not a heap dump"), (lambda dump: b'{"format": "perfc-report"}', "not a heap dump")])
def test_a_damaged_dump_is_named_as_such(desk, damage, message):
    (desk.folder / "bad.dump").write_bytes(damage(VERSION_1_DUMP.read_bytes()))
    result = desk.perfc("heap", "bad.dump")
    assert result.returncode == 2 and "bad.dump" in result.stderr and message in result.stderr


def test_why_accepts_short_names_and_suggests_similar_ones(desk):
    counts = [get_heap_json(desk, VERSION_1_DUMP, "--why", name)["retention"][0]["count"]
              for name in ("byte[]", "Byte[]", "System.Byte[]", "List<Session>", "ConditionalWeakTable<Key, Session>")]
    assert counts == [30, 30, 30, 1, 1]
    result = desk.perfc("heap", VERSION_1_DUMP, "--why", "sessio", "-f", "json")
    assert json.loads(result.stdout)["retention"] == [] and "similar types" in result.stderr and "Session" in result.stderr


def test_a_dump_is_not_overwritten_by_its_own_output(desk):
    (desk.folder / "heap.dump").write_bytes(VERSION_1_DUMP.read_bytes())
    assert desk.perfc("heap", "heap.dump", "-o", "heap.dump").returncode == 2
    assert (desk.folder / "heap.dump").read_bytes() == VERSION_1_DUMP.read_bytes()


def test_folded_and_pprof_have_the_retained_size_of_each_root(desk):
    retained = get_heap_json(desk, VERSION_1_DUMP)["roots"][0]["retained_bytes"]
    assert retained > 30 * BUFFER_BYTES
    lines = [line.rsplit(" ", 1) for line in get_heap_text(desk, VERSION_1_DUMP, "-f", "folded").splitlines()]
    assert sum(int(weight) for stack, weight in lines if stack.startswith("static Prices.Changed;")) == retained
    assert any(stack.endswith(";Session.buffer;System.Byte[]") for stack, _ in lines)
    get_heap_text(desk, VERSION_1_DUMP, "-f", "pprof", "-o", "heap.pb.gz")
    top = desk.run("go", "tool", "pprof", "-top", "-unit=B", "heap.pb.gz").stdout
    assert re.search(rf" {retained}B +\S+% +static Prices.Changed$", top, re.MULTILINE)


def test_the_page_drills_into_retained_sizes(desk):
    get_heap_text(desk, VERSION_1_DUMP, "-f", "html", "-o", "heap.html", "--why", "Session")
    with contextlib.closing(Browser()) as browser:
        browser.open(desk.folder / "heap.html")
        assert browser.table("#roots")[0]["root and path"].startswith("static Prices.Changed > ")
        assert [row["objects"] for row in browser.table("#retention")] == ["30", "20", "10", "5"]
        other_root = ".frame[aria-label='static Attachments.Keys']"
        assert len(browser.texts(other_root)) == 1
        browser.find(".frame[aria-label='static Prices.Changed']").click()
        assert "Session.buffer" in browser.texts(".frame") and browser.texts(other_root) == []
        assert browser.complaints() == []
