"""perfc diff, on reports of tests/programs/Checkout.cs and on reports with chosen weights."""

import contextlib
import json

import pytest
from browser import Browser
from heap import BUFFER_BYTES, get_heap_text, send_command, start_leaks
from lab import SOURCE, program

HOSTILE_NAME = "A.</script>`|@user\x1b[31m()"


def record_checkout(lab, name, executable, *arguments, options):
    result = lab.perfc("run", "-q", "-o", name, *options, "--", lab.mono, executable, *arguments)
    assert result.returncode == 0, result.stderr


def save_cpu_report(lab, name, sample_counts):
    """The keys of sample_counts are stacks, leaf first. Each sample is 1 ms."""
    frames = sorted({frame for stack in sample_counts for frame in stack})
    stacks = [{"frames": [frames.index(frame) for frame in stack], "ns": count * 10**6, "samples": count}
              for stack, count in sample_counts.items()]
    split = {"managed_ns": sum(sample_counts.values()) * 10**6, "gc_ns": 0, "jit_ns": 0, "native_ns": 0}
    lab.save(name, {"format": "perfc-report", "version": 1, "process": {"state": "exited"}, "metrics": {}, "frames": frames,
                    "cpu": {"hz": 1000, "stacks": stacks, "split": split}})


def run_diff(lab, *options, files=("old.json", "new.json")):
    result = lab.perfc("diff", *files, *options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout) if "json" in options else result.stdout


def get_weights(rows, name_key="method"):
    return {row[name_key]: (row["old"], row["new"]) for row in rows}


@pytest.fixture
def sampled(desk):
    main = "App.Main()"
    save_cpu_report(desk, "old.json", {("App.Grown()", main): 100, ("App.Noisy()", main): 1000, ("App.Gone()", main): 50,
                                       ("System.String.Concat(string,string)", "App.Log()", main): 10})
    save_cpu_report(desk, "new.json", {("App.Grown()", main): 200, ("App.Noisy()", main): 1120, (HOSTILE_NAME, main): 30,
                                       ("System.String.Concat(string,string)", "App.Log()", main): 70})
    return desk


def test_exact_profiles_of_two_builds_are_compared_by_method_site_and_type(lab):
    source = SOURCE / "tests/programs/Checkout.cs"
    assert lab.run("mcs", "-optimize+", "-define:EXTRA_LAMBDA", "-out:New.exe", source).returncode == 0
    record_checkout(lab, "old.json", program("Checkout"), "linear", 1000, options=["--calls", "--alloc"])
    record_checkout(lab, "new.json", "New.exe", "quadratic", 1000, options=["--calls", "--alloc"])
    assert {row["method"] for row in lab.load("old.json")["calls"]["methods"]} != {
        row["method"] for row in lab.load("new.json")["calls"]["methods"]}, "the lambda was not renumbered"

    calls = run_diff(lab, "--profile", "calls", "-f", "json")
    assert calls["methods"][0] == {"method": "Cart.Contains(int)", "old": 1000, "new": 499_500, "noise": 0, "within_noise": False}
    assert all(row["old"] == row["new"] for row in calls["methods"][1:])
    assert calls["sites"][0]["site"] == "Cart.Contains(int), from Cart.Total(int,bool)"
    allocations = run_diff(lab, "--profile", "alloc", "-f", "json")
    assert get_weights(allocations["types"][:1], "type") == {"Cart[]": (800_000, 8_000_000)}
    assert allocations["methods"][0]["method"] == "Cart.Render(int)" and not allocations["methods"][0]["within_noise"]
    assert allocations["sites"][0]["site"] == "Cart.Render(int): Cart[]"
    everything = run_diff(lab, "-f", "json")
    assert {diff["profile"] for diff in [everything, *everything["others"]]} >= {"alloc", "calls"}


def test_methods_are_ranked_by_growth_and_noise_is_marked(sampled):
    diff = run_diff(sampled, "-f", "json")
    assert [(row["method"], row["within_noise"]) for row in diff["methods"]] == [
        ("App.Noisy()", True), ("App.Grown()", False), ("System.String.Concat(string,string)", False), (HOSTILE_NAME, False),
        ("App.Gone()", False)]
    assert get_weights(diff["sites"], "site")["App.Log()"] == (10**7, 7 * 10**7)
    assert get_weights(diff["inclusive"])["App.Main()"] == (diff["total"]["old"], diff["total"]["new"]) == (1160 * 10**6, 1420 * 10**6)
    rows = [line.split() for line in run_diff(sampled).split("By method\n")[1].splitlines()[1:6]]
    assert (rows[0][0], rows[0][-1], rows[-1][0], rows[-1][-1]) == ("+100", "App.Grown()", "~", "App.Noisy()")


