"""perfc report --format html, in headless Chromium."""

import json
import random
import re
import signal
import time

import pytest
from html_pages import BARE, TIME_RANGES, flames, open_page, with_stacks
from lab import SOURCE, program, wait_for
from selenium.webdriver import ActionChains

HOSTILE = "</script><!--<img src=x onerror=alert(1)>@@report@@&lt;\u202e\x1b"
HOSTILE_SHOWN = HOSTILE.replace("\u202e", "\\u202e").replace("\x1b", "\\x1b")
PLAIN_LOCALE = {"LC_ALL": "C"}  # Under C.UTF-8, Mono throws and catches an exception of its own.
EXCEPTIONS = "[id='exceptions.types']"


def findings(browser):
    return dict(zip(browser.texts(".finding h3"), browser.texts(".finding p")))


def test_findings_come_first_and_say_what_the_program_did(browser, lab):
    process = lab.start_module("quiet", program("Eventful"), 4, "main", "wait")
    while process.stdout.readline() not in ("ready\n", ""):
        pass
    wait_for(lambda: lab.report(process.pid)["dynamic_methods"]["sites"][0]["survived"] == 300)  # on a tick
    process.send_signal(signal.SIGKILL)
    process.wait()
    open_page(browser, lab, process.pid)
    found = findings(browser)
    assert browser.texts("h2")[0] == "Findings" and next(iter(found)).startswith("The process DIED after")
    assert found["Possible leak of dynamic methods"] == "Eventful.Register() keeps 300 of the 300 that it made."
    assert found[f"Exceptions: {lab.report(process.pid)['metrics']['exceptions.thrown']:,} thrown"].startswith("Most often System.FormatException (1,200).")
    assert any(text.startswith("5 by Eventful.Tidy") for text in found.values())
    worst = re.search("Worst pause: [^,]+", lab.perfc("report", process.pid).stdout)[0]
    assert any(title.startswith(worst) for title in found)
    assert browser.evaluate("[...document.querySelectorAll('main a')].every(a => document.getElementById(a.hash.slice(1)))")


def test_the_pause_chart_says_what_it_covers(browser, desk):
    count = desk.profile(program("Eventful"), 10).metrics["gc.pause.count"]
    plotted = "charts[0].plot.data.slice(1).flat().filter(ns => ns != null)"
    open_page(browser, desk)
    assert browser.texts("#coverage")[0].startswith(f"Every pause of the run is shown: {count}.")
    assert len(browser.evaluate(plotted)) == count

    metrics = desk.profile(program("Eventful"), 4000).metrics
    open_page(browser, desk)
    points, coverage = browser.evaluate(plotted), browser.texts("#coverage")[0]
    assert coverage.startswith(f"{len(points):,} of {metrics['gc.pause.count']:,} pauses are shown. The collections since")
    assert max(points) == metrics["gc.pause.max_ns"]
    distribution = browser.evaluate("charts[1].plot.data[1].filter(count => count >= 1)")
    assert sum(distribution) == metrics["gc.ephemeral.count"]


