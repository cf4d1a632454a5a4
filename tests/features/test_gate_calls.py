"""The gate on call counts, and the methods that a failed --against names."""

import shlex

from gate import bench, check, save_runs, with_result
from lab import program

CALL_RULES = {"calls.count", "calls.by_method"}
OTHER_RULES_OFF = [f"--limit={name}<=off" for name in ("gc.allocated_bytes", "gc.heap.peak_live_bytes", "process.cpu_ns")]
QUADRATIC_TEXT = "  Cart.Contains: 1,000 to 499,500 calls, from Cart.Total\n"


def build_command(lab, *arguments):
    return [str(lab.mono), program("Checkout"), *arguments]


def check_baseline(lab, *arguments, status, options=()):
    return check(lab, "--baseline", "base.json", "--runs", 1, *OTHER_RULES_OFF, *options, "--", *build_command(lab, *arguments),
                 status=status)


def test_a_quadratic_loop_fails_with_its_method_and_caller(lab):
    baseline = bench(lab, build_command(lab, "linear", "1000"), "--calls")
    assert baseline["calls"]["methods"]["Cart.Contains(int)"] == 1000
    assert '\n   "Cart.Contains(int)": 1000,\n' in (lab.folder / "base.json").read_text()
    assert with_result(check_baseline(lab, "linear", "1000", status=0), "pass") >= CALL_RULES
    verdict = check_baseline(lab, "quadratic", "1000", status=1, options=["--calls", "-f", "markdown", "-o", "verdict.md"])
    assert with_result(verdict, "regression") == CALL_RULES and QUADRATIC_TEXT in verdict["text"]
    assert verdict["rules"]["calls.count"]["causes"] == [
        {"name": "Cart.Contains", "baseline": 1000, "value": 499_500, "caller": "Cart.Total"}]
    assert "`Cart.Contains`: 1,000 to 499,500 calls, from `Cart.Total`" in (lab.folder / "verdict.md").read_text()


def test_an_unchanged_caller_is_not_blamed_for_a_new_one(desk):
    bench(desk, build_command(desk, "linear", "10000"), "--calls")
    assert "Cart.Contains: 10,000 to 12,000 calls\n" in check_baseline(desk, "audited", "10000", status=1)["text"]


def test_two_percent_more_calls_fail_unless_a_tolerance_allows_them(desk):
    bench(desk, build_command(desk, "linear", "1000"), "--calls")
    assert "Cart.Contains: 1,000 to 1,120 calls" in check_baseline(desk, "linear", "1120", status=1)["text"]
    check_baseline(desk, "linear", "1120", status=0, options=["--limit=calls.count<=+5%"])
    assert not CALL_RULES & check_baseline(desk, "quadratic", "1000", status=0, options=["--limit=calls.count<=off"])["rules"].keys()
    check_baseline(desk, "linear", "1000", status=1, options=["--limit=calls.count<=6000"])


def test_a_count_that_varies_neither_fails_nor_hides_a_regression(desk):
    baseline = bench(desk, build_command(desk, "linear", "1000", "counter"), "--calls")
    minimum, maximum = baseline["calls"]["methods"]["Checkout.Poll()"]
    assert minimum < maximum
    check_baseline(desk, "linear", "1000", "counter", status=0)
    verdict = check_baseline(desk, "linear", "1120", "counter", status=1)
    assert [cause["name"] for cause in verdict["rules"]["calls.count"]["causes"]] == ["Cart.Contains"]


def test_a_count_that_varies_only_in_the_check_does_not_fail(desk):
    baseline = bench(desk, build_command(desk, "linear", "1000", "counter"), "--calls")
    baseline["calls"]["methods"]["Checkout.Poll()"] = 1
    desk.save("base.json", baseline)
    check_baseline(desk, "linear", "1000", "counter", status=0)


def test_a_renamed_method_does_not_fail(desk):
    baseline = bench(desk, build_command(desk, "linear", "20000"), "--calls")
    methods = baseline["calls"]["methods"]
    methods["Cart.Has(int)"] = methods.pop("Cart.Contains(int)")
    desk.save("base.json", baseline)
    check_baseline(desk, "linear", "20000", status=0)


def test_the_baseline_stays_small_and_keeps_its_filter(desk):
    calls = bench(desk, build_command(desk, "linear", "1000", "counter"), "--calls=all, -Checkout.Poll")["calls"]
    assert calls["filter"] == "all,-Checkout.Poll" and 300 <= len(calls["methods"]) <= 500 and calls["unlisted_total"] > 0
    check_baseline(desk, "linear", "1000", "counter", status=0)
    verdict = check_baseline(desk, "linear", "1000", "counter", status=3, options=["--calls=Cart"])
    assert "another filter" in verdict["rules"]["calls.count"]["reason"]


def test_missing_or_invalid_counts_give_no_pass(desk):
    command = build_command(desk, "linear", "10")
    bench(desk, command)
    assert "perfc bench --calls" in check_baseline(desk, "linear", "10", status=3, options=["--calls"])["text"]
    result = desk.perfc("bench", "-o", "empty.json", "--runs", 1, "--calls=Absent", "--", *command)
    assert result.returncode == 3 and "selected no method" in result.stderr and not (desk.folder / "empty.json").exists()
    valid = {"filter": "", "unlisted_total": 0, "unlisted_maximum": 0, "methods": {}}
    for change in ({"methods": {"A.B()": [2, 1]}}, {"methods": {"A.B()": -1}}, {"filter": "A --debug"}, {"unlisted_total": None}):
        save_runs(desk, "corrupt.json", {}, calls={**valid, **change})
        result = desk.perfc("check", "--baseline", "corrupt.json", "corrupt.json")
        assert result.returncode == 2 and '"calls"' in result.stderr


def test_a_failed_against_names_the_methods_that_grew(desk):
    old, new = (build_command(desk, version, "12000") for version in ("linear", "quadratic"))
    verdict = check(desk, "--against", shlex.join(old), "--runs", 6, "--limit=gc.heap.peak_live_bytes<=off", "--", *new, status=1)
    assert verdict["rules"]["process.cpu_ns"]["causes"][0]["name"] in ("Cart.Contains(int)", "Cart.Total(int,bool)")
    assert verdict["rules"]["gc.allocated_bytes"]["causes"][0]["name"] == "Cart.Render(int): Cart[]"
