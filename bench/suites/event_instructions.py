"""The instructions of one event, once its loop is warm, and the wake-ups of an idle process."""

import re
import subprocess
import time
from pathlib import Path

from harness import CONTENDERS, ENVIRONMENT, MONO, TIMEOUT, count_instructions, print_table, program

# The title, the events in a batch of programs/EventLoops.cs, and the batches that warm up and that are counted.
LOOPS = {
    "collection": ("Forced nursery collection", 400, 1, 2),
    "throw": ("Throw and catch", 10_000, 5, 10),
    "dynamic": ("Dynamic method", 5000, 2, 2),
}
IDLE_SECONDS = 20


def count_event_instructions(loop: str, flags: list[str]) -> float:
    _, batch_size, warm_up_batches, counted_batches = LOOPS[loop]
    shorter, longer = (count_instructions([*flags, program("EventLoops"), loop], stdin_text="1\n" * batch_count)
                       for batch_count in (warm_up_batches, warm_up_batches + counted_batches))
    return (longer - shorter) / (counted_batches * batch_size)


def measure_event_row(loop: str) -> list[str]:
    bare, perfc, log = (count_event_instructions(loop, CONTENDERS[name]) for name in ("bare", "perfc", "log"))
    return [LOOPS[loop][0], f"{bare:,.0f}", f"{perfc / bare - 1:+.1%}", f"{log / bare - 1:+.1%}"]


def count_context_switches(pid: int) -> int:
    statuses = (path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/status"))
    return sum(int(count) for status in statuses for count in re.findall(r"^voluntary_ctxt_switches:\s+(\d+)", status, re.MULTILINE))


def measure_idle_wakeups(flags: list[str]) -> str:
    with subprocess.Popen([MONO, *flags, program("EventLoops"), "call"], env=ENVIRONMENT, stdin=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as process:
        time.sleep(3)
        start_count = count_context_switches(process.pid)
        time.sleep(IDLE_SECONDS)
        wakeup_count = count_context_switches(process.pid) - start_count
        process.communicate(timeout=TIMEOUT)
    return f"{wakeup_count / IDLE_SECONDS:.2f}"


def main() -> None:
    print_table("Instructions for one event (Cachegrind)", ["Event", "Bare", "perfc", "Log profiler"], map(measure_event_row, LOOPS))
    print_table("Wake-ups a second in an idle process", ["Bare", "perfc"],
                [[measure_idle_wakeups(CONTENDERS[name]) for name in ("bare", "perfc")]])
