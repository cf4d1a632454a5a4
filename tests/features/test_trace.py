"""perfc report --format trace, against the rules of Chrome's trace format and what the program knows."""

import collections
import json
import random
import signal

from lab import program

HOSTILE = '"},{"ph":"X" \\ \x1b[2J\u202e'


def check_rules(events):
    """Fields, whole microseconds, a name for each track, and slices in order and nested on each."""
    named = {(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name" and event["ph"] == "M"}
    stacks, latest = collections.defaultdict(list), collections.defaultdict(int)
    for event in events:
        assert event["ph"] in "MXBCi" and isinstance(event["name"], str) and event["pid"] > 0
        if event["ph"] == "M":
            continue
        if event["ph"] == "i":
            assert (event["pid"], event["tid"]) in named and isinstance(event["ts"], int) and event["s"] == "t"
            continue
        track = event["pid"], event["name"] if event["ph"] == "C" else event["tid"]
        assert isinstance(event["ts"], int) and event["ts"] >= latest[track]
        latest[track] = event["ts"]
        if event["ph"] == "C":
            assert isinstance(event["args"]["value"], int)
            continue
        assert track in named
        end = event["ts"] + event["dur"] if event["ph"] == "X" else float("inf")
        stacks[track] = [outer for outer in stacks[track] if outer > event["ts"]]
        assert event["ts"] <= end <= min(stacks[track], default=end), event
        stacks[track].append(end)


def trace(lab, target="report.json"):
    result = lab.perfc("report", target, "--format", "trace")
    assert result.returncode == 0 and result.stdout.isascii(), result.stderr
    events = json.loads(result.stdout)["traceEvents"]
    check_rules(events)
    return events


def trace_of(lab, report):
    lab.save("edited.json", report)
    return trace(lab, "edited.json")


def slices(events, category):
    return [event for event in events if event.get("cat") == category]


def track_name(events, event):
    return next(other["args"]["name"] for other in events
                if other["name"] == "thread_name" and (other["pid"], other["tid"]) == (event["pid"], event["tid"]))


def test_a_collection_lies_where_the_programs_monotonic_clock_saw_it(lab):
    run = lab.profile(program("Eventful"), 0)
    [pause] = [event for event in slices(trace(lab), "gc.pause") if event["ts"] >= run.facts["before"] // 1000]
    assert pause["ts"] + pause["dur"] <= run.facts["after"] // 1000
    assert abs(pause["dur"] - pause["args"]["duration_ns"] / 1000) <= 1


def test_the_slices_add_up_to_the_pauses_of_the_run(lab):
    metrics = lab.profile(program("Eventful"), 20).metrics
    events = trace(lab)
    pauses = slices(events, "gc.pause")
    assert len(pauses) == metrics["gc.pause.count"]
    assert sum(pause["args"]["duration_ns"] for pause in pauses) == metrics["gc.pause.total_ns"]
    assert max(pause["args"]["duration_ns"] for pause in pauses) == metrics["gc.pause.max_ns"]

    background = slices(events, "gc.background")
    assert len(background) == metrics["gc.background.count"] > 0
    assert {track_name(events, event) for event in background} == {"Background collections"}
    assert {track_name(events, event) for event in pauses + slices(events, "gc.share")} == {"Pauses"}
    for event in background:
        for edge in event["ts"], event["ts"] + event["dur"]:
            assert any(pause["ts"] <= edge <= pause["ts"] + pause["dur"] for pause in pauses)


def test_a_long_run_keeps_its_worst_pauses_and_marks_what_is_missing(lab):
    report = lab.profile(program("Eventful"), 4000).report
    events = trace(lab)
    pauses = {(event["ts"], event["args"]["duration_ns"]) for event in slices(events, "gc.pause")}
    assert {(worst["start_ns"] // 1000, worst["duration_ns"]) for worst in report["gc"]["worst_pauses"]} <= pauses
    [gap] = [event for event in events if event["name"] == "only the worst pauses are kept"]
    indexes = {event["args"]["index"] for event in slices(events, "gc.pause") + slices(events, "gc.share")
               if event["ts"] >= gap["ts"] + gap["dur"] and event["args"]["kind"] == "ephemeral"}
    assert len(indexes) > 256 and indexes >= set(range(max(indexes) - 255, max(indexes)))


def test_compiles_are_on_their_thread_and_counters_end_at_the_totals(lab):
    report = lab.profile(program("Eventful"), 0, HOSTILE).report
    events = trace(lab)
    compiles = slices(events, "jit")
    starts = {row["start_ns"] for row in report["jit"]["slowest"]} | set(report["timeline"]["compiles"]["start_ns"])
    assert len(compiles) == len(starts)
    assert {event["name"] for event in compiles} >= {f"JIT {row['method']}" for row in report["jit"]["slowest"]}
    assert HOSTILE in {track_name(events, event) for event in compiles if event["tid"] == report["process"]["pid"]}
    last = {event["name"]: event["args"]["value"] for event in events if event["ph"] == "C"}
    assert last["exceptions.thrown"] == report["metrics"]["exceptions.thrown"] >= 1297 and last["dynamic_methods.live"] == 300


def test_a_killed_process_gives_the_same_trace_by_pid_and_from_its_report(lab):
    process = lab.start_module("quiet", program("Eventful"), 5, "main", "wait")
    while process.stdout.readline() not in ("ready\n", ""):
        pass
    assert slices(trace(lab, process.pid), "process")[0]["name"] == "Eventful (running)"
    process.send_signal(signal.SIGKILL)
    process.wait()
    events = trace(lab, process.pid)
    assert slices(events, "process")[0]["name"] == "Eventful (died)"
    assert events == trace_of(lab, lab.report(process.pid))


def test_a_census_is_not_among_the_pauses(desk):
    process = desk.start_module("quiet", program("Eventful"), 0, "main", "wait")
    while process.stdout.readline() not in ("ready\n", ""):
        pass
    assert desk.perfc("heap", process.pid).returncode == 0
    report = desk.report(process.pid)
    pauses = slices(trace_of(desk, report), "gc.pause")
    assert sum(pause["args"]["duration_ns"] for pause in pauses) == report["metrics"]["gc.pause.total_ns"]


def test_what_had_not_ended_has_no_end(desk):
    report = desk.profile(program("Eventful"), 0).report
    gc, end = report["gc"], report["gc"]["recent"][-1]["end_ns"]
    gc["open_background"] = {"index": 999, "kind": "background", "start_ns": end + 1000, "pauses_ns": [5000]}
    gc["paused_since_ns"] = end + 9000
    unended = {event["name"]: event["ts"] for event in trace_of(desk, report) if event["ph"] == "B"}
    assert unended == {"background collection": end // 1000 + 1, "pause in progress": end // 1000 + 9}


def test_passes_that_cross_all_keep_their_times(desk):
    report, dice = desk.profile(program("Empty")).report, random.Random(1)
    report["phases"] = {"load": {"count": 128}, HOSTILE: {"count": 128}}
    report["phase_passes"] = [{"phase": dice.choice(list(report["phases"])), "thread": dice.choice([7, 8]),
                               "start_ns": dice.randrange(200) * 1000, "duration_ns": dice.randrange(40) * 1000}
                              for _ in range(256)]
    shown = [(event["name"], event["ts"] * 1000, event["dur"] * 1000) for event in slices(trace_of(desk, report), "phase")]
    assert sorted(shown) == sorted((one["phase"], one["start_ns"], one["duration_ns"]) for one in report["phase_passes"])


def test_every_process_is_there_even_with_a_repeated_pid(desk):
    both = f"{desk.mono} {program('Empty')}; {desk.mono} {program('Eventful')} 0"
    assert desk.perfc("run", "-o", "report.json", "--", "sh", "-c", both).returncode == 0
    report = desk.load("report.json")
    report["others"][0]["process"]["pid"] = report["process"]["pid"]
    names = {event["pid"]: event["args"]["name"] for event in trace_of(desk, report) if event["name"] == "process_name"}
    assert sorted(names.values()) == ["Empty", "Eventful"]


def test_unknown_figures_make_no_events(desk):
    bare = {"format": "perfc-report", "version": 1, "process": {"state": "died"}, "metrics": {}}
    assert [event["name"] for event in trace_of(desk, bare)] == ["process_name"]
