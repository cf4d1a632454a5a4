"""What the tests of the HTML report share."""

BARE = {"format": "perfc-report", "version": 1, "process": {"state": "running"}, "metrics": {}}
TIME_RANGES = "charts.filter(c => c.plot.cursor.sync.key).map(c => [c.plot.scales.x.min, c.plot.scales.x.max])"


def open_page(browser, lab, target="report.json", **emulation):
    """The target may also be a report itself."""
    if isinstance(target, dict):
        lab.save("edited.json", target)
        target = "edited.json"
    result = lab.perfc("report", target, "--format", "html", "-o", "report.html")
    assert result.returncode == 0, result.stderr
    browser.open(lab.folder / "report.html", **emulation)


def with_stacks(stacks):
    """A report with a CPU profile, from {"CALLER;CALLEE": milliseconds}."""
    names = sorted({name for stack in stacks for name in stack.split(";")})
    listed = [{"frames": [names.index(name) for name in reversed(stack.split(";"))], "ns": ms * 10 ** 6, "samples": ms}
              for stack, ms in stacks.items()]
    total = sum(stacks.values())
    return {**BARE, "frames": names,
            "cpu": {"hz": 1000, "tick_hz": 1000, "samples": total, "dropped_samples": 0, "stacks": listed,
                    "split": {"managed_ns": total * 10 ** 6, "gc_ns": 0, "jit_ns": 0, "native_ns": 0}}}


def flames(browser, selector="#cpu .frame"):
    """Each frame on show as (row, label, percent of the width), from the top left."""
    return [tuple(frame) for frame in browser.evaluate(
        "[...document.querySelectorAll(arguments[0])].map(e => [e.offsetTop / FRAME_HEIGHT, e.textContent,"
        " Math.round(100 * e.offsetWidth / e.parentNode.clientWidth)])", selector)]
