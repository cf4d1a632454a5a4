"""The time of perfc attach and of perfc stacks, from the command's start to its end."""

import statistics
import subprocess
import time

from harness import ENVIRONMENT, MONO, PERFC, Cost, print_table, program, time_command

ROUNDS = 5
COMMANDS = [["attach"], ["stacks"], ["stacks"], ["stacks", "-f", "json"]]


def time_with_target(command: list[str], pid: int) -> Cost:
    """The CPU time is that of the command plus that of the target."""
    target_clock = ~pid << 3 | 2  # as clock_getcpuclockid encodes it
    target_start = time.clock_gettime(target_clock)
    wall, cpu = time_command(PERFC, *command, str(pid))
    return wall, cpu + time.clock_gettime(target_clock) - target_start


def time_commands(thread_count: int) -> list[Cost]:
    """Returns the cost of each of COMMANDS, in order, on a new process."""
    with subprocess.Popen([MONO, program("Parked"), str(thread_count)], env=ENVIRONMENT, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as target:
        try:
            assert target.stdout and target.stdout.readline() == "ready\n"
            return [time_with_target(command, target.pid) for command in COMMANDS]
        finally:
            target.kill()


def measure_row(thread_count: int) -> list[str]:
    rounds = [time_commands(thread_count) for _ in range(ROUNDS)]
    return [f"{thread_count:,}", *(" / ".join(f"{statistics.median(seconds) * 1e3:.0f}" for seconds in zip(*costs))
                                    for costs in zip(*rounds))]


def main() -> None:
    print_table(f"Thread stacks and attach (wall / CPU ms, median of {ROUNDS})",
                ["Threads", "Attach", "First dump after it", "Later dump", "As JSON"],
                (measure_row(count) for count in (10, 100, 1000)))