def test_what_is_no_longer_kept_of_a_long_run_shows_as_a_mean(browser, desk):
    report = desk.profile(program("Eventful"), 300).report
    del report["timeline"]
    day = 86400 * 10 ** 9
    report["process"]["start_ns"] += day
    report["metrics"]["process.wall_ns"] += day
    for record in report["gc"]["recent"] + report["gc"]["worst_pauses"]:
        record.update({key: record[key] + 2 * day for key in ("start_ns", "end_ns") if key in record})
    report["history"] = {"process.wall_ns": [0, day // 4, day], "gc.ephemeral.count": [0, 10, 40],
                         "gc.full_blocking.count": [0, 0, 10], "gc.pause.total_ns": [0, 10 ** 7, 33 * 10 ** 7]}
    open_page(browser, desk, report)
    ActionChains(browser.driver, duration=0).move_to_element(browser.find("#pauses .u-over")).perform()
    assert wait_for(lambda: browser.texts("#pauses .tip")[0]).endswith("mean pause per collection: 8.00 ms")
    browser.find("#coverage button").click()
    browser.settle()
    start, end = browser.evaluate(TIME_RANGES)[0]
    assert end - start < 60 and sum(start <= second <= end for second in browser.evaluate("charts[0].plot.data[0]")) >= 256


def test_dragging_zooms_every_chart_and_a_double_click_goes_back(browser, desk):
    desk.profile(program("Eventful"), 10)
    open_page(browser, desk)
    whole, chart = browser.evaluate(TIME_RANGES), browser.find("#pauses .u-over")
    ActionChains(browser.driver, duration=0).move_to_element(chart).click_and_hold().move_by_offset(200, 0).release().perform()
    browser.settle()
    [(start, end)] = {tuple(pair) for pair in browser.evaluate(TIME_RANGES)}
    assert start == pytest.approx(whole[0][1] / 2, rel=0.02) and start < end < whole[0][1]
    ActionChains(browser.driver, duration=0).double_click(chart).perform()
    browser.settle()
    assert browser.evaluate(TIME_RANGES) == whole


def test_pointing_at_a_pause_names_it(browser, desk):
    worst = desk.profile(program("Eventful"), 0).report["gc"]["worst_pauses"][0]
    open_page(browser, desk)
    chart = browser.find("#pauses .u-over")
    x, y = browser.evaluate("(({plot}, ns) => [plot.valToPos(plot.data[0][plot.data.find(s => s.includes(ns)).indexOf(ns)], 'x')"
                            " - plot.over.clientWidth / 2, plot.valToPos(ns, 'y') - plot.over.clientHeight / 2])"
                            "(charts[0], arguments[0])", worst["duration_ns"])
    ActionChains(browser.driver, duration=0).move_to_element_with_offset(chart, round(x), round(y)).perform()
    browser.settle()
    time_of_day = time.strftime("%F %T", time.localtime(worst["start_unix_ns"] // 10 ** 9))
    assert f"#{worst['index']}\n{worst['reason']}\n{time_of_day}" in browser.texts("#pauses .tip")[0]


def test_tables_sort_by_value_and_show_all_rows_on_request(browser, desk):
    desk.profile(program("Eventful"), 0, env=PLAIN_LOCALE)
    open_page(browser, desk)

    def sorted_by(heading):
        browser.find(f"{EXCEPTIONS} th button", heading).click()
        return [row["count"] for row in browser.table(EXCEPTIONS)]

    assert sorted_by("count") == ["1,200", "90", "7"]
    assert sorted_by("count") == ["7", "90", "1,200"]
    assert sorted_by("type") == ["90", "1,200", "7"]
    assert len(browser.table("[id='jit.slowest']")) == 10
    browser.find("[id='jit.slowest'] .link").click()
    assert len(browser.table("[id='jit.slowest']")) == len(desk.load("report.json")["jit"]["slowest"])


def test_a_very_long_table_grows_by_steps_and_sorts_all_its_rows(browser, desk):
    open_page(browser, desk, with_stacks({f"Method{n}": n for n in range(1, 2001)}))
    browser.find("[id='cpu.methods'] .link", "Show 500 more of 2,000").click()
    browser.find("[id='cpu.methods'] th button", "method").click()
    assert [row["method"] for row in browser.table("[id='cpu.methods']")] == [f"Method{n}" for n in range(1, 511)]


def test_every_table_of_the_text_report_is_there_with_the_same_figures(browser, desk):
    report, dice = desk.profile(program("Eventful"), 0).report, random.Random(2)
    report["threads"]["list"] = [{"name": f"t{n}", "allocated_bytes": dice.randrange(10 ** (16 - n)), "live": None, "id": n,
                                  "cpu_ns": dice.randrange(10 ** (5 + n)), "lock_wait_ns": 999_500 * 10 ** n // 1000}
                                 for n in range(10)]
    open_page(browser, desk, report)
    text = desk.perfc("report", "edited.json").stdout
    tables = {re.sub(r" \(top.*", "", part.splitlines()[0]): part.splitlines()[2:] for part in text.split("\n\n")[1:]}
    assert sorted(set(tables) - {"Last collections", "Longest lock waits", "The timeline is complete from",
                                 "Sites of the top types, by exceptions thrown (estimated from samples)"} - set(browser.texts("h2, h3"))) == []
    shown = [[*list(row.values())[1:], row["name"]] for row in browser.table("[id='threads.list']")]
    assert sorted(shown) == sorted(re.split(" {2,}", line.strip()) for line in tables["Threads"])


def test_hostile_names_stay_text(browser, desk):
    report = desk.profile(program("Eventful"), 0, HOSTILE).report
    report["process"].update(name=HOSTILE, runtime="<b>", gc="<b>")
    report["exceptions"]["types"][0]["type"] = report["dynamic_methods"]["sites"][0]["site"] = HOSTILE
    report["gc"]["worst_pauses"][0]["reason"] = report["gc"]["recent"][-1]["reason"] = "<img src=x>"
    report["phases"] = {HOSTILE: {"count": 2}, "__proto__": {"count": 1}}
    report["others"] = [json.loads(json.dumps(report))]
    open_page(browser, desk, report)
    browser.find("[id='gc.recent'] summary").click()
    assert wait_for(lambda: browser.table("[id='gc.recent']"))[0]["reason"] == "<img src=x>"
    assert browser.texts("img, b") == [] and len(browser.texts("script")) == 3
    assert browser.texts("h1") == [HOSTILE_SHOWN] and browser.driver.title.startswith(HOSTILE_SHOWN)
    assert HOSTILE_SHOWN in browser.texts(".command")[0]
    assert HOSTILE_SHOWN in [row["name"] for row in browser.table("[id='threads.list']")]
    assert [row["phase"] for row in browser.table("#phase-totals")] == [HOSTILE_SHOWN, "__proto__"]
    assert findings(browser)["Possible leak of dynamic methods"].startswith(HOSTILE_SHOWN)
    assert json.loads(browser.texts("#report")[0]) == desk.report("edited.json")


def test_each_process_can_be_shown(browser, desk):
    both = f"{desk.mono} {program('Eventful')} 0; {desk.mono} {program('Empty')}"
    assert desk.perfc("run", "-o", "report.json", "--", "sh", "-c", both, env=PLAIN_LOCALE).returncode == 0
    open_page(browser, desk)
    for name, exception_types in ("Empty", 0), ("Eventful", 3):
        browser.find("#processes td button", name).click()
        assert browser.texts("h1") == [name] and len(browser.table(EXCEPTIONS)) == exception_types


@pytest.mark.parametrize("megabytes, seconds, growing", [
    (lambda t: 50 + t, 600, True),
    (lambda t: 50 + t + t % 10 * 20, 600, True),  # a leak under a heap that fills and empties
    (lambda t: 50 + t % 10 * 20, 600, False),
    (lambda t: 50 + min(t, 60), 600, False),  # it has levelled off
    (lambda t: 5000 + t, 600, False),  # too little to matter
    (lambda t: 50 + t, 5, False),  # start-up
])
def test_growth_is_a_finding_only_while_it_goes_on(browser, desk, megabytes, seconds, growing):
    history = {"process.wall_ns": [t * seconds * 10 ** 7 for t in range(101)],
               "gc.heap.los_bytes": [megabytes(t) * 10 ** 6 for t in range(101)]}
    open_page(browser, desk, {**BARE, "history": history})
    assert ("large objects +" in findings(browser).get("Still growing after start-up", "")) == growing
    assert browser.texts("#growth .badge") == ["growing"] * growing
    assert browser.texts("#growth h3") == ["Resident memory", "Managed heap", "Large objects", "JIT code",
                                           "Live dynamic methods", "Dynamic assemblies"]
    assert browser.texts("#growth p") == ["Not measured in this process."] * 5
    assert set(browser.texts(".figures strong")) == {"-"}


def test_the_page_follows_the_colour_scheme_and_fits_a_phone(browser, desk):
    desk.profile(program("Eventful"), 0)
    open_page(browser, desk)
    look = "[getComputedStyle(document.body).backgroundColor, document.querySelector('canvas').toDataURL()]"
    light = browser.evaluate(look)
    browser.emulate(scheme="dark")
    wait_for(lambda: all(now != before for now, before in zip(browser.evaluate(look), light)))
    browser.emulate(width=360)
    wait_for(lambda: browser.evaluate("document.documentElement.scrollWidth") == 360)


def test_without_scripts_the_page_has_the_summary_and_the_licence(browser, desk):
    summary = desk.profile(program("Empty")).stderr
    browser.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        assert desk.perfc("report", "report.json", "--format", "html", "-o", "report.html").returncode == 0
        browser.load(desk.folder / "report.html")
        assert browser.texts("pre") == [summary, (SOURCE / "third_party/uplot/LICENSE").read_text()]
    finally:
        browser.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})


def test_the_embedded_uplot_is_the_one_that_is_pinned():
    version = json.loads((SOURCE / "package.json").read_text())["dependencies"]["uplot"]
    assert f"(v{version})" in (SOURCE / "third_party/uplot/uPlot.iife.min.js").read_text().splitlines()[0]


def test_a_flame_graph_zooms_searches_and_turns_over(browser, desk):
    open_page(browser, desk, with_stacks({"N.A.Main;N.A.Walk;N.A.Walk;N.B.Add": 300, "N.A.Main;N.A.Walk": 300,
                                          "N.A.Main;N.B..ctor;N.B.Add": 160, "N.A.Main;N.B..ctor;[GC]": 240}))
    whole = [(0, "all", 100), (1, "N.A.Main", 100), (2, "N.A.Walk", 60), (2, "B..ctor", 40),
             (3, "A.Walk", 30), (3, "[GC]", 24), (3, "B.Add", 16), (4, "B.Add", 30)]
    assert flames(browser) == whole
    assert [(row["method"], row["self share"], row["total share"]) for row in browser.table("[id='cpu.methods']")[:2]] == [
        ("N.B.Add", "46.0%", "46.0%"), ("N.A.Walk", "30.0%", "60.0%")]
    assert "The method with the most self time is N.B.Add (46.0%)." in findings(browser).values()

    browser.find("#cpu .frame", "B..ctor").click()
    assert flames(browser) == [*whole[:2], (2, "N.B..ctor", 100), (3, "[GC]", 60), (3, "B.Add", 40)]
    assert browser.texts("#cpu .tip") == ["N.B..ctor\n400 ms, 40.0% of all"]
    browser.find("#cpu button.control", "Reset zoom").click()
    assert flames(browser) == whole

    browser.find("#cpu input[type=search]").send_keys("walk")  # One stack has it twice, and counts once.
    assert browser.texts("#cpu .matched") == ["Matched: 600 ms, 60.0% of all"]
    assert flames(browser, "#cpu .match") == [(2, "N.A.Walk", 60), (3, "A.Walk", 30)]
    browser.find("#cpu label", " Leaves first").click()
    assert flames(browser)[1:4] == [(1, "B.Add", 46), (1, "A.Walk", 30), (1, "[GC]", 24)]
    browser.find("#cpu label", " Only matching stacks").click()
    assert sorted(flames(browser)[:3]) == [(0, "all that match", 100), (1, "N.A.Walk", 50), (1, "N.B.Add", 50)]


def test_a_search_finds_a_frame_that_is_too_narrow_to_draw_and_its_name_stays_text(browser, desk):
    name = HOSTILE.replace(";", "")
    open_page(browser, desk, with_stacks({"Main": 100000, f"Main;{name}": 1}))
    assert len(flames(browser)) == 2
    browser.find("#cpu label", " Only matching stacks").click()
    browser.find("#cpu input[type=search]").send_keys("<img")
    browser.find("#cpu .match").click()
    shown = HOSTILE_SHOWN.replace(";", "")
    assert flames(browser, "#cpu .match") == [(2, shown, 100)] and browser.texts("#cpu .tip")[0].startswith(shown)
    assert browser.texts("img") == []


def test_flame_graphs_show_where_a_program_spent_its_time_and_memory(browser, lab):
    run = lab.perfc("run", "--cpu", "--alloc", "-o", "report.json", "--", lab.mono, program("Flames"))
    assert run.returncode == 0, run.stderr
    open_page(browser, lab)
    for section in "#cpu", "#allocations":
        widths = {label: width for _, label, width in reversed(flames(browser, f"{section} .frame"))}
        assert widths["Flames.Heavy()"] / widths["Flames.Main()"] == pytest.approx(0.75, abs=0.12)
        assert widths["Flames.Light()"] / widths["Flames.Main()"] == pytest.approx(0.25, abs=0.12)
    assert widths["new System.Int64[]"] == pytest.approx(75, abs=12)
    most = browser.table("[id='allocations.types']")[0]
    assert most["type"] == "System.Int64[]" and 400_000 <= int(most["count"].replace(",", "")) < 400_010


def test_a_census_shows_what_grew(browser, desk):
    def alive(name, now, previous, first):
        return {"type": name, "bytes": now, "count": 1, "previous_bytes": previous, "previous_count": 1,
                "first_bytes": first, "first_count": 1}

    open_page(browser, desk, {**BARE, "census": {"number": 3, "types": [alive("A", 7500, 9000, 7500), alive("B", 2500, 500, 0)]}})
    browser.find("#census th button", "since the previous").click()
    assert [list(row.values()) for row in browser.table("#census")] == [
        ["B", "1", "2.50 kB", "25.0%", "+2.00 kB", "+2.50 kB"], ["A", "1", "7.50 kB", "75.0%", "-1.50 kB", "0 B"]]


def test_an_unhandled_exception_is_shown_as_text(browser, desk):
    desk.profile(program("Termination"), "throw", HOSTILE, status=1)
    open_page(browser, desk)
    assert findings(browser)["Unhandled System.InvalidOperationException"] == HOSTILE_SHOWN
    assert browser.texts(".stack-trace")[0].startswith("Termination.Fail ")


def test_several_processes_have_true_start_times_and_a_warning_of_lost_ones(browser, desk):
    def make_report(name, start_ns, **keys):
        return {**BARE, "process": {"state": "exited", "name": name, "start_ns": start_ns, **keys}}

    others = [make_report("first", 1_000_000_000), make_report("second", 3_000_000_000)]
    open_page(browser, desk, {**make_report("subject", 6_000_000_000, lost_others=2), "others": others})
    assert browser.texts("#processes tbody td:nth-child(4)") == ["5.00 s", "0 ns", "2.00 s"]
    assert findings(browser)["The report is incomplete"] == "The records of 2 more Mono processes are missing."


def test_a_report_of_the_first_release_opens(browser, desk):
    open_page(browser, desk, SOURCE / "tests/fixtures/report-0.1.0.json")
    assert browser.texts("h1") == ["Shop"] and "1 other process died" in findings(browser)
    assert browser.evaluate("['cpu', 'allocations', 'census', 'phases', 'processes'].every(id => document.getElementById(id))")
