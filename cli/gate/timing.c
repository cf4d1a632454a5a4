#include "cli/gate/timing.h"

#include "cli/gate/statistics.h"

/* A growth of this many bounds is no pass, even if it is not significant. */
constexpr int UNSETTLED_BOUNDS = 2;

static const PerfcTiming *
timing_at (const GArray *timings, guint position)
{
    return &g_array_index (timings, PerfcTiming, position);
}

static double *
test_all (const GArray *timings, bool for_growth)
{
    double *p = g_new (double, timings->len);
    for (guint i = 0; i < timings->len; i++) {
        const PerfcTiming *timing = timing_at (timings, i);
        p[i] = for_growth ? perfc_mann_whitney (timing->before, timing->after)
                          : perfc_mann_whitney (timing->after, timing->before);
    }
    perfc_holm (p, timings->len);
    return p;
}

/* Whether the runs show, at the level @alpha, that the growth is within its bound. */
static bool
is_surely_within (const PerfcTiming *timing, double alpha)
{
    g_autoptr (GArray) at_bound = perfc_sample_new ();
    for (guint i = 0; i < timing->before->len; i++) {
        int64_t value =
            perfc_known_or (perfc_sum (perfc_sample_at (timing->before, i), timing->finding->bound), INT64_MAX);
        g_array_append_val (at_bound, value);
    }
    return perfc_mann_whitney (timing->after, at_bound) <= alpha;
}

bool
perfc_timings_judge (const GArray *timings, double alpha)
{
    g_autofree double *p_slower = test_all (timings, true), *p_faster = test_all (timings, false);
    guint fewest = perfc_mann_whitney_fewest (alpha / MAX (timings->len, 1));
    bool settled = true;
    for (guint i = 0; i < timings->len; i++) {
        const PerfcTiming *timing = timing_at (timings, i);
        PerfcFinding *finding = timing->finding;
        guint count = MIN (timing->before->len, timing->after->len);
        finding->change = perfc_sample_shift (timing->before, timing->after);
        if (count < fewest) {
            perfc_finding_set (finding, PERFC_STATUS_NO_VERDICT,
                               "has too few runs to be judged: %u, where it takes --runs %u or more", count,
                               fewest);
            continue;
        }
        finding->p = p_slower[i];
        finding->status = p_faster[i] <= alpha && -finding->change > finding->bound ? PERFC_STATUS_IMPROVED
                                                                                    : PERFC_STATUS_PASS;
        if (finding->p <= alpha && finding->change > finding->bound)
            perfc_finding_set (finding, PERFC_STATUS_REGRESSION, "grew by %s (p = %.2g); %s is allowed",
                               perfc_duration (finding->change).text, finding->p,
                               perfc_duration (finding->bound).text);
        else if (finding->change / UNSETTLED_BOUNDS > finding->bound)
            perfc_finding_set (
                finding, PERFC_STATUS_NO_VERDICT,
                "seems to have grown by %s, but the runs are too few or too noisy to be sure (p = %.2g); "
                "raise --runs",
                perfc_duration (finding->change).text, finding->p);
        if (finding->status != PERFC_STATUS_REGRESSION && finding->change > finding->bound / 2 &&
            !is_surely_within (timing, 0.05))
            settled = false;
    }
    return settled;
}

bool
perfc_timings_are_within_bounds (const GArray *timings)
{
    for (guint i = 0; i < timings->len; i++)
        if (!is_surely_within (timing_at (timings, i), 0.01))
            return false;
    return true;
}
