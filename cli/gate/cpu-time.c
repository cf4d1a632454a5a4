#include "cli/gate/cpu-time.h"

#include "cli/gate/reference.h"
#include "cli/gate/statistics.h"

/* Each is a multiple of the baseline's time, scaled as its name says. The program may slow down like any one
 * kernel, so a verdict has to hold for the extreme kernels too. */
constexpr double FAILING_FACTOR = 2;
constexpr double FAILING_FACTOR_FOR_MAXIMUM_SLOWDOWN = 1.5;
constexpr double FAILING_FACTOR_FOR_SLOWEST_RUN = 1.25;
constexpr double PASSING_FACTOR_FOR_MINIMUM_SLOWDOWN = 2.5;
constexpr double MINIMUM_GROWTH_NS = 20 * PERFC_MS;

static bool
has_allocation_profile (const PerfcRuns *runs)
{
    return json_object_get (runs->breakdown_sums, perfc_metrics[PERFC_METRIC_GC_ALLOCATED_BYTES].name) !=
           nullptr;
}

/* The first of three or more runs may have filled caches. */
static int64_t
get_slowest_warm_run (const GArray *sample)
{
    int64_t slowest_ns = 0;
    for (guint i = sample->len > 2; i < sample->len; i++)
        slowest_ns = MAX (slowest_ns, perfc_sample_at (sample, i));
    return slowest_ns;
}

static void
compare_scaled_times (PerfcFinding *finding, const GArray *before, const GArray *after,
                      const PerfcSlowdown *slowdown)
{
    double median_ns = (double) perfc_sample_median (before), expected_ns = slowdown->mean * median_ns;
    double negligible_ns = expected_ns + MINIMUM_GROWTH_NS;
    double passing_ns =
        MAX (negligible_ns, MIN (FAILING_FACTOR * expected_ns,
                                 PASSING_FACTOR_FOR_MINIMUM_SLOWDOWN * slowdown->minimum * median_ns));
    double failing_ns = MAX (negligible_ns, FAILING_FACTOR * expected_ns);
    failing_ns = MAX (failing_ns, FAILING_FACTOR_FOR_MAXIMUM_SLOWDOWN * slowdown->maximum * median_ns);
    failing_ns = MAX (failing_ns,
                      FAILING_FACTOR_FOR_SLOWEST_RUN * slowdown->mean * (double) get_slowest_warm_run (before));

    finding->before = perfc_convert_saturating (expected_ns);
    finding->change = finding->after - finding->before;
    finding->bound = perfc_convert_saturating (failing_ns - expected_ns);
    finding->note =
        g_strdup_printf ("the baseline's %s is scaled by %.2f (%.2f to %.2f among the reference kernels)",
                         perfc_duration (perfc_sample_median (before)).text, slowdown->mean, slowdown->minimum,
                         slowdown->maximum);
    if ((double) perfc_sample_least (after) > failing_ns)
        perfc_finding_set (finding, PERFC_STATUS_REGRESSION, "grew by %s, from %s to %s; %s is allowed",
                           perfc_duration (finding->change).text, perfc_duration (finding->before).text,
                           perfc_duration (finding->after).text, perfc_duration (finding->bound).text);
    else if ((double) finding->after <= passing_ns)
        finding->status = PERFC_STATUS_PASS;
    else
        perfc_finding_skip (finding, "it may have more than doubled, but the runs or the reference kernels "
                                     "disagree too much to be sure; --against can tell");
}

void
perfc_cpu_time_judge (PerfcFinding *finding, const PerfcRuns *before, const PerfcRuns *after)
{
    const GArray *old_times = perfc_runs_sample (before, finding->figure),
                 *new_times = perfc_runs_sample (after, finding->figure);
    PerfcSlowdown slowdown;
    if (!old_times || !perfc_reference_compare (before, before, &slowdown))
        perfc_finding_skip (finding,
                            "the baseline has no reference times; record a new one with \"perfc bench\"");
    else if (!new_times || !perfc_reference_compare (before, after, &slowdown))
        perfc_finding_skip (finding,
                            "what was checked has no reference times; check a command, not a saved report");
    else if (has_allocation_profile (before) != has_allocation_profile (after))
        perfc_finding_skip (finding, "only one side ran with --alloc, which takes CPU time");
    else
        compare_scaled_times (finding, old_times, new_times, &slowdown);
}
