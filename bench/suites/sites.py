"""What the option wall and the default sites of exceptions and locks cost."""

import functools
import statistics
from collections.abc import Callable

from harness import count_instructions, interleave, print_table, program, run_mono
from workloads import WORKLOADS

ROUNDS = 5
NO_SITES, DEFAULTS, WALL = (f"--profile=perfc:quiet{option}" for option in (",nosites", "", ",wall"))


def measure_stolen_share(flag: str, idle_thread_count: int) -> float:
    return float(run_mono([flag, program("Stolen"), "10", str(idle_thread_count)]).stdout)


def measure_wall(idle_thread_count: int) -> list[str]:
    jobs: dict[str, Callable[[], float]] = {
        flag: functools.partial(measure_stolen_share, flag, idle_thread_count) for flag in (DEFAULTS, WALL)}
    without_wall, with_wall = (statistics.median(shares) for shares in interleave(jobs, ROUNDS).values())
    return [str(idle_thread_count), f"{with_wall - without_wall:+.2%}"]


def measure_storm(depth: int) -> list[str]:
    """The difference between two runs leaves out start-up and the first samples, which are dense."""
    first_count, second_count = 50_000, 150_000

    def count_per_throw(flag: str) -> float:
        first, second = (count_instructions([flag, program("Throws"), str(depth), str(count)]) for count in (first_count, second_count))
        return (second - first) / (second_count - first_count)

    without_sites, with_sites = count_per_throw(NO_SITES), count_per_throw(DEFAULTS)
    return [str(depth), f"{without_sites:,.0f}", f"{with_sites / without_sites - 1:+.1%}"]


def measure_first_exception() -> list[str]:
    """For the locale C.UTF-8, the class library throws one exception."""
    workload = WORKLOADS["mcs"]()
    environment = {**(workload.env or {}), "LC_ALL": "C.UTF-8"}
    without_sites, with_sites = (count_instructions([flag, *workload.arguments], environment) for flag in (NO_SITES, DEFAULTS))
    return ["mcs", f"{without_sites / 1e6:,.0f} M", f"{with_sites - without_sites:+,}", f"{with_sites / without_sites - 1:+.3%}"]


def main() -> None:
    print_table(f"Time that wall takes from a busy thread, at the default rate (median of {ROUNDS} runs)",
                ["Idle threads", "wall adds"], (measure_wall(count) for count in (0, 200)))
    print_table("Instructions for one throw of a storm (Cachegrind)", ["Frames", "With nosites", "Sites add"],
                (measure_storm(depth) for depth in (10, 30)))
    print_table("Instructions of a program that throws once (Cachegrind)", ["Program", "With nosites", "Sites add", "Share"],
                [measure_first_exception()])
