"""Finding a process or a file, listing processes, and keeping the dead."""

import json
import os
import shutil
import struct
import time

import pytest
from lab import MODULE_FOLDER, program, wait_for
from puppet import Puppet, output, refusal, save

KEPT, DAYS = 16, 7
UNUSED_PID = 2**22  # Linux gives none from here on.
READERS = [("report",), ("report", "--format", "prometheus"), ("stat",), ("top",)]


def listed(lab):
    """The pid, name and state of each line of perfc ps."""
    lines = lab.perfc("ps").stdout.splitlines()
    assert lines[0].split()[:3] == ["PID", "NAME", "STATE"]
    return [(int(pid), name, state.rstrip(",")) for pid, name, state, *_ in map(str.split, lines[1:])]


def start_as_pid_one(lab, name):
    isolate = ["unshare", "-pf" if os.geteuid() == 0 else "-rpf", "--mount-proc", "--kill-child"]
    process = lab.start(*isolate, lab.mono, f"--profile=perfc:quiet,name={name}", program("Puppet"),
                        env={"LD_LIBRARY_PATH": MODULE_FOLDER, "MONO_DISABLE_SHARED_AREA": "1"})
    assert process.stdout.readline() == "ok\n"
    return process


def age(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


def copy_dead(segment, number, days):
    """Nobody holds a lock on a copy, so it is the segment of a process that died. Stop the owner of the segment first:
    it clears the folder soon after it starts, and would take a copy that has not been aged yet for the newest."""
    path = shutil.copy(segment, segment.with_name(f"{UNUSED_PID + number}.{number:012x}.seg"))
    age(path, days)
    return path


def test_ps_lists_the_running_then_the_dead_and_not_those_that_exited(lab):
    running, killed, crashed = Puppet(lab), Puppet(lab, "killed").kill(), Puppet(lab, "crashed")
    crashed.process.communicate("crash 1\n")
    Puppet(lab, "exited").exit()
    assert listed(lab) == [(running.pid, "Puppet", "running"), (crashed.pid, "crashed", "died"),
                           (killed.pid, "killed", "died")]


def test_ps_with_no_process_says_where_it_looked(desk):
    result = desk.perfc("ps")
    assert result.returncode == 0 and len(result.stdout.splitlines()) == 1
    assert f"no profiled process in {desk.segments}" in result.stderr


def test_ps_shows_a_name_as_text(desk):
    Puppet(desk, "a\x1b[2J\nb")
    text = output(desk, "ps")
    assert r"a\x1b[2J\x0ab" in text and "\x1b" not in text and len(text.splitlines()) == 2


@pytest.mark.parametrize("command", READERS, ids=" ".join)
def test_an_unknown_target_is_an_error(desk, command):
    Puppet(desk, "web")
    for target in "we", "webs", os.getpid():
        assert f"{target} is not a file, nor the pid or name" in refusal(desk, *command, target)


def test_a_name_means_the_one_process_that_runs_and_is_otherwise_ambiguous(desk):
    dead, first = Puppet(desk, "web").kill(), Puppet(desk, "web")
    assert desk.report("web")["process"]["pid"] == first.pid
    second = Puppet(desk, "web")
    message = refusal(desk, "report", "web")
    assert "ambiguous" in message and message.endswith(f"{second.pid} (web, running), {first.pid} (web, running)\n")
    first.kill(), second.kill()
    assert f"{dead.pid} (web, died)" in refusal(desk, "stat", "web")


def test_a_file_of_the_same_name_wins_only_if_it_is_a_report(desk):
    puppet = Puppet(desk)
    shutil.copy(program("Puppet"), desk.folder)
    assert desk.report("Puppet.exe")["process"]["pid"] == puppet.pid
    report = puppet.report()
    report["process"]["pid"] = 7
    assert desk.report(save(desk, report, "Puppet"))["process"]["pid"] == 7
    (desk.folder / "Puppet").write_text(json.dumps(report)[:100])
    assert "truncated" in refusal(desk, "report", "Puppet")


def test_a_bad_report_says_what_is_wrong_with_it(desk):
    report = Puppet(desk).report()
    text = json.dumps(report)
    cases = [("truncated", text[:len(text) // 2]), ("empty", ""), ("corrupt", text.replace(":", ";", 9)),
             ("corrupt", json.dumps({**report, "metrics": {"jit.methods": "many"}})), ("not a perfc report", "GIF89a"),
             ("not a perfc report", '{"name": "x"}'), ("too new", json.dumps({**report, "version": 99}))]
    for words, content in cases:
        (desk.folder / "bad.json").write_text(content)
        for command in READERS:
            message = refusal(desk, *command, "bad.json")
            assert "bad.json" in message and words in message


def test_a_bad_segment_says_what_is_wrong_with_it_and_hides_no_other(desk):
    dead, live = Puppet(desk, "dead").kill(), Puppet(desk, "live")
    path, good = dead.segment, dead.segment.read_bytes()
    path.chmod(0o600)
    cases = [("truncated", good[:5000]), ("corrupt", good * 100),
             ("corrupt", good[:16] + b"\xfe" * (len(good) - 16)),
             ("not a perfc segment", b"x" * len(good)), ("newer perfc", good[:8] + struct.pack("q", 999) + good[16:])]
    for words, content in cases:
        path.write_bytes(content)
        for target in dead.pid, "dead", path:
            for command in "report", "stat":
                message = refusal(desk, command, target)
                assert words in message and path.name in message
        assert words in desk.perfc("ps").stderr
        assert listed(desk) == [(live.pid, "live", "running")]
        assert desk.report("live")["process"]["pid"] == live.pid


def test_the_next_process_clears_all_but_the_newest_dead(desk):
    first = Puppet(desk).stop()
    copies = [copy_dead(first.segment, number, days=number / 10) for number in range(KEPT + 5)]
    second = Puppet(desk)
    wait_for(lambda: not copies[-1].exists())
    assert set(desk.segments.iterdir()) == {first.segment, second.segment, *copies[:KEPT]}


def test_ps_clears_the_old_dead_but_no_live_segment_and_no_other_file(desk):
    live = Puppet(desk).await_refresh().stop()
    young, _ = copy_dead(live.segment, 1, DAYS - 0.1), copy_dead(live.segment, 2, DAYS + 0.1)
    other = desk.segments / "notes.seg"
    other.write_text("mine")
    age(other, 100), age(live.segment, 100)
    output(desk, "ps")
    assert set(desk.segments.iterdir()) == {live.segment, young, other}


def test_equal_pids_from_different_namespaces_are_kept_apart(desk):
    doomed, _ = start_as_pid_one(desk, "doomed"), start_as_pid_one(desk, "survivor")
    assert listed(desk) == [(1, "survivor", "running"), (1, "doomed", "running")]
    message = refusal(desk, "report", "1")
    paths = list(desk.segments.iterdir())
    assert all(str(path) in message for path in paths)
    assert {desk.report(path)["process"]["name"] for path in paths} == {"doomed", "survivor"}

    doomed.kill()
    wait_for(lambda: (1, "doomed", "died") in listed(desk))
    assert desk.report("1")["process"]["name"] == "survivor"
    for path in paths:
        age(path, 100)
    assert listed(desk) == [(1, "survivor", "running")]
