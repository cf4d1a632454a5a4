"""speedscope imports the exports that it supports. Its npm package has the importer only as a page."""

import base64
import contextlib
import json
import re

import pytest
from browser import Browser
from lab import SOURCE, wait_for
from symbols import record_lines, render_report

PAGE = SOURCE / "node_modules/speedscope/dist/release/index.html"

# Ctrl+S exports what was imported, as a blob; before the import ends, it does nothing.
EXPORT_SCRIPT = """
    let exported = null;
    URL.createObjectURL = (blob) => { exported = blob; return "#"; };
    HTMLAnchorElement.prototype.click = () => {};
    window.dispatchEvent(new KeyboardEvent("keydown", { key: "s", ctrlKey: true }));
    return exported && exported.text();
"""


def import_export(browser, lab, format_name, file_name):
    """The frame names and the profiles, in speedscope's own format."""
    render_report(lab, "--lines", "-f", format_name, "-o", file_name)
    loader = lab.folder / f"{file_name}.js"
    loader.write_text(f'speedscope.loadFileFromBase64("{file_name}", "{base64.b64encode((lab.folder / file_name).read_bytes()).decode()}")')
    browser.driver.get("about:blank")
    browser.driver.get(f"{PAGE.as_uri()}#localProfilePath={loader}")
    imported = json.loads(wait_for(lambda: browser.driver.execute_script(EXPORT_SCRIPT), 60))
    return [frame["name"] for frame in imported["shared"]["frames"]], imported["profiles"]


@pytest.mark.skipif(not PAGE.exists(), reason='speedscope is not installed; run "npm ci"')
def test_speedscope_imports_folded_pprof_and_trace(desk):
    cpu_ns = record_lines(desk, "mdb")["cpu"]["ns"]
    with contextlib.closing(Browser(has_webgl=True)) as browser:
        frames, profiles = import_export(browser, desk, "folded", "cpu.txt")
        assert any(re.fullmatch(r"Shop\.Lines\.Spin\(\) \(Lines\.cs:\d+\)", name) for name in frames)
        assert profiles[0]["endValue"] == pytest.approx(cpu_ns / 1000, rel=1e-3)

        frames, profiles = import_export(browser, desk, "pprof", "cpu.pb.gz")
        assert "Shop.Lines.Spin()" in frames and (profiles[0]["unit"], profiles[0]["endValue"]) == ("nanoseconds", cpu_ns)

        frames, _ = import_export(browser, desk, "trace", "trace.json")
        slices = {event["name"] for event in desk.load("trace.json")["traceEvents"] if event["ph"] in "XB"}
        assert slices and all(any(frame.startswith(name) for frame in frames) for name in slices)
