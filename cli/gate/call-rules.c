#include "cli/gate/call-rules.h"

#include <string.h>

#include "cli/diff/method-key.h"

constexpr double TOTAL_SHARE = 0.01;
constexpr double METHOD_SHARE = 0.10;
constexpr double METHOD_AMOUNT = 1000;
/* A method whose count varies fails only by this factor, and only if its new runs agree within this share. */
constexpr double VARYING_FACTOR = 10;
constexpr double MAX_NEW_VARIATION = 0.05;

typedef struct {
    const PerfcCallCounts *before, *after;
    double method_share;
    /* Sums of counts. They are exact up to 2^53, and a damaged baseline cannot overflow them. */
    double steady_before, steady_after;
    double vanished; /* of the listed methods that are no longer called, which may have been renamed */
    guint varying_count;
    GArray *grown, *failed; /* of PerfcGrowth */
} Comparison;

static void
sum_old_methods (Comparison *self)
{
    self->steady_before = (double) self->before->unlisted_total;
    GHashTableIter iterator;
    g_hash_table_iter_init (&iterator, self->before->methods);
    for (void *name, *value; g_hash_table_iter_next (&iterator, &name, &value);) {
        const PerfcCallRange *old = value, *new = g_hash_table_lookup (self->after->methods, name);
        if (!new)
            self->vanished += (double) old->maximum;
        if (!perfc_call_range_varies (old) && !(new && perfc_call_range_varies (new)))
            self->steady_before += (double) old->maximum;
    }
}

static double
get_method_limit (const Comparison *self, const PerfcCallRange *old, bool varies)
{
    double count = old ? (double) old->maximum : (double) self->before->unlisted_maximum + self->vanished;
    double allowed = (varies ? VARYING_FACTOR - 1 : self->method_share) * count;
    return count + MAX (allowed, METHOD_AMOUNT);
}

static void
compare_method (Comparison *self, const char *name, const PerfcCallRange *new)
{
    const PerfcCallRange *old = g_hash_table_lookup (self->before->methods, name);
    bool varies = (old && perfc_call_range_varies (old)) || perfc_call_range_varies (new);
    self->varying_count += varies;
    PerfcGrowth growth = { (char *) name, old ? old->maximum : self->before->unlisted_maximum, new->minimum,
                           .is_before_a_bound = !old && self->before->unlisted_maximum > 0 };
    if ((double) new->minimum >= (1 - MAX_NEW_VARIATION) * (double) new->maximum &&
        (double) new->minimum > get_method_limit (self, old, varies))
        g_array_append_val (self->failed, growth);
    if (varies)
        return;
    self->steady_after += (double) new->minimum;
    if (growth.after > growth.before)
        g_array_append_val (self->grown, growth);
}

/* Parameters are shown only where they tell overloads apart. */
static char *
shorten_name (const PerfcCallCounts *counts, const char *name)
{
    g_autofree char *short_name = perfc_remove_parameters (name);
    size_t length = strlen (short_name);
    GHashTableIter iterator;
    g_hash_table_iter_init (&iterator, counts->methods);
    for (void *other; g_hash_table_iter_next (&iterator, &other, nullptr);)
        if (strncmp (other, short_name, length) == 0 && ((const char *) other)[length] == '(' &&
            strcmp (other, name) != 0)
            return g_strdup (name);
    return g_steal_pointer (&short_name);
}

/* @candidates borrow their names. */
static GArray *
describe_growth (const PerfcCallCounts *after, GArray *candidates)
{
    perfc_growth_list_keep_largest (candidates);
    GArray *list = perfc_growth_list_new ();
    for (guint i = 0; i < candidates->len; i++) {
        PerfcGrowth growth = g_array_index (candidates, PerfcGrowth, i);
        const PerfcCallRange *range = g_hash_table_lookup (after->methods, growth.name);
        growth.name = shorten_name (after, growth.name);
        /* A baseline has no callers, so one is blamed only if it alone makes more calls than there were. */
        growth.caller = range->caller && range->caller_count > growth.before
                            ? shorten_name (after, range->caller)
                            : nullptr;
        growth.counts_calls = true;
        g_array_append_val (list, growth);
    }
    return list;
}

