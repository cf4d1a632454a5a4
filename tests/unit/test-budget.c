#include <string.h>

#include "cli/base/amount.h"
#include "cli/gate/budget.h"
#include "cli/gate/floors.h"
#include "tests/unit/suite.h"

START_TEST (amounts_are_read_as_people_type_them)
{
    static const struct {
        const char *text;
        PerfcUnit unit;
        int64_t amount;
    } cases[] = {
        { "10MB", PERFC_UNIT_BYTES, 10000000 },   { " 1.5 GiB ", PERFC_UNIT_BYTES, 3 << 29 },
        { "64kib", PERFC_UNIT_BYTES, 65536 },     { "2\u00a0KB", PERFC_UNIT_BYTES, 2000 },
        { "4096", PERFC_UNIT_BYTES, 4096 },       { "5MS", PERFC_UNIT_NS, 5000000 },
        { "250 \u00b5s", PERFC_UNIT_NS, 250000 }, { ".5s", PERFC_UNIT_NS, 500000000 },
        { "4.1ms", PERFC_UNIT_NS, 4100000 },      { "2 min", PERFC_UNIT_NS, 120000000000 },
        { "12,000", PERFC_UNIT_COUNT, 12000 },    { "1_000_000", PERFC_UNIT_COUNT, 1000000 },
        { "1e6", PERFC_UNIT_COUNT, 1000000 },     { "0", PERFC_UNIT_COUNT, 0 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
        int64_t amount = -1;
        ck_assert_msg (perfc_amount_parse (cases[i].text, cases[i].unit, &amount, nullptr), "%s",
                       cases[i].text);
        ck_assert_int_eq (amount, cases[i].amount);
    }
}

START_TEST (a_wrong_limit_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        { "gc.alocated_bytes<=1MB", "did you mean \"gc.allocated_bytes\"" },
        { "pause.max<=1ms", "did you mean \"gc.pause.max_ns\"" },
        { "frame:worst.jit.method<=0", "did you mean \"jit.methods\"" },
        { "zzzzzz<=1", "\"perfc metrics\" lists them" },
        { "jit.methods", "has no \"<=\"" },
        { "jit.methods<=", "the value is missing" },
        { "jit.methods<=-1", "is not a count" },
        { "jit.methods<=10.000", "is not a count" },
        { "jit.methods<=5ms", "is not a count" },
        { "gc.allocated_bytes<=1,5MB", "is not a size" },
        { "gc.pause.max_ns<=5MB", "is not a time" },
        { "gc.pause.max_ns<=nan", "is not a time" },
        { "gc.allocated_bytes<=1e30", "too large" },
        { "jit.methods>=5%", "needs \"<=\"" },
        { "jit.methods<=1% or 2%", "one percentage and one amount" },
        { ":jit.methods<=0", "the name of the phase is missing" },
        { "frame:gc.handles<=0", "a phase does not record gc.handles" },
        { "jit.methods<=\xff", "not UTF-8" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
        g_autoptr (GPtrArray) budget = perfc_budget_new ();
        g_autoptr (GError) error = nullptr;
        ck_assert_msg (!perfc_budget_add_limit (budget, cases[i][0], &error), "%s", cases[i][0]);
        ck_assert_msg (strstr (error->message, cases[i][1]), "%s", error->message);
    }
}

static void
expect_rule (const PerfcRule *rule, const char *name, PerfcRuleKind kind, int64_t amount, double share)
{
    ck_assert_str_eq (rule->figure.name, name);
    ck_assert_int_eq (rule->kind, kind);
    ck_assert_int_eq (rule->amount, amount);
    ck_assert_double_eq_tol (rule->share, share, 1e-12);
}

START_TEST (a_budget_has_limits_tolerances_and_phases)
{
    const char *text =
        "# ours\r[Limits]\r ; jit.methods = 0\n  GC.Pause.Max_ns = 5 ms  # a frame\njit.methods >= 1\n"
        "[tolerances]\ngc.allocated_bytes = 2% or 64kB\nexceptions.thrown = \"10\"\njit.methods=off\n"
        "[phase Level: One]\nworst.gc.allocated_bytes <= 0\ncount = +5%\n";
    g_autoptr (GPtrArray) budget = perfc_budget_new ();
    ck_assert (perfc_budget_add_data (budget, text, strlen (text), nullptr));
    ck_assert_uint_eq (budget->len, 7);
    expect_rule (budget->pdata[0], "gc.pause.max_ns", PERFC_RULE_AT_MOST, 5000000, 0);
    expect_rule (budget->pdata[1], "jit.methods", PERFC_RULE_AT_LEAST, 1, 0);
    expect_rule (budget->pdata[2], "gc.allocated_bytes", PERFC_RULE_TOLERANCE, 64000, 0.02);
    expect_rule (budget->pdata[3], "exceptions.thrown", PERFC_RULE_TOLERANCE, 10, 0);
    expect_rule (budget->pdata[4], "jit.methods", PERFC_RULE_OFF, 0, 0);
    expect_rule (budget->pdata[5], "Level: One:worst.gc.allocated_bytes", PERFC_RULE_AT_MOST, 0, 0);
    expect_rule (budget->pdata[6], "Level: One:count", PERFC_RULE_TOLERANCE, 0, 0.05);
}

START_TEST (no_line_of_a_budget_is_dropped_in_silence)
{
    static const char *const cases[][2] = {
        { "", "sets no limit" },
        { "jit.methods = 1\n", "under [limits]" },
        { "[limit]\njit.methods = 1\n", "there is no group [limit]" },
        { "[limits]\njit.methods = 1\njit.methods = 2\n", "twice" },
        { "[limits]\njit.methods = 1\n[limits]\njit.methods = 2\n", "twice" },
        { "[limits]\njit.methods = 1\njit.methods[de] = 2\n", "no metric" },
        { "[limits]\njit.methods: 1\n", "jit.methods: 1" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
        g_autoptr (GPtrArray) budget = perfc_budget_new ();
        g_autoptr (GError) error = nullptr;
        ck_assert_msg (!perfc_budget_add_data (budget, cases[i][0], strlen (cases[i][0]), &error), "%s",
                       cases[i][0]);
        ck_assert_msg (strstr (error->message, cases[i][1]), "%s", error->message);
    }
}

START_TEST (the_floors_cover_the_repeatable_metrics_and_otherwise_times)
{
    bool has_floor[PERFC_N_METRICS] = { false };
    for (const PerfcFloor *floor = perfc_floors; floor->metric != PERFC_METRIC_NONE; floor++)
        has_floor[floor->metric] = true;
    /* The metrics of traced calls have rules of their own. */
    for (PerfcMetric metric = 0; metric < PERFC_N_METRICS; metric++)
        if (perfc_metrics[metric].unit != PERFC_UNIT_NS &&
            !g_regex_match_simple ("^(calls|interop|remoting)\\.", perfc_metrics[metric].name, 0, 0))
            ck_assert_msg (has_floor[metric] == perfc_metrics[metric].repeatable, "%s",
                           perfc_metrics[metric].name);
}

PERFC_SUITE ("budget", amounts_are_read_as_people_type_them, a_wrong_limit_is_refused_with_its_cause,
             a_budget_has_limits_tolerances_and_phases, no_line_of_a_budget_is_dropped_in_silence,
             the_floors_cover_the_repeatable_metrics_and_otherwise_times)
