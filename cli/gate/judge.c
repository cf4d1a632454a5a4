#include "cli/gate/judge.h"

#include <string.h>

#include "cli/gate/call-rules.h"
#include "cli/gate/cpu-time.h"
#include "cli/gate/floors.h"
#include "cli/gate/mismatch.h"
#include "cli/gate/statistics.h"
#include "cli/gate/timing.h"
#include "counters/model/peak-schedule.h"

constexpr int SPREADS_ALLOWED = 2;
constexpr int PEAK_HEAP_RANGES_ALLOWED = 3;
constexpr double PEAK_HEAP_MARGIN = 1.005; /* over the highest old run */

typedef struct {
    const PerfcTrial *trial;
    PerfcVerdict *verdict;
    GArray *timings; /* of PerfcTiming; they are judged together, at the end */
} Judge;

static const char *
name_of_before (const PerfcTrial *trial)
{
    return trial->interleaved ? "the old command" : "the baseline";
}

static void
set_missing (PerfcFinding *finding, const PerfcFigure *figure, const PerfcRuns *runs, const char *whose)
{
    g_autofree char *count =
        figure->phase ? g_strconcat (figure->phase, ":" PERFC_FIGURE_COUNT, nullptr) : nullptr;
    if (!count || perfc_runs_sample (runs, count)) {
        perfc_finding_set (finding, PERFC_STATUS_NO_VERDICT, "was not measured in %s", whose);
        if (figure->metric == PERFC_METRIC_GC_HEAP_PEAK_LIVE_BYTES)
            finding->note = g_strdup (runs->instrumented_problem);
        return;
    }
    perfc_finding_set (finding, PERFC_STATUS_NO_VERDICT, "cannot be judged: the phase %s in %s",
                       g_hash_table_contains (runs->samples, count) ? "did not run every time" : "never ran",
                       whose);
    g_autofree char *phases = perfc_runs_list_phases (runs);
    finding->note = *phases ? g_strconcat ("phases that ran: ", phases, nullptr) : nullptr;
}

static void
explain (PerfcFinding *finding, const PerfcFigure *figure, const PerfcRuns *before, const PerfcRuns *after)
{
    if (figure->phase && figure->metric == PERFC_METRIC_GC_ALLOCATED_BYTES && !finding->note)
        finding->note = g_strdup (g_hash_table_lookup (after->phase_sites, figure->phase));
    if (figure->phase)
        return;
    g_autoptr (json_t) old_rows = before ? perfc_runs_breakdowns (before) : nullptr;
    g_autoptr (json_t) new_rows = perfc_runs_breakdowns (after);
    /* A baseline that has the metric but not its rows cannot tell which of them are new. */
    if (finding->before <= 0 || json_object_get (old_rows, figure->name))
        finding->growth = perfc_breakdowns_growth (old_rows, new_rows, figure->metric);
}

/* Every run must keep a limit, except that one slow run is the machine's doing. */
static void
apply_limit (Judge *judge, const PerfcRule *rule)
{
    const GArray *sample = perfc_runs_sample (judge->trial->after, rule->figure.name);
    PerfcFinding *finding = perfc_verdict_add (judge->verdict, rule->figure.name, rule->figure.unit);
    finding->limit_operator = perfc_rule_operator (rule);
    finding->bound = rule->amount;
    if (!sample) {
        set_missing (finding, &rule->figure, judge->trial->after, "what was checked");
        return;
    }
    bool is_ceiling = rule->kind == PERFC_RULE_AT_MOST || rule->kind == PERFC_RULE_BELOW;
    bool may_equal = rule->kind == PERFC_RULE_AT_MOST || rule->kind == PERFC_RULE_AT_LEAST;
    finding->after = finding->unit == PERFC_UNIT_NS ? perfc_sample_median (sample)
                     : is_ceiling                   ? perfc_sample_most (sample)
                                                    : perfc_sample_least (sample);
    int64_t excess = is_ceiling ? finding->after - rule->amount : rule->amount - finding->after;
    finding->status = PERFC_STATUS_PASS;
    if (excess < 0 || (excess == 0 && may_equal))
        return;
    perfc_finding_set (finding, PERFC_STATUS_REGRESSION, "is %s, which misses the limit %s %s by %s",
                       perfc_label (finding->after, finding->unit).text, finding->limit_operator,
                       perfc_label (rule->amount, finding->unit).text,
                       perfc_label (excess, finding->unit).text);
    if (is_ceiling)
        explain (finding, &rule->figure, nullptr, judge->trial->after);
}