static void
judge_total (PerfcFinding *finding, const Comparison *comparison, const PerfcRule *tolerance)
{
    finding->bound = perfc_convert_saturating (
        tolerance ? MAX (tolerance->share * comparison->steady_before, (double) tolerance->amount)
                  : TOTAL_SHARE * comparison->steady_before);
    finding->status = -finding->change > finding->bound ? PERFC_STATUS_IMPROVED : PERFC_STATUS_PASS;
    if (finding->change <= finding->bound)
        return;
    perfc_finding_set (finding, PERFC_STATUS_REGRESSION, "grew by %s, from %s to %s; %s is allowed",
                       perfc_count (finding->change).text, perfc_count (finding->before).text,
                       perfc_count (finding->after).text, perfc_count (finding->bound).text);
    finding->growth = describe_growth (comparison->after, comparison->grown);
    if (comparison->varying_count > 0)
        finding->note = g_strdup_printf ("not counting methods whose calls vary from run to run: %u",
                                         comparison->varying_count);
}

/* The finding's value is the number of methods that exceed their limits. */
static void
judge_methods (PerfcFinding *finding, const Comparison *comparison)
{
    finding->before = finding->bound = 0;
    finding->after = finding->change = comparison->failed->len;
    finding->status = PERFC_STATUS_PASS;
    if (finding->after == 0)
        return;
    perfc_finding_set (finding, PERFC_STATUS_REGRESSION, "found %s method%s whose calls grew too much",
                       perfc_count (finding->after).text, finding->after == 1 ? "" : "s");
    finding->growth = describe_growth (comparison->after, comparison->failed);
}

static bool
check_comparable (PerfcFinding *finding, const PerfcRuns *before, const PerfcRuns *after)
{
    const char *problem = before->calls_problem ? before->calls_problem : after->calls_problem;
    if (problem) {
        perfc_finding_set (finding, PERFC_STATUS_NO_VERDICT, "could not be measured");
        finding->note = g_strdup (problem);
    } else if (!before->calls) {
        perfc_finding_set (finding, PERFC_STATUS_NO_VERDICT,
                           "is not in the baseline; record one with \"perfc bench --calls\"");
    } else if (!after->calls) {
        perfc_finding_set (finding, PERFC_STATUS_NO_VERDICT, "was not measured in what was checked");
    } else if (before->calls->filter && after->calls->filter &&
               strcmp (before->calls->filter, after->calls->filter) != 0) {
        perfc_finding_set (finding, PERFC_STATUS_NO_VERDICT, "was counted with another filter in the baseline");
        finding->note = g_strconcat ("the baseline has --calls", *before->calls->filter ? "=" : nullptr,
                                     before->calls->filter, nullptr);
    }
    return before->calls && after->calls && !finding->reason;
}

void
perfc_call_rules_apply (PerfcVerdict *verdict, const PerfcRuns *before, const PerfcRuns *after,
                        const PerfcRule *tolerance)
{
    if (tolerance ? tolerance->kind == PERFC_RULE_OFF
                  : !before->calls && !after->calls && !before->calls_problem && !after->calls_problem)
        return;
    PerfcFinding *total =
        perfc_verdict_add (verdict, perfc_metrics[PERFC_METRIC_CALLS_COUNT].name, PERFC_UNIT_COUNT);
    if (!check_comparable (total, before, after))
        return;

    g_autoptr (GArray) grown = g_array_new (FALSE, FALSE, sizeof (PerfcGrowth));
    g_autoptr (GArray) failed = g_array_new (FALSE, FALSE, sizeof (PerfcGrowth));
    Comparison comparison = { before->calls, after->calls, MAX (METHOD_SHARE, tolerance ? tolerance->share : 0),
                              .grown = grown, .failed = failed };
    sum_old_methods (&comparison);
    GHashTableIter iterator;
    g_hash_table_iter_init (&iterator, after->calls->methods);
    for (void *name, *range; g_hash_table_iter_next (&iterator, &name, &range);)
        compare_method (&comparison, name, range);
    total->before = perfc_convert_saturating (comparison.steady_before);
    total->after = perfc_convert_saturating (comparison.steady_after);
    total->change = total->after - total->before;
    judge_total (total, &comparison, tolerance);
    judge_methods (perfc_verdict_add (verdict, PERFC_FIGURE_CALLS_BY_METHOD, PERFC_UNIT_COUNT), &comparison);
}
