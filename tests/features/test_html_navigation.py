"""The HTML report's time range, filters, links and keyboard use, in headless Chromium."""

import time

import pytest
from html_pages import BARE, TIME_RANGES, flames, open_page, with_stacks
from lab import program, wait_for
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

SECOND = 10 ** 9
START_NS, START_UNIX_SECONDS = 5000 * SECOND, 1_800_000_000


def create_timed_report(first_kept_second=0):
    """100 s with a 1 ms sample each second: thread 7 runs Early for 60 s, then threads 8 and 9 alternate in Late."""
    report = with_stacks({"Main;Early": 60, "Main;Late": 40})
    seconds = range(first_kept_second, 100)
    report["cpu"]["events_since_ns"] = START_NS + first_kept_second * SECOND
    report["cpu"]["events"] = {
        "time_ns": [START_NS + second * SECOND + SECOND // 2 for second in seconds],
        "thread_id": [7 if second < 60 else 8 + second % 2 for second in seconds], "stack": [int(second >= 60) for second in seconds],
        "ns": [10 ** 6] * len(seconds), "samples": [1] * len(seconds), "work": [0] * len(seconds)}
    threads = [{"name": "Main", "id": 7}, {"name": "<b>Worker", "id": 8}, {"name": "<b>Worker", "id": 9}]
    return {**report, "metrics": {"process.wall_ns": 100 * SECOND}, "threads": {"list": threads},
            "process": {"state": "exited", "start_ns": START_NS, "start_unix_ns": START_UNIX_SECONDS * SECOND}}


def get_time_range(browser):
    browser.settle()
    return browser.evaluate(TIME_RANGES)[0]


def get_self_times(browser):
    return {row["method"]: row["self"] for row in browser.table("[id='cpu.methods']") if row["method"] != "Main"}


def is_unobscured(browser, selector):
    return browser.evaluate("(e => (r => document.elementFromPoint(r.left + r.width / 2, r.top + r.height / 2) === e)"
                            "(e.getBoundingClientRect()))(document.querySelector(arguments[0]))", selector)


def test_a_drag_that_leaves_the_chart_filters_the_profile_to_the_dragged_range(browser, desk):
    open_page(browser, desk, create_timed_report())
    chart = browser.find("#cpu .u-over")
    drag = ActionChains(browser.driver, duration=0).move_to_element(chart).click_and_hold()
    drag.move_by_offset(round(0.4 * chart.size["width"]), 0).move_by_offset(0, 150).release().perform()
    assert get_time_range(browser) == pytest.approx([50, 90], abs=0.3)
    assert flames(browser)[2:] == [(2, "Late", 75), (2, "Early", 25)]
    assert get_self_times(browser) == {"Late": "30.0 ms", "Early": "10.0 ms"} and browser.texts("#cpu .coverage") == [""]
    clock_time = time.strftime("%T", time.localtime(START_UNIX_SECONDS + 60))
    assert f"60 s\n{clock_time}" in browser.evaluate("charts[0].plot.axes[0]._values")


def test_the_time_range_follows_keys_touch_and_buttons(browser, desk):
    open_page(browser, desk, create_timed_report(), width=390)
    browser.find("#cpu .u-over").send_keys("+", Keys.ARROW_RIGHT)
    assert get_time_range(browser) == [37.5, 87.5]
    browser.find("#time-range button", "Reset").click()
    assert get_time_range(browser) == [0, 100]
    box = browser.evaluate("arguments[0].getBoundingClientRect()", browser.find("#cpu .u-over"))
    for event_type, fractions in ("touchStart", [0.2]), ("touchMove", [0.4]), ("touchMove", [0.7]), ("touchEnd", []):
        points = [{"x": box["left"] + fraction * box["width"], "y": box["top"] + 20} for fraction in fractions]
        browser.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": points})
    assert get_time_range(browser) == pytest.approx([20, 70], abs=1)
    assert browser.evaluate("[...document.querySelectorAll('td')].every(cell => cell.getBoundingClientRect().right <= 390)")


def test_the_thread_filter_selects_events_and_reports_missing_ones(browser, desk):
    open_page(browser, desk, create_timed_report(first_kept_second=40))
    assert get_self_times(browser) == {"Early": "60.0 ms", "Late": "40.0 ms"} and browser.texts("#cpu .coverage") == [""]
    Select(browser.find("#thread-filter")).select_by_visible_text("<b>Worker (2 threads)")
    assert get_self_times(browser) == {"Late": "40.0 ms"}
    browser.find("[id='threads.list'] td button", "Main").click()
    assert get_self_times(browser) == {"Early": "20.0 ms"}
    assert f"complete only from {time.strftime('%T', time.localtime(START_UNIX_SECONDS + 40))}" in browser.texts("#cpu .coverage")[0]
    browser.find("#cpu .u-over").send_keys("+", "+", Keys.ARROW_RIGHT)
    assert browser.texts("#cpu .coverage") == [""]


def test_a_recorded_run_is_filtered_by_kind_and_time(browser, desk):
    assert desk.perfc("run", "--cpu", "--alloc", "-o", "report.json", "--", desk.mono, program("Flames")).returncode == 0
    open_page(browser, desk)
    Select(browser.find("#kind-filter")).select_by_visible_text("Allocations")
    assert not browser.find("#cpu").is_displayed()
    browser.find("#allocations .u-over").send_keys("+")
    report, (first, last) = desk.load("report.json"), get_time_range(browser)
    events, start_ns = report["allocations"]["events"], report["process"]["start_ns"]
    expected = sum(count for ns, count in zip(events["time_ns"], events["count"]) if first <= (ns - start_ns) / SECOND <= last)
    assert 0 < expected < sum(events["count"]) and f"count: {expected:,}." in browser.texts("#allocations .summary")[0]
    browser.find("[id='allocations.types'] td button", "System.Int64[]").click()
    assert browser.texts("#allocations .match")[0] == "new System.Int64[]"
    browser.find("nav a", "CPU").click()
    assert browser.find("#cpu").is_displayed()


def test_a_table_row_and_a_search_scroll_to_their_frames(browser, desk):
    callers = ";".join(f"Caller{depth}" for depth in range(80))
    open_page(browser, desk, with_stacks({f"{callers};Add": 10, "Caller0;AddRange": 30}))
    browser.find("[id='cpu.methods'] td button", "Add").click()
    assert flames(browser, "#cpu .match") == [(81, "Add", 100)] and is_unobscured(browser, "#cpu .match")
    browser.find("#cpu label", " Leaves first").click()
    assert flames(browser, "#cpu .match") == [(1, "Add", 100)] and is_unobscured(browser, "#cpu .match")
    browser.find("#cpu label", " Only matching stacks").click()
    browser.find("#cpu input[type=search]").send_keys(Keys.CONTROL, "a", Keys.NULL, '"Caller1"')
    assert is_unobscured(browser, "#cpu .match")


def test_a_flame_graph_is_one_tab_stop_and_keeps_its_zoom_when_inverted(browser, desk):
    open_page(browser, desk, with_stacks({"Main;Load;Add": 50, "Main;Save;Add": 30, "Main;Save;Write": 10}))
    browser.find("#cpu .frame").send_keys(Keys.ARROW_DOWN, Keys.ARROW_DOWN, Keys.ARROW_RIGHT, Keys.ENTER)
    assert browser.texts("#cpu .frame:not([tabindex='-1'])") == ["Save"]
    zoomed = flames(browser)
    browser.find("#cpu label", " Leaves first").click()
    assert flames(browser)[:3] == [(0, "all under Save", 100), (1, "Add", 75), (1, "Write", 25)]
    browser.find("#cpu label", " Leaves first").click()
    assert flames(browser) == zoomed


def test_short_names_keep_generic_arguments_and_signatures(browser, desk):
    expected = {
        "Shop.Cart.Add(string,Shop.Item[])": "Cart.Add(string,Item[])",
        "System.Collections.Generic.Dictionary<TKey,TValue>.Add(TKey,TValue)": "Dictionary<TKey,TValue>.Add(TKey,TValue)",
        "N.Comparer<N.List<Mono.CSharp.Expr>>.Equals": "Comparer<List<Expr>>.Equals",
        "N.List<N.T>..ctor(int) (List.cs:42)": "List<T>..ctor(int) (List.cs:42)",
        "N.Cart.<Load>d__3.MoveNext()": "<Load>d__3.MoveNext()",
        "new System.Collections.Generic.List<System.String>[]": "new List<String>[]",
        "malloc [libc.so.6]": "malloc [libc.so.6]",
        "operator new(unsigned long) [libstdc++.so.6]": "operator new(unsigned long) [libstdc++.so.6]",
    }
    open_page(browser, desk, with_stacks(dict.fromkeys(expected, 1)))
    assert sorted(browser.texts("#cpu .frame")[1:]) == sorted(expected.values())


def test_the_selected_process_survives_reload_and_back(browser, desk):
    first, second = ({**BARE, "process": {"state": "exited", "name": name, "command": ["mono", f"{name}.exe"]}} for name in "AB")
    open_page(browser, desk, {**first, "others": [second]})
    assert [row["command"] for row in browser.table("#processes")] == ["mono A.exe", "mono B.exe"]
    browser.find("#processes td button", "B").click()
    browser.find("nav a", "Tables").click()
    browser.driver.refresh()
    browser.driver.back()
    assert browser.texts("h1") == ["B"]
    browser.driver.back()
    wait_for(lambda: browser.texts("h1") == ["A"])
