"""A report saved by release 0.1.0 opens whole. The fixture is never regenerated."""

import gzip
import json

import pytest
from lab import SOURCE

FIXTURE = SOURCE / "tests/fixtures/report-0.1.0.json"


def assert_contains(actual, expected, path):
    """Objects may gain keys. Everything else is equal."""
    assert type(actual) is type(expected), path
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in actual, f"{path}/{key}"
            assert_contains(actual[key], value, f"{path}/{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), path
        for index, value in enumerate(expected):
            assert_contains(actual[index], value, f"{path}/{index}")
    else:
        assert actual == expected, path


def test_every_key_and_value_survives_a_read_and_a_rewrite(desk):
    saved = json.loads(FIXTURE.read_text())
    assert all(saved[key] for key in ("cpu", "allocations", "census", "phases", "others"))
    rewritten = desk.report(FIXTURE)
    assert_contains(rewritten, saved, "")
    assert rewritten["process"]["ending"] is None
    desk.save("rewritten.json", rewritten)
    assert desk.report("rewritten.json") == rewritten


@pytest.mark.parametrize("format_name, expected_texts", [
    ("text", ["perfc summary: Shop", "Shop.Total", "System.Byte[]", "Phase order (3 passes)", "DIED"]),
    ("prometheus", ['name="Shop"', "System.TimeoutException"]),
    ("html", ["Shop.Total", "System.TimeoutException"]),
    ("trace", ['"order"', "Shop (died)"]),
    ("folded", ["Shop.Main", "Shop.Total"]),
    ("pprof", ["Shop.Total"]),
])
def test_each_format_renders_it(desk, format_name, expected_texts):
    result = desk.perfc("report", FIXTURE, "--format", format_name, "-o", "output")
    assert (result.returncode, result.stderr) == (0, "")
    content = (desk.folder / "output").read_bytes()
    content = gzip.decompress(content) if format_name == "pprof" else content
    assert [text for text in expected_texts if text.encode() not in content] == []