def test_one_long_lock_wait_is_not_noise(desk):
    for name, wait_ns in ("old.json", 10**6), ("new.json", 10**10):
        stack = {"type": "Account", "frames": [0], "ns": wait_ns, "count": 1}
        desk.save(name, {"format": "perfc-report", "version": 1, "process": {"state": "exited"}, "metrics": {},
                         "frames": ["App.Transfer()"], "locks": {"ns": wait_ns, "count": 1, "dropped_ns": 0, "stacks": [stack]}})
    (row,) = run_diff(desk, "--profile", "lock", "-f", "json")["methods"]
    assert (row["new"], row["within_noise"]) == (10**10, False)


def save_exception_report(lab, name, thrown_count, sampled_count=None):
    """One sample stands for sampled_count exceptions. With None, the report has no exception profile."""
    stacks = [] if sampled_count is None else [{"type": "Oops", "frames": [0], "count": sampled_count, "samples": 1}]
    lab.save(name, {"format": "perfc-report", "version": 1, "process": {"state": "exited"}, "frames": ["App.Fail()"],
                    "metrics": {"exceptions.thrown": thrown_count},
                    "exceptions": {"types": [{"type": "Oops", "count": thrown_count}] if thrown_count else [], "stacks": stacks}})


def test_a_run_without_exceptions_has_an_empty_profile(desk):
    save_exception_report(desk, "old.json", 0)
    save_exception_report(desk, "new.json", 500, 500)
    assert get_weights(run_diff(desk, "-f", "json")["methods"]) == {"App.Fail()": (0, 500)}
    save_exception_report(desk, "old.json", 7)  # as under nosites
    result = desk.perfc("diff", "old.json", "new.json")
    assert result.returncode == 2 and "old.json has no exception profile" in result.stderr


@pytest.mark.parametrize(("thrown_count", "is_noise"), [(600, False), (9000, True)], ids=["whole run", "recording"])
def test_exception_types_are_exact_if_the_profile_covers_the_run(desk, thrown_count, is_noise):
    save_exception_report(desk, "old.json", 500, 500)
    save_exception_report(desk, "new.json", thrown_count, 600)
    diff = run_diff(desk, "-f", "json")
    for change in diff["total"], *diff["types"]:
        assert (change["old"], change["new"], change["within_noise"]) == (500, 600, is_noise)


def test_a_kind_that_one_report_lacks_is_named(sampled):
    sampled.save("new.json", {**(report := sampled.load("new.json")), "wall": report["cpu"]})
    result = sampled.perfc("diff", "old.json", "new.json")
    assert result.returncode == 0 and "CPU time" in result.stdout and "old.json has no wall profile" in result.stderr


def test_methods_match_without_their_source_lines(desk):
    for name, line in ("old.json", 10), ("new.json", 12):
        save_cpu_report(desk, name, {(f"App.Run() (App.cs:{line})",): 1, (f"App.Run() (App.cs:{line + 1})",): 2})
        source_lines = [{"frame": frame, "function": "App.Run()", "file": "/src/App.cs", "line": line + frame} for frame in (0, 1)]
        desk.save(name, {**desk.load(name), "source_lines": source_lines})
    assert get_weights(run_diff(desk, "-f", "json")["methods"]) == {"App.Run()": (3 * 10**6, 3 * 10**6)}


def test_names_stay_text_in_a_terminal_and_in_markdown(sampled):
    assert "\x1b" not in run_diff(sampled)
    markdown = run_diff(sampled, "-f", "markdown")
    assert "| `App.Grown()` | 100 ms | 200 ms | **+100 ms** |\n" in markdown
    assert "| `` A.</script>`\\|@user\\x1b[31m() `` |" in markdown


