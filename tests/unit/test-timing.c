/* The verdict on times, from runs that are made up so that the truth is known. */
#include <math.h>

#include "cli/gate/judge.h"
#include "cli/gate/looks.h"
#include "tests/unit/suite.h"

static const char *const times[] = { "process.wall_ns", "process.cpu_ns", "gc.pause.total_ns",
                                     "gc.pause.p99_ns", "jit.cpu_ns" };

/* Each time is @typical, with a long tail of slow runs whose mean is @noise times that. */
static void
add_runs (PerfcRuns *runs, GRand *random, guint count, double typical, double noise)
{
    for (; runs->count < count; runs->count++)
        for (size_t i = 0; i < G_N_ELEMENTS (times); i++)
            perfc_runs_add_value (runs, times[i],
                                  (int64_t) (typical * (1 - noise * log (1 - g_rand_double (random)))));
}

static PerfcRuns *
make_runs (GRand *random, guint count, double typical, double noise)
{
    PerfcRuns *runs = perfc_runs_new ();
    runs->runtime = g_strdup ("6.8");
    runs->gc = g_strdup ("sgen");
    add_runs (runs, random, count, typical, noise);
    return runs;
}

static PerfcVerdict *
judge (guint32 seed, guint count, double typical, double factor, double noise)
{
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (PerfcRuns) before = make_runs (random, count, typical, noise);
    g_autoptr (PerfcRuns) after = make_runs (random, count, typical * factor, noise);
    g_autoptr (GPtrArray) budget = perfc_budget_new ();
    return perfc_judge (&(PerfcTrial){ before, after, budget, .interleaved = true, .alpha = PERFC_ALPHA });
}

START_TEST (a_large_and_steady_growth_is_a_regression)
{
    g_autoptr (PerfcVerdict) verdict = judge (1, 10, 1e9, 1.15, 0.01);
    ck_assert_uint_eq (perfc_verdict_count (verdict, PERFC_STATUS_REGRESSION), G_N_ELEMENTS (times));
}

START_TEST (a_certain_growth_under_either_floor_passes)
{
    g_autoptr (PerfcVerdict) small_share = judge (1, 20, 1e9, 1.04, 0.001);
    g_autoptr (PerfcVerdict) small_amount = judge (1, 20, 1e5, 3, 0.001);
    ck_assert_uint_eq (perfc_verdict_count (small_share, PERFC_STATUS_PASS), G_N_ELEMENTS (times));
    ck_assert_uint_eq (perfc_verdict_count (small_amount, PERFC_STATUS_PASS), G_N_ELEMENTS (times));
    ck_assert (!small_share->unsettled && !small_amount->unsettled);
}

START_TEST (a_large_fall_is_an_improvement)
{
    g_autoptr (PerfcVerdict) verdict = judge (1, 10, 1e9, 0.8, 0.01);
    ck_assert_uint_eq (perfc_verdict_count (verdict, PERFC_STATUS_IMPROVED), G_N_ELEMENTS (times));
}

START_TEST (too_few_runs_give_no_verdict_either_way)
{
    g_autoptr (PerfcVerdict) same = judge (1, 5, 1e9, 1, 0.01), slower = judge (1, 5, 1e9, 2, 0.01);
    g_autoptr (PerfcVerdict) enough = judge (1, 6, 1e9, 2, 0.01);
    ck_assert_int_eq (perfc_verdict_status (same), PERFC_STATUS_NO_VERDICT);
    ck_assert_int_eq (perfc_verdict_status (slower), PERFC_STATUS_NO_VERDICT);
    ck_assert_int_eq (perfc_verdict_status (enough), PERFC_STATUS_REGRESSION);
}

START_TEST (a_growth_lost_in_noise_asks_for_more_runs)
{
    g_autoptr (PerfcVerdict) verdict = judge (1, 10, 1e9, 1.15, 2);
    ck_assert_int_eq (perfc_verdict_status (verdict), PERFC_STATUS_NO_VERDICT);
    ck_assert (verdict->unsettled);
}

/* The noise dwarfs the floors, so that the test alone holds the rate. It would be 5 in 100 without Holm. */
START_TEST (noise_alone_blames_about_one_check_in_a_hundred)
{
    guint alarms = 0;
    for (guint32 seed = 0; seed < 1000; seed++) {
        g_autoptr (PerfcVerdict) verdict = judge (seed, 8, 1e9, 1, 2);
        alarms += perfc_verdict_status (verdict) == PERFC_STATUS_REGRESSION;
    }
    ck_assert_uint_le (alarms, 15);
}

static PerfcVerdict *
judge_sequentially (guint32 seed, double factor, double noise)
{
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (PerfcRuns) before = make_runs (random, 0, 0, 0), after = make_runs (random, 0, 0, 0);
    g_autoptr (GPtrArray) budget = perfc_budget_new ();
    for (int index = 0;; index++) {
        add_runs (before, random, perfc_looks[index].run_count, 1e9, noise);
        add_runs (after, random, perfc_looks[index].run_count, 1e9 * factor, noise);
        g_autoptr (PerfcVerdict) verdict = perfc_judge (
            &(PerfcTrial){ before, after, budget, .interleaved = true, .alpha = perfc_looks[index].alpha });
        if (perfc_look_is_final (index, verdict))
            return g_steal_pointer (&verdict);
    }
}

START_TEST (a_clear_case_ends_at_the_first_look)
{
    g_autoptr (PerfcVerdict) slower = judge_sequentially (1, 3, 0.2), same = judge_sequentially (1, 1, 0.005);
    ck_assert_int_eq (perfc_verdict_status (slower), PERFC_STATUS_REGRESSION);
    ck_assert_int_eq (perfc_verdict_status (same), PERFC_STATUS_PASS);
    ck_assert_uint_eq (slower->n_after, 8);
    ck_assert_uint_eq (same->n_after, 8);
}

START_TEST (a_growth_hidden_by_noise_gets_no_early_pass)
{
    for (guint32 seed = 0; seed < 20; seed++) {
        g_autoptr (PerfcVerdict) verdict = judge_sequentially (seed, 1.15, 0.2);
        ck_assert_int_eq (perfc_verdict_status (verdict), PERFC_STATUS_REGRESSION);
    }
}

START_TEST (all_looks_together_keep_the_false_alarm_rate)
{
    double total_alpha = 0;
    for (int index = 0; index < PERFC_LOOK_COUNT; index++)
        total_alpha += perfc_looks[index].alpha;
    ck_assert_double_eq_tol (total_alpha, PERFC_ALPHA, 1e-9);
    guint alarm_count = 0, check_count = g_getenv ("PERFC_STRESS") ? 2000 : 300;
    for (guint32 seed = 0; seed < check_count; seed++) {
        g_autoptr (PerfcVerdict) verdict = judge_sequentially (seed, 1, 2);
        alarm_count += perfc_verdict_status (verdict) == PERFC_STATUS_REGRESSION;
    }
    /* The count is binomial, so the bound is its mean plus three standard deviations. */
    ck_assert_double_le (alarm_count, check_count * PERFC_ALPHA + 3 * sqrt (check_count * PERFC_ALPHA));
}

PERFC_SUITE ("timing", a_clear_case_ends_at_the_first_look, a_growth_hidden_by_noise_gets_no_early_pass,
             all_looks_together_keep_the_false_alarm_rate, a_large_and_steady_growth_is_a_regression,
             a_certain_growth_under_either_floor_passes, a_large_fall_is_an_improvement,
             too_few_runs_give_no_verdict_either_way, a_growth_lost_in_noise_asks_for_more_runs,
             noise_alone_blames_about_one_check_in_a_hundred)