/* A dropped dynamic method counts as live until the next collection, so a program that drops them ends with
 * more or fewer according to when its last collection came. */
static double
collection_luck (const PerfcRuns *dropping, const PerfcRuns *keeping)
{
    const GArray *freed = perfc_runs_sample (dropping, perfc_metrics[PERFC_METRIC_DYNAMIC_FREED].name);
    int64_t most_freed = freed ? perfc_sample_most (freed) : 0;
    return (double) MIN (most_freed, keeping->unexamined);
}

/* Whether most of the runs agree within 1%. */
static bool
is_reproducible (const GArray *peaks)
{
    return perfc_sample_get_median_deviation (peaks) <= perfc_sample_median (peaks) / 100;
}

/* Where the runs disagree, each must show a rise. */
static int64_t
choose_new_peak (const GArray *peaks)
{
    return is_reproducible (peaks) ? perfc_sample_median (peaks) : perfc_sample_least (peaks);
}

/* The error of the measurement in a program that allocates much, or the variation among its few runs. One
 * outlier among runs that otherwise agree is not multiplied, or it would hide a rise. */
static double
get_peak_heap_noise (const PerfcRuns *runs, const GArray *peaks)
{
    const GArray *allocated = perfc_runs_sample (runs, perfc_metrics[PERFC_METRIC_GC_ALLOCATED_BYTES].name);
    double error = (double) perfc_peak_get_minimum_interval (allocated ? perfc_sample_median (allocated) : 0),
           variation = is_reproducible (peaks)
                           ? 0
                           : PEAK_HEAP_RANGES_ALLOWED *
                                 (double) (perfc_sample_most (peaks) - perfc_sample_least (peaks)),
           outlier =
               PEAK_HEAP_MARGIN * (double) perfc_sample_most (peaks) - (double) perfc_sample_median (peaks);
    return MAX (error, MAX (variation, outlier));
}

static int64_t
allowed_growth (const PerfcTrial *trial, const PerfcRule *rule, const GArray *before, bool is_default)
{
    double relative = rule->share * (double) perfc_sample_median (before);
    double allowed = MAX (relative, (double) rule->amount);
    if (is_default && rule->figure.metric == PERFC_METRIC_GC_HEAP_PEAK_LIVE_BYTES)
        allowed = MAX (allowed, get_peak_heap_noise (trial->before, before));
    else if (is_default && rule->figure.unit != PERFC_UNIT_NS)
        allowed += SPREADS_ALLOWED * (double) perfc_sample_spread (before);
    if (is_default && rule->figure.metric == PERFC_METRIC_DYNAMIC_LIVE)
        allowed += collection_luck (trial->before, trial->after);
    return allowed < (double) INT64_MAX ? (int64_t) allowed : INT64_MAX;
}

/* A fall in live dynamic methods may be the same luck the other way round. */
static bool
has_improved (const PerfcTrial *trial, const PerfcFinding *finding, PerfcMetric metric)
{
    if (metric == PERFC_METRIC_DYNAMIC_LIVE) {
        const GArray *freed = perfc_runs_sample (trial->before, perfc_metrics[PERFC_METRIC_DYNAMIC_FREED].name);
        if (freed && perfc_sample_most (freed) > 0)
            return false;
    }
    return -finding->change > finding->bound;
}

static void
compare_medians (const PerfcTrial *trial, PerfcFinding *finding, const PerfcFigure *figure)
{
    finding->status = has_improved (trial, finding, figure->metric) ? PERFC_STATUS_IMPROVED : PERFC_STATUS_PASS;
    if (finding->change <= finding->bound)
        return;
    perfc_finding_set (
        finding, PERFC_STATUS_REGRESSION, "grew by %s, from %s to %s; %s is allowed",
        perfc_label (finding->change, finding->unit).text, perfc_label (finding->before, finding->unit).text,
        perfc_label (finding->after, finding->unit).text, perfc_label (finding->bound, finding->unit).text);
    explain (finding, figure, trial->before, trial->after);
}

