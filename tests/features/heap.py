"""What the tests of perfc heap share."""

import json
import select

from lab import TIMEOUT, program

SESSION_COUNT = 2000
BUFFER_BYTES = 5032


def send_command(process, line):
    """Returns the answer of tests/programs/Leaks.cs."""
    print(line, file=process.stdin, flush=True)
    assert select.select([process.stdout], [], [], TIMEOUT)[0]
    return int(process.stdout.readline())


def start_leaks(lab, *commands, options="", **start_options):
    process = lab.start_module(options, program("Leaks"), **start_options)
    for command in commands:
        send_command(process, command)
    return process


def get_heap_text(lab, target, *arguments):
    result = lab.perfc("heap", target, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def get_heap_json(lab, target, *arguments):
    return json.loads(get_heap_text(lab, target, "-f", "json", *arguments))


def list_fields(row):
    return [step["field"] for step in row["path"] if step["field"]]
