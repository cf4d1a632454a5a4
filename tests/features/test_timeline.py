"""The timeline, selections and slow passes, against the times and counts that the program knows."""

import contextlib
import datetime
import functools
import json
import time

import pytest
from gate import check
from lab import IS_STRESS, MONOS, SOURCE, Lab, facts, get_thread_directories, program, wait_for
from stacks import cpu_under
from test_trace import check_rules, slices, track_name

SECOND = 10 ** 9
FIRST, SECOND_STEP, WORKER = "Timeline.ComputeFirst()", "Timeline.ComputeSecond()", "Timeline.ComputeInWorker()"


@functools.cache
def build_program():
    return program("Timeline", SOURCE / "mono-profiler/host/Perfc.cs")


def start_until_ready(lab, options, *arguments):
    """Returns the process, which is then idle, and the times that it printed."""
    process = lab.start_module(options, build_program(), *arguments)
    watchdog = lab.start("sh", "-c", f"sleep {1200 if IS_STRESS else 120} && kill -9 {process.pid}")
    lines = []
    while (line := process.stdout.readline()) != "ready\n":
        assert line, process.stderr.read()
        lines.append(line)
    watchdog.kill()
    return process, facts("".join(lines))


def run_report(lab, *arguments, **options):
    result = lab.perfc("report", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def select_report(lab, *arguments, **options):
    return json.loads(run_report(lab, *arguments, "-f", "json", **options))


def format_offset(report, time_ns):
    return f"{time_ns - report['process']['start_ns']}ns"


def list_methods(report):
    return {method for method in (FIRST, SECOND_STEP, WORKER) if cpu_under(report, method) > 0}


@pytest.fixture(scope="module", params=MONOS, ids=[f"mono{number}" for number in range(len(MONOS))])
def steps(request, tmp_path_factory):
    """A lab with an idle process that has done its steps, and with its report in steps.json."""
    with contextlib.closing(Lab(tmp_path_factory.mktemp("steps"), request.param)) as lab:
        lab.process, times = start_until_ready(lab, "cpu", "steps")
        time.sleep(1.2)
        lab.whole = lab.report(lab.process.pid)
        lab.save("steps.json", lab.whole)
        lab.middle_ns = times["middle"]
        lab.middle = format_offset(lab.whole, lab.middle_ns)
        yield lab


def test_a_stall_is_found_after_ten_more_minutes_of_load_and_a_kill(lab):
    process, times = start_until_ready(lab, "", "stall", 1000 if IS_STRESS else 0)
    process.kill()
    process.wait()
    report = lab.report(process.pid)
    waits, pauses = report["timeline"]["waits"], report["timeline"]["pauses"]
    assert report["metrics"]["gc.pause.count"] >= 6000 > len(pauses["start_ns"])
    assert pauses["since_ns"]["0"] > times["stall_end"] and waits["since_ns"][str(SECOND)] < times["stall_start"]
    duration_ns, start_ns = max(zip(waits["duration_ns"], waits["start_ns"], strict=True))
    assert times["stall_start"] < start_ns < start_ns + 1.99 * SECOND < start_ns + duration_ns < times["stall_end"]

    history = report["timeline"]["history"]
    blocked_times = [report["process"]["start_ns"] + wall_ns for wall_ns, count
                     in zip(history["process.wall_ns"], history["locks.waiting_threads"], strict=True) if count]
    assert any(times["stall_start"] < time_ns < times["stall_end"] for time_ns in blocked_times)

    window = ["--from", format_offset(report, times["stall_start"]), "--to", format_offset(report, times["stall_end"])]
    assert select_report(lab, process.pid, *window)["metrics"]["locks.wait_ns"] >= duration_ns
    for arguments in ([], window):
        first_row = run_report(lab, process.pid, *arguments).split("Longest lock waits\n")[1].splitlines()[1]
        assert first_row.split()[:2] == [f"{duration_ns / SECOND:.2f}", "s"]
    assert sum(path.stat().st_blocks for path in lab.segments.rglob("*") if path.is_file()) * 512 < 4_000_000


def test_the_method_behind_one_slow_frame_in_10000_is_named(lab):
    """The long form takes more samples after that frame than the ring holds."""
    result = lab.perfc("run", "--cpu=1000", "-o", "report.json", "--", lab.mono, build_program(), "frames",
                       10_000_000 if IS_STRESS else 20_000, timeout=900)
    assert result.returncode == 0, result.stderr
    phase = lab.load("report.json")["phases"]["frame"]
    worst = phase["worst_passes"][0]
    assert phase["count"] == 10_000 and worst["index"] == 4000
    assert worst["start_ns"] < facts(result.stdout)["slow_frame"] < worst["start_ns"] + worst["wall_ns"]
    assert worst["wall_ns"] == phase["worst"]["process.wall_ns"] > 5 * phase["percentiles_ns"]["p50"] > 0
    assert [nested["phase"] for nested in worst["nested"]] == ["pathfinding", "render"] and worst["nested_complete"]
    assert worst["metrics"]["gc.induced.count"] == 1

    text = run_report(lab, "report.json", "--phase", "frame", "--top", 1).split("Slowest passes\n")[1].split("\n\n")[0]
    assert text.startswith("  Pass 4,000 took") and text.count("  Pass ") == 1
    causes = {line.split()[0]: line for line in text.splitlines()[1:]}
    assert "Timeline.RebuildNavMesh()" in causes["cpu"] and "full_blocking" in causes["pause"]


def test_the_events_of_a_short_run_add_up_to_its_stacks(steps):
    cpu = steps.whole["cpu"]
    sums = [0] * len(cpu["stacks"])
    for index, weight in zip(cpu["events"]["stack"], cpu["events"]["ns"], strict=True):
        sums[index] += weight
    assert sums == [stack["ns"] for stack in cpu["stacks"]] and cpu["events_since_ns"] == cpu["start_ns"]
    assert cpu["events"]["time_ns"] == sorted(cpu["events"]["time_ns"])


def test_a_range_selects_the_same_from_a_process_and_from_its_report(steps):
    live, saved = (select_report(steps, target, "--to", steps.middle) for target in (steps.process.pid, "steps.json"))
    later = select_report(steps, "steps.json", "--from", steps.middle)
    assert list_methods(live) == list_methods(saved) == {FIRST} and list_methods(later) == {SECOND_STEP, WORKER}
    assert live["cpu"]["ns"] == saved["cpu"]["ns"] == steps.whole["cpu"]["ns"] - later["cpu"]["ns"]
    assert sum(later["cpu"]["split"].values()) == later["cpu"]["ns"]
    for report, collection_count in ((live, 3), (saved, 3), (later, 5)):
        assert report["metrics"]["gc.full_blocking.count"] == report["metrics"]["gc.pause.count"] == collection_count
        assert len(report["gc"]["recent"]) == len(report["gc"]["worst_pauses"]) == collection_count
        assert report["metrics"]["loader.classes"] is None and report["jit"]["assemblies"] == []


def test_a_time_of_day_and_an_offset_from_the_end_name_the_same_time(steps):
    process = steps.whole["process"]
    unix_ns = process["start_unix_ns"] + steps.middle_ns - process["start_ns"]
    zone = datetime.timezone(datetime.timedelta(hours=9))
    clock = f"{datetime.datetime.fromtimestamp(unix_ns // SECOND, zone):%H:%M:%S}.{unix_ns % SECOND:09}"
    selection = select_report(steps, "steps.json", "--from", clock, env={"TZ": "JST-9"})["selection"]
    assert selection["from_ns"] == steps.middle_ns
    assert select_report(steps, "steps.json", "--from", f"-{selection['to_ns'] - steps.middle_ns}ns")["selection"] == selection


def test_a_thread_and_a_phase_select_their_own_samples(steps):
    worker = select_report(steps, "steps.json", "--thread", "Worker")
    [row] = worker["threads"]["list"]
    assert list_methods(worker) == {WORKER} and worker["metrics"]["process.cpu_ns"] == row["cpu_ns"]
    assert select_report(steps, "steps.json", "--thread", row["id"])["cpu"] == worker["cpu"]
    assert list_methods(select_report(steps, "steps.json", "--phase", "second")) == {SECOND_STEP}


def test_a_saved_selection_stays_labelled_and_can_be_narrowed(steps):
    steps.save("later.json", select_report(steps, "steps.json", "--from", steps.middle))
    assert run_report(steps, "later.json").startswith("perfc selection: ")
    assert list_methods(select_report(steps, "later.json", "--thread", "Worker")) == {WORKER}


@pytest.mark.parametrize("format_name", ["text", "folded", "trace", "html", "prometheus", "pprof"])
def test_every_format_is_narrowed(steps, format_name):
    arguments = ["steps.json", "-f", format_name, "--from", steps.middle]
    if format_name == "pprof":
        run_report(steps, *arguments, "-o", "later.pb.gz")
        text = steps.run("go", "tool", "pprof", "-top", "later.pb.gz").stdout
    else:
        text = run_report(steps, *arguments)
    if format_name == "prometheus":
        assert text.startswith("# Selection: from ")
        assert [line.split()[-1] for line in text.splitlines() if line.startswith("mono_gc_pauses_total")] == ["5"]
    elif format_name == "html":
        report, _ = json.JSONDecoder().raw_decode(text, text.index('{"format":"perfc-report"'))
        assert list_methods(report) == {SECOND_STEP, WORKER} and "Selection: from " in text
    else:
        assert "Timeline.ComputeSecond" in text and "Timeline.ComputeFirst" not in text


def test_the_trace_has_samples_and_waits_on_their_threads(steps):
    events = json.loads(run_report(steps, "steps.json", "-f", "trace"))["traceEvents"]
    check_rules(events)
    samples = [event for event in slices(events, "cpu") if WORKER in (event["name"], *event["args"]["callers"])]
    assert sum(sample["args"]["ns"] for sample in samples) == cpu_under(steps.whole, WORKER) > 0
    assert {track_name(events, sample) for sample in samples} == {"Worker"}
    wait = max(slices(events, "wait"), key=lambda event: event["dur"])
    assert track_name(events, wait) == "Victim" and wait["dur"] >= 49_000


@pytest.mark.parametrize(("arguments", "message"), [
    (["--from", "25:00"], "--from needs a time of day"),
    (["--to", ""], "--to needs a time of day"),
    (["--from", "2s", "--to", "1s"], "--from is not before --to"),
    (["--from", "3h"], "--from is after the end"),
    (["--thread", "worker"], "Worker"),
    (["--phase", "frame"], "the phases are: second"),
    (["--top", "0"], "--top needs a number"),
    (["--top", "3", "-f", "json"], "--top is for the text format"),
])
def test_a_bad_selection_is_refused_with_its_cause(steps, arguments, message):
    result = steps.perfc("report", "steps.json", *arguments)
    assert result.returncode != 0 and message in result.stderr and not result.stdout


def test_an_idle_process_wakes_once_a_second_and_is_still_read_fresh(desk):
    process, _ = start_until_ready(desk, "", "idle")
    ticker = wait_for(lambda: get_thread_directories(process.pid).get("perfc"))

    def count_wakeups():
        return int((ticker / "status").read_text().split("\nvoluntary_ctxt_switches:")[1].split()[0])

    time.sleep(2)
    start, first_count = time.monotonic(), count_wakeups()
    time.sleep(3)
    assert count_wakeups() - first_count <= time.monotonic() - start + 1
    ages_ns = []
    for _ in range(5):
        time.sleep(0.4)
        ages_ns.append(time.time_ns() - desk.report(process.pid)["process"]["seen_unix_ns"])
    assert sorted(ages_ns)[-2] < 0.3 * SECOND
    seconds = [wall_ns // SECOND for wall_ns in desk.report(process.pid)["timeline"]["history"]["process.wall_ns"]]
    assert len(set(seconds)) == len(seconds) >= 5


def test_a_report_without_events_omits_its_profiles_from_a_selection(desk):
    result = desk.perfc("report", SOURCE / "tests/fixtures/report-0.1.0.json", "--from", "1ms", "-f", "json")
    assert json.loads(result.stdout)["cpu"] is None and "the cpu profile has no timed events" in result.stderr


def test_the_gate_limits_percentiles_and_names_what_a_phase_allocated(lab):
    result = lab.perfc("run", "--alloc", "-o", "report.json", "--", lab.mono, build_program(), "particles")
    assert result.returncode == 0, result.stderr
    limits = ["frame:gc.allocated_bytes <= 0", "frame:p50.process.wall_ns <= 1s", "frame:p99.process.wall_ns <= 1ns"]
    verdict = check(lab, "report.json", *(word for limit in limits for word in ("--limit", limit)), status=1)
    assert [verdict["rules"][limit.split()[0]]["result"] for limit in limits] == ["regression", "pass", "regression"]
    assert "Particle in Timeline.SpawnParticle()" in verdict["text"] and "Byte[]" not in verdict["text"]