@pytest.mark.parametrize(("old_name", "new_name", "is_match"), [
    ("A.<Run>m__9()", "A.<Run>m__1A()", True),
    ("A+<>c.<Run>b__3_0(int)", "A+<>c.<Run>b__12_1(int)", True),
    ("A+<>c__DisplayClass3_0.<Run>b__0()", "A+<>c__DisplayClass4_0.<Run>b__1()", True),
    ("A+<Run>c__AnonStorey0.<>m__0()", "A+<Run>c__AnonStoreyB.<>m__1()", True),
    ("A+<Run>c__async0.MoveNext()", "A+<Run>c__async2.MoveNext()", True),
    ("A+<Run>d__3.MoveNext()", "A+<Run>d__14.MoveNext()", True),
    ("A.<Run>g__Add|3_0()", "A.<Run>g__Add|4_1()", True),
    ("A.Run.{lambda#0}(int)", "A.Run.{lambda#1.A}(int)", True),
    ("A.<>f__am$cache0", "A.<>f__am$cache1F", True),
    ("A+<>c.<>9__3_0", "A+<>c.<>9__4_1", True),
    ("A+<Run>d__3.<buffer>5__2", "A+<Run>d__3.<buffer>5__3", True),
    ("A.Run", "A.Run(int)", True),
    ("A.<Run>g__Add1|3_0()", "A.<Run>g__Add2|3_0()", False),
    ("A.Run.{lambda#0}(int)", "A.Stop.{lambda#0}(int)", False),
    ("A.Step__1()", "A.Step__2()", False),
    ("A.Run(int)", "A.Run(long)", False),
])
def test_methods_match_without_their_generated_numbers(desk, old_name, new_name, is_match):
    save_cpu_report(desk, "old.json", {(old_name,): 1})
    save_cpu_report(desk, "new.json", {(new_name,): 1})
    assert len(run_diff(desk, "-f", "json")["methods"]) == (1 if is_match else 2)


def test_the_flame_graph_folds_infrastructure_frames(desk):
    for name in "old.json", "new.json":
        save_cpu_report(desk, name, {("App.Work()", "System.Threading.ThreadPoolWorkQueue.Dispatch()"): 1})
    page = run_diff(desk, "-f", "html")
    (graph,) = json.JSONDecoder().raw_decode(page, page.index('{"diff":'))[0]["diff"]["graphs"]
    assert [[graph["names"][index] for index in stack["frames"]] for stack in graph["stacks"]] == [["App.Work()", "[thread pool]"]]


def test_the_page_colors_frames_by_their_change(sampled):
    run_diff(sampled, "-f", "html", "-o", "diff.html")
    with contextlib.closing(Browser()) as browser:
        browser.open(sampled.folder / "diff.html")
        assert {"App.Grown()", "App.Log()"} <= set(browser.texts(".frame.grown"))
        assert browser.texts(".frame.unchanged") == ["App.Noisy()"] and browser.texts(".frame.shrunk") == []
        browser.find(".frame", "App.Grown()").click()
        assert "100 ms to 200 ms (+100 ms)" in browser.texts(".tip")[0]
        browser.find(".old-widths").click()
        assert browser.texts(".frame.shrunk") == ["App.Gone()"]
        assert HOSTILE_NAME.replace("\x1b", "\\x1b") in [row["method"] for row in browser.table("[id='cpu.methods']")]
        assert browser.complaints() == []


@pytest.mark.parametrize(("arguments", "message"), [
    (["old.json"], "two reports"),
    (["old.json", "absent.json"], "absent.json"),
    (["old.json", "new.json", "--profile", "calls"], "old.json has no calls profile"),
    (["old.json", "new.json", "-f", "pprof"], "no format"),
    (["old.json", "new.json", "-o", "new.json"], "new.json"),
    (["old.json", "bare.json"], "no kind of profile in common"),
])
def test_invalid_arguments_are_named(sampled, arguments, message):
    sampled.save("bare.json", {"format": "perfc-report", "version": 1, "process": {"state": "exited"}, "metrics": {}})
    result = sampled.perfc("diff", *arguments)
    assert result.returncode == 2 and message in result.stderr


def test_two_heap_dumps_are_compared_by_type_and_path(sampled):
    process = start_leaks(sampled, "Event 100")
    get_heap_text(sampled, process.pid, "--dump", "old.dump")
    send_command(process, "Event 300")
    get_heap_text(sampled, process.pid, "--dump", "new.dump")
    diff = run_diff(sampled, "-f", "json", files=("old.dump", "new.dump"))
    path = diff["paths"][0]
    assert diff["types"][0]["type"] == "System.Byte[]"
    assert path["path"].startswith("static Prices.Changed") and (path["old"], path["new"]) == (100 * BUFFER_BYTES, 400 * BUFFER_BYTES)
    result = sampled.perfc("diff", "old.dump", "new.json")
    assert result.returncode == 2 and "new.json is not a heap dump" in result.stderr


def test_garbage_that_awaits_a_finalizer_is_on_no_path(desk):
    get_heap_text(desk, start_leaks(desk, "Finalizer 50").pid, "--dump", "heap.dump")
    diff = run_diff(desk, "-f", "json", files=("heap.dump", "heap.dump"))
    assert sum(row["new"] for row in diff["paths"]) == diff["total"]["new"] > 0