static void
skip_peak_heap (PerfcFinding *finding, const PerfcTrial *trial, bool lacks_before)
{
    const char *problem = (lacks_before ? trial->before : trial->after)->instrumented_problem;
    perfc_finding_skip (
        finding, problem        ? problem
                 : lacks_before ? "the baseline lacks it; record a new one with \"perfc bench\", under SGen"
                                : "what was checked lacks it; check a command, not a saved report");
}

/* Two interleaved commands share an environment, so a setting in which they differ is part of what is tested.
 */
static void
attribute_to_mismatch (const PerfcTrial *trial, PerfcFinding *finding, PerfcMetric metric)
{
    bool has_changed = finding->status == PERFC_STATUS_REGRESSION || finding->status == PERFC_STATUS_IMPROVED;
    g_autofree char *mismatch = has_changed && !trial->interleaved
                                    ? perfc_mismatch_describe (trial->before, trial->after, metric)
                                    : nullptr;
    if (!mismatch)
        return;
    if (finding->status == PERFC_STATUS_IMPROVED) {
        finding->status = PERFC_STATUS_PASS;
        return;
    }
    perfc_finding_set (finding, PERFC_STATUS_NO_VERDICT, "grew by %s, which a change of settings may explain",
                       perfc_label (finding->change, finding->unit).text);
    g_free (finding->note);
    finding->note = g_steal_pointer (&mismatch);
}

static void
compare_figure (Judge *judge, PerfcFinding *finding, const PerfcRule *rule, bool is_default)
{
    const PerfcTrial *trial = judge->trial;
    const PerfcFigure *figure = &rule->figure;
    const GArray *before = perfc_runs_sample (trial->before, figure->name),
                 *after = perfc_runs_sample (trial->after, figure->name);
    bool is_peak_heap = figure->metric == PERFC_METRIC_GC_HEAP_PEAK_LIVE_BYTES;
    finding->before = before ? perfc_sample_median (before) : PERFC_UNKNOWN;
    finding->after = !after         ? PERFC_UNKNOWN
                     : is_peak_heap ? choose_new_peak (after)
                                    : perfc_sample_median (after);
    finding->change = before && after ? finding->after - finding->before : PERFC_UNKNOWN;
    if (rule->kind == PERFC_RULE_OFF)
        return;
    if (is_peak_heap && is_default && (!before || !after)) {
        skip_peak_heap (finding, trial, !before);
        return;
    }
    if (figure->metric == PERFC_METRIC_PROCESS_CPU_NS && !figure->phase && !trial->interleaved &&
        (after || !before)) {
        perfc_cpu_time_judge (finding, trial->before, trial->after);
        return;
    }
    /* A run with no pause has no percentile; but a count that only some runs have is missing data. */
    bool is_patchy =
        figure->unit != PERFC_UNIT_NS && g_hash_table_contains (trial->before->samples, figure->name);
    if (is_default && !before && !is_patchy)
        return;
    if (!before || !after) {
        set_missing (finding, figure, after ? trial->before : trial->after,
                     after ? name_of_before (trial) : "what was checked");
        return;
    }
    if (figure->unit == PERFC_UNIT_NS && !trial->interleaved)
        return;
    finding->bound = allowed_growth (trial, rule, before, is_default);
    if (figure->unit == PERFC_UNIT_NS)
        g_array_append_vals (judge->timings, &(PerfcTiming){ finding, before, after }, 1);
    else
        compare_medians (trial, finding, figure);
}

static void
compare (Judge *judge, const PerfcRule *rule, bool is_default)
{
    PerfcFinding *finding = perfc_verdict_add (judge->verdict, rule->figure.name, rule->figure.unit);
    compare_figure (judge, finding, rule, is_default);
    attribute_to_mismatch (judge->trial, finding, rule->figure.metric);
}

/* The last one given counts. */
static const PerfcRule *
find_tolerance (const GPtrArray *budget, const char *figure)
{
    for (guint i = budget->len; i > 0; i--) {
        const PerfcRule *rule = budget->pdata[i - 1];
        if (!perfc_rule_is_limit (rule) && strcmp (rule->figure.name, figure) == 0)
            return rule;
    }
    return nullptr;
}

