"""Starts tests/programs/Incident.cs, with or without the module."""

import os
import re
import threading
from pathlib import Path

import pytest
from lab import TIMEOUT, facts, program

SPINNER = "a spinning thread with a long name"
EXIT_STATUS = 7


def is_ptrace_restricted():
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    return scope.exists() and int(scope.read_text()) > (2 if os.geteuid() == 0 else 0)


requires_ptrace = pytest.mark.skipif(is_ptrace_restricted(), reason="kernel.yama.ptrace_scope forbids attaching")


def read_until(process, expected_line):
    """Returns the output before expected_line."""
    watchdog = threading.Timer(TIMEOUT / 4, process.kill)
    watchdog.start()
    try:
        output = ""
        while (line := process.stdout.readline()) != expected_line + "\n":
            assert line, f"the output ended before {expected_line!r}: {output}{process.stderr.read()}"
            output += line
        return output
    finally:
        watchdog.cancel()


def wait_until_ready(process):
    """Sets thread_ids, by name, from the program's own calls of gettid."""
    process.thread_ids = facts(read_until(process, "ready"))
    return process


def start_incident(lab, *scenarios, launcher=(), **options):
    return wait_until_ready(lab.start(*launcher, lab.mono, program("Incident"), *scenarios, **options))


def finish_incident(process, line=""):
    """Returns the exit status and the rest of stdout and stderr."""
    stdout, stderr = process.communicate(line + "\n", timeout=TIMEOUT)
    # Mono 6.14 prints this, with no profiler too, if a background thread ends while the shutdown aborts it.
    return process.returncode, re.sub(r"abort_threads: .*\n\n", "", stdout), stderr
