"""The manual pages, the docs and the completion agree with the product."""

import re

import pytest
from lab import PERFC, SOURCE, program


def manual(name):
    return (SOURCE / "man" / name).read_text().replace("\\-", "-")


def test_the_manual_has_every_command_option_and_format(desk):
    page = manual("perfc.1")
    for command in re.findall(r"^  (\w+)", desk.perfc("--help").stdout, re.M):
        text = desk.perfc(command, "--help").stdout
        formats = " ".join(re.findall(r"One of: (.*)", text)).split()
        assert f".SS perfc {command}" in page
        assert [word for word in re.findall(r"^  (?:-., )?(--[a-z-]+)", text, re.M) + formats if word not in page] == []


def test_the_modules_options_and_functions_are_documented(desk):
    options = re.findall(r"^  ([a-z]+)", desk.run_module("help,quiet", program("Empty")).stderr, re.M)
    assert len(options) >= 8
    for text in manual("mono-profiler-perfc.7"), (SOURCE / "docs/running.md").read_text():
        assert [option for option in options if option not in text] == []
    header = (SOURCE / "mono-profiler/host/perfc/perfc.h").read_text()
    assert set(re.findall(r"\b(perfc_\w+) \(", header)) == set(re.findall(r"\bperfc_\w+", manual("perfc.3")))


def test_links_in_the_docs_lead_somewhere():
    for page in [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (page.name, anchor)


def complete(desk, *words):
    script = ('. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _perfc "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}";'
              'printf "%s\\n" "${COMPREPLY[@]}"')
    return desk.run("bash", "-c", script, SOURCE / "completion/perfc", PERFC, *words).stdout.split()


@pytest.mark.parametrize("words, offered", [
    (["r"], ["run", "record", "report"]), (["check", "--b"], ["--baseline", "--budget"]), (["report", "--format", "h"], ["html"]),
    (["report", "--format", "=", "j"], ["json"]), (["check", "--limit", "locks.wait_"], ["locks.wait_ns"]),
    (["run", "--", "mono", "--"], []), (["serve", "--p"], ["--pprof"]),
])
def test_completion(desk, words, offered):
    assert complete(desk, *words) == offered


def test_completion_offers_a_processs_name_as_text(desk):
    process = desk.start_module("name=a$(>made)", program("Ending"), "echo")
    assert process.stdout.readline() == "ready\n"
    assert complete(desk, "top", "a") == [r"a\$\(\>made\)"] and not (desk.folder / "made").exists()
    assert str(process.pid) in complete(desk, "stat", "")
