"""How often "perfc report" says "Still growing" of healthy and of leaking servers. It takes two minutes."""

import contextlib
import subprocess
import time

from harness import ENVIRONMENT, MONO, PERFC, print_table, program, run

DURATION_SECONDS = 120
FIRST_POLL_SECONDS = 32
POLL_SECONDS = 4
RATES = [(promoted, 0) for promoted in (100, 300, 1000, 3000, 20000)] + [(0, 700), (1000, 300), (20000, 300)]  # kB a second


def main() -> None:
    findings: dict[tuple[int, int], list[bool]] = {rates: [] for rates in RATES}
    command = [MONO, "--profile=perfc:quiet", program("Server"), str(DURATION_SECONDS + 60)]
    with contextlib.ExitStack() as stack:
        servers = {rates: stack.enter_context(subprocess.Popen([*command, *map(str, rates)], env=ENVIRONMENT)) for rates in RATES}
        for server in servers.values():
            stack.callback(server.kill)
        start = time.monotonic()
        for poll_time in range(FIRST_POLL_SECONDS, DURATION_SECONDS + 1, POLL_SECONDS):
            time.sleep(max(start + poll_time - time.monotonic(), 0))
            for rates, server in servers.items():
                findings[rates].append("Still growing" in run([PERFC, "report", str(server.pid)]).stdout)
    print_table("Findings on a server with 40 MB live", ["promoted, kB/s", "leaked, kB/s", "polls", "findings", "first at, s"],
                ([*rates, len(polls), sum(polls), FIRST_POLL_SECONDS + POLL_SECONDS * polls.index(True) if any(polls) else "-"]
                 for rates, polls in findings.items()))