static bool
has_floor (const PerfcFigure *figure)
{
    const PerfcFloor *floor = perfc_floors;
    while (floor->metric != PERFC_METRIC_NONE && floor->metric != figure->metric)
        floor++;
    return !figure->phase && floor->metric != PERFC_METRIC_NONE;
}

static void
compare_all (Judge *judge)
{
    const GPtrArray *budget = judge->trial->budget;
    const PerfcRule *calls_tolerance = find_tolerance (budget, perfc_metrics[PERFC_METRIC_CALLS_COUNT].name);
    for (const PerfcFloor *floor = perfc_floors; floor->metric != PERFC_METRIC_NONE; floor++) {
        const PerfcMetricInfo *info = &perfc_metrics[floor->metric];
        const PerfcRule *given = find_tolerance (budget, info->name);
        PerfcRule standard = { { (char *) info->name, nullptr, floor->metric, info->unit },
                               PERFC_RULE_TOLERANCE,
                               floor->amount,
                               floor->share };
        compare (judge, given ? given : &standard, !given);
    }
    for (guint i = 0; i < budget->len; i++) {
        const PerfcRule *rule = budget->pdata[i];
        if (find_tolerance (budget, rule->figure.name) == rule && !has_floor (&rule->figure) &&
            rule != calls_tolerance)
            compare (judge, rule, false);
    }
    perfc_call_rules_apply (judge->verdict, judge->trial->before, judge->trial->after, calls_tolerance);
}

static char *
find_problem (const PerfcTrial *trial)
{
    const PerfcRuns *before = trial->before, *after = trial->after;
    if (before && before->problem)
        return g_strdup_printf ("%s cannot be used: %s", name_of_before (trial), before->problem);
    if (after->problem || !before)
        return g_strdup (after->problem);
    if (perfc_runs_are_comparable (before, after))
        return nullptr;
    return g_strdup_printf (
        "%s is from another %s: Mono %s with %s, where this is Mono %s with %s%s", name_of_before (trial),
        strcmp (before->runtime, after->runtime) != 0 ? "runtime" : "collector", before->runtime, before->gc,
        after->runtime, after->gc, trial->interleaved ? "" : "; record a new one with \"perfc bench\"");
}

PerfcVerdict *
perfc_judge (const PerfcTrial *trial)
{
    PerfcVerdict *verdict = perfc_verdict_new ();
    verdict->n_before = trial->before ? trial->before->count : 0;
    verdict->n_after = trial->after->count;
    verdict->interleaved = trial->interleaved;
    verdict->problem = find_problem (trial);
    if (verdict->problem)
        return verdict;

    g_autoptr (GArray) timings = g_array_new (FALSE, FALSE, sizeof (PerfcTiming));
    Judge judge = { trial, verdict, timings };
    if (trial->before) {
        verdict->mismatch = perfc_mismatch_describe (trial->before, trial->after, PERFC_METRIC_NONE);
        compare_all (&judge);
    }
    verdict->times_within_bounds = perfc_timings_are_within_bounds (timings);
    verdict->unsettled = !perfc_timings_judge (timings, trial->alpha);
    for (guint i = 0; i < trial->budget->len; i++)
        if (perfc_rule_is_limit (trial->budget->pdata[i]))
            apply_limit (&judge, trial->budget->pdata[i]);
    if (perfc_verdict_count (verdict, PERFC_STATUS_NOT_GATED) == verdict->findings->len)
        verdict->problem = g_strdup ("no metric is left to gate on");
    return verdict;
}

bool
perfc_trial_needs_metric (const PerfcTrial *trial, PerfcMetric metric)
{
    const char *name = perfc_metrics[metric].name;
    for (guint i = 0; i < trial->budget->len; i++) {
        const PerfcRule *rule = trial->budget->pdata[i];
        if (perfc_rule_is_limit (rule) && strcmp (rule->figure.name, name) == 0)
            return true;
    }
    const PerfcRule *tolerance = find_tolerance (trial->budget, name);
    return trial->before && (!tolerance || tolerance->kind != PERFC_RULE_OFF) &&
           (trial->interleaved || perfc_runs_sample (trial->before, name));
}
