"""The gate's output formats, each read back by a parser of that format."""

import json
from xml.etree import ElementTree

import pytest
from gate import bench, gated

FORMATS = ["markdown", "junit", "json", "github-action-benchmark"]
ODD_NAME = '<b>`|"\\x1b@all\\x0a# é'  # of Gated's exception, with its control characters spelt out


def check_in_all_formats(desk, *arguments):
    return desk.perfc("check", *(word for name in FORMATS for word in ("-f", name, "-o", name)), *arguments)


def render(desk):
    html = desk.run("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "markdown").stdout
    return ElementTree.fromstring(f"<body>{html}</body>")


@pytest.fixture
def failed(desk):
    """The text of a check with a regression and a rule that cannot be judged. The other formats are in files."""
    bench(desk, gated(desk, "odd=1"))
    result = check_in_all_formats(desk, "-b", "base.json", "-l", "a|b:count<=1", "-l", "exceptions.thrown<=100", "-l",
                                  "exceptions.thrown<=+0", "-n", 1, "--", *gated(desk, "odd=4"))
    assert result.returncode == 1, result.stderr
    return result.stdout


def test_text_gives_the_finding_first_and_keeps_names_harmless(failed):
    assert failed.startswith("perfc check: REGRESSION") and "\x1b" not in failed
    assert f"exceptions.thrown grew by 3, from 2 to 5; 0 is allowed\n  +3 (1 to 4)  {ODD_NAME}\n" in failed


def test_markdown_renders_as_a_table_with_names_as_code(desk, failed):
    page = render(desk)
    rows = [["".join(cell.itertext()) for cell in row] for row in page.iter("tr")]
    assert ["exceptions.thrown", "2", "5", "+3", "+0", "REGRESSION"] in rows
    assert ["a|b:count", "-", "-", "-", "<= 1", "NO VERDICT"] in rows
    assert ODD_NAME in [code.text for code in page.iter("code")] and not {"b", "h1"} & {node.tag for node in page.iter()}


def test_junit_has_a_case_for_each_rule(desk, failed):
    suite = ElementTree.parse(desk.folder / "junit").find("testsuite")
    cases = {case.get("name"): case for case in suite}
    for attribute, path in ("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error"):
        assert int(suite.get(attribute)) == len(suite.findall(path))
    assert ODD_NAME in cases["exceptions.thrown"].find("failure").text
    assert "never ran" in cases["a|b:count <= 1"].find("error").get("message")
    assert len(cases["exceptions.thrown <= 100"]) == 0 and "process.wall_ns" not in cases


def test_json_and_the_benchmark_list_have_exact_figures(desk, failed):
    thrown = next(rule for rule in desk.load("json")["rules"] if rule["metric"] == "exceptions.thrown")
    assert thrown["causes"] == [{"name": '<b>`|"\x1b@all\n# é', "baseline": 1, "value": 4}]
    entries = desk.load("github-action-benchmark")
    assert {"name": "exceptions.thrown", "unit": "count", "value": 5} in entries
    assert len({entry["name"] for entry in entries}) == len(entries) == 15


def test_a_broken_run_is_an_error_in_every_format(desk):
    result = check_in_all_formats(desk, "-l", "jit.methods<=1", "--", "./<no>")
    reason = "cannot run ./<no>: No such file or directory"
    assert (result.returncode, result.stdout) == (3, f"perfc check: NO VERDICT: {reason}\n")
    assert ElementTree.parse(desk.folder / "junit").find("*/*/error").get("message") == reason
    assert render(desk).find("p/code").text == desk.load("json")["reason"] == reason
    assert desk.load("github-action-benchmark") == []


def test_the_log_says_why_when_stdout_has_another_format(desk):
    result = desk.perfc("check", "-f", "json", "-l", "jit.methods<=1", "-n", 1, "--", *gated(desk))
    assert json.loads(result.stdout)["verdict"] == "regression" and "REGRESSION" in result.stderr
