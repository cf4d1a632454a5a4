"""What the tests of "perfc bench" and "perfc check" share."""

import json
import shlex

from lab import SOURCE, program

TIMES = ["process.wall_ns", "process.cpu_ns", "gc.pause.total_ns", "gc.pause.p99_ns", "jit.cpu_ns"]


def gated(lab, *verbs):
    """In a locale such as C.UTF-8, the class library would throw an exception of its own."""
    return ["env", "LC_ALL=C", str(lab.mono), program("Gated", SOURCE / "mono-profiler/host/Perfc.cs"), *verbs]


def profile(lab, *verbs, status=0):
    """Writes report.json, and returns it."""
    assert lab.perfc("run", "-o", "report.json", "--", *gated(lab, *verbs)).returncode == status
    return lab.load("report.json")


def shell(*commands):
    return ["sh", "-c", "; ".join(command if isinstance(command, str) else shlex.join(command) for command in commands)]


def bench(lab, command, *options):
    result = lab.perfc("bench", "-o", "base.json", "--runs", 2, *options, "--", *command)
    assert result.returncode == 0, result.stderr
    return lab.load("base.json")


def check(lab, *arguments, status, **options):
    """The verdict as JSON. Its rules are by metric, and it has the text and stderr too."""
    result = lab.perfc("check", "-f", "json", "-o", "verdict.json", *arguments, **options)
    assert result.returncode == status, result.stdout + result.stderr
    verdict = lab.load("verdict.json")
    assert verdict["verdict"] == {0: "pass", 1: "regression", 3: "no_verdict"}[status]
    return {**verdict, "rules": {rule["metric"]: rule for rule in verdict["rules"]}, "text": result.stdout,
            "stderr": result.stderr}


def with_result(verdict, result):
    return {metric for metric, rule in verdict["rules"].items() if rule["result"] == result}


def save_runs(lab, name, metrics, runs=3, **members):
    """Writes a baseline, which may stand on either side of a check."""
    saved = {"format": "perfc-baseline", "version": 1, "runtime": "6.8", "gc": "sgen", "runs": runs, "metrics": metrics}
    (lab.folder / name).write_text(json.dumps({**saved, **members}, indent=1))
