"""perfc top in a real terminal: a tmux server of the test's own."""

import re
import tempfile
from pathlib import Path

import pytest
from incidents import wait_until_ready
from lab import PERFC, program, wait_for
from puppet import Puppet, refusal, save


class Terminal:
    def __init__(self, lab, socket):
        self.lab, self.socket = lab, socket

    def tmux(self, *arguments):
        return self.lab.run("tmux", "-u", "-f", "/dev/null", "-S", self.socket, *arguments,
                            env={"LC_ALL": "C.UTF-8", "TMUX": None}).stdout

    def open(self, *arguments, locale="C.UTF-8"):
        self.tmux("new-session", "-d", "-x", 80, "-y", 24, "env", f"LC_ALL={locale}", "sh", "-c",
                  '"$@"; echo "status $?"; read -r _', "sh", PERFC, "top", "--interval", 0.1, *arguments)

    def shows(self, *patterns):
        def screen():
            text = self.tmux("capture-pane", "-p")
            return all(re.search(pattern, text, re.MULTILINE) for pattern in patterns) and text

        return wait_for(screen)

    def press(self, *keys):
        self.tmux("send-keys", *keys)


@pytest.fixture
def terminal(desk):
    with tempfile.TemporaryDirectory() as folder:  # The path of a socket must be short.
        opened = Terminal(desk, Path(folder) / "tmux")
        yield opened
        opened.tmux("kill-server")


def test_top_follows_a_process_through_resizes_and_its_death(desk, terminal):
    puppet = Puppet(desk, "web")
    terminal.open("web")
    terminal.shows(rf"\A{puppet.pid}  web  running")
    puppet.do(minor=3, major=2, throw=1234, dynamic=150, large=2)
    figures = (r"ephemeral +3 .* #3 ", r"full-blocking +2 .* #5 .*user request", r"background +0 ", r"^JIT  \d+ methods",
               r"150 live  Puppet.KeepDynamicMethod", r"1,234  System.FormatException", rf"allocated .* CPU +{puppet.pid}  Main",
               r"heap .*[▁-█]", r"allocation .*[▁-█]", r"^q quit")
    terminal.shows(*figures)
    for width, height in (1, 1), (6, 2), (20, 5), (150, 50):
        terminal.tmux("resize-window", "-x", width, "-y", height)
        terminal.shows(*[r"\A\d", r"^q quit"] if width > 1 else [])
    terminal.shows(r"^  heap .{110,}max")
    puppet.kill()
    terminal.shows(r"\A.*DIED, last seen at \d\d:\d\d:\d\d", r"CPU \d.*whole run", *figures)
    terminal.press("q")
    assert "Collections" not in terminal.shows("^status 0")


def test_top_shows_a_pause_in_progress(desk, terminal):
    Puppet(desk).stop_in_pause()
    terminal.open()
    terminal.shows(r"\A.*running, in a pause for ")


def test_top_leads_with_a_deadlock_and_lists_the_spinning_thread_first(desk, terminal):
    wait_until_ready(desk.start_module("quiet", program("Incident"), "deadlock", "spin"))
    terminal.open()
    terminal.shows(r"\A.*\n.*\nALARM  Incident\.(Transfer|Restock)", r"^Backlog  0 work items queued, 0 workers busy",
                   r"^Threads .* 3 waiting\n +[1-9]\d*% now .* a spinning thread")


def test_top_offers_a_list_when_several_run(desk, terminal):
    older, _ = Puppet(desk, "older"), Puppet(desk, "newer")
    terminal.open()
    terminal.shows(r"newer +running.*\n.*older +running")
    terminal.press("Down", "Enter")
    terminal.shows(rf"\A{older.pid}  older  running")
    older.exit()
    terminal.shows(r"\A.*exited at ")
    terminal.press("l")
    assert "older" not in terminal.shows(r"newer +running", "Enter watch")


def test_top_shows_a_saved_report_as_text_in_any_locale(desk, terminal):
    report = Puppet(desk).await_refresh().kill().report()
    report["process"]["name"] = "a\x1b[2J%s\nb"
    terminal.open(save(desk, report), locale="C")
    assert terminal.shows(re.escape(r"a\x1b[2J%s\x0ab  DIED"), r"resident .*#  max").isascii()


def test_top_ends_with_its_terminal_even_if_it_ignores_the_hangup(desk, terminal):
    puppet = Puppet(desk).kill()
    terminal.tmux("new-session", "-d", "sh", "-c", 'trap "" HUP; "$@"; touch ended', "sh", PERFC, "top", puppet.pid)
    terminal.shows("DIED")
    terminal.tmux("kill-server")
    wait_for((desk.folder / "ended").exists)


def test_top_without_a_terminal_points_to_stat(desk):
    assert "perfc stat" in refusal(desk, "top")
