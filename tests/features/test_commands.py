"""The commands, and the files that they read."""

import json
import re

import pytest
from lab import SOURCE, complaints, program


def test_run_prints_a_summary_that_fits_a_screen(lab):
    result = lab.profile(program("Sundry"))
    assert result.stderr.startswith("perfc summary: Sundry (pid ")
    assert len(result.stderr.splitlines()) <= 24 and max(map(len, result.stderr.splitlines())) <= 120
    assert lab.perfc("report", "report.json").stdout.startswith(result.stderr)


def test_a_saved_report_reads_back_whole(desk):
    report = desk.profile(program("Churn")).report
    assert desk.report("report.json") == report
    saved = json.dumps(report, indent=4).replace("\n", "\r\n")
    (desk.folder / "edited.json").write_bytes(saved.encode("utf-8-sig"))
    assert desk.report("edited.json") == report


def test_a_count_that_a_report_lacks_is_not_shown_as_zero(desk):
    report = desk.profile(program("Churn")).report
    del report["metrics"]["gc.ephemeral.count"]
    desk.save("trimmed.json", report)
    text = desk.perfc("report", "trimmed.json").stdout
    assert re.search(r"^  ephemeral +- ", text, re.M) and "Forced collections: 5 of -." in text


@pytest.mark.parametrize("damage, verdict", [
    (lambda text: text[:len(text) // 2], "truncated"),
    (lambda text: "", "empty"),
    (lambda text: text.replace('"pid":', '"pid"'), "corrupt"),
    (lambda text: text.replace('"gc.major.count": 0', '"gc.major.count": "many"'), '"gc.major.count"'),
    (lambda text: text.replace('"version": 1', '"version": 2'), "too new"),
    (lambda text: '{"name": "something else"}', "not a perfc report"),
    (lambda text: "<html>", "not a perfc report"),
])
def test_a_bad_file_is_named_for_what_it_is(desk, damage, verdict):
    desk.profile(program("Empty"))
    (desk.folder / "bad.json").write_text(damage((desk.folder / "report.json").read_text()))
    result = desk.perfc("report", "bad.json")
    assert (result.returncode, result.stdout) == (2, "") and verdict in result.stderr and "bad.json" in result.stderr


def test_metrics_are_listed_as_in_reports_and_the_docs(desk):
    listed = [line.split()[0] for line in desk.perfc("metrics").stdout.splitlines()[1:]]
    assert listed == list(desk.profile(program("Empty")).metrics)
    assert desk.perfc("metrics", "--markdown").stdout in (SOURCE / "docs/metrics.md").read_text()


def test_every_command_has_help(desk):
    commands = [line.split()[0] for line in desk.perfc("--help").stdout.splitlines() if line.startswith("  ")]
    assert {"run", "report", "metrics"} <= set(commands)
    for command in commands:
        result = desk.perfc(command, "--help")
        assert result.returncode == 0 and f"perfc {command}" in result.stdout


@pytest.mark.parametrize("call, cause", [
    (["frobnicate"], "frobnicate"), (["run"], "no command"), (["run", "--frob", "true"], "--frob"),
    (["report"], "missing"), (["report", "4194305"], "4194305"), (["report", "x", "--format", "pdf"], "pdf"),
    (["metrics", "extra"], "too many"),
])
def test_a_wrong_call_gets_one_line(desk, call, cause):
    result = desk.perfc(*call)
    (line,) = complaints(result.stderr)
    assert result.returncode == 2 and cause in line
