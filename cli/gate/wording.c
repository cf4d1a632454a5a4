#include "cli/gate/wording.h"

#include <string.h>

#include "counters/base/text.h"

const char *
perfc_status_name (PerfcStatus status)
{
    static const char *const names[] = { "not gated", "pass", "improved", "no verdict", "regression" };
    return names[status];
}

static char *
list_skipped_figures (const PerfcVerdict *verdict)
{
    GString *list = g_string_new (nullptr);
    for (guint i = 0; i < verdict->findings->len; i++) {
        const PerfcFinding *finding = verdict->findings->pdata[i];
        if (finding->skip_reason)
            g_string_append_printf (list, "%s%s", list->len ? ", " : "", finding->figure);
    }
    return g_string_free (list, list->len == 0);
}

char *
perfc_verdict_headline (const PerfcVerdict *verdict)
{
    PerfcStatus status = perfc_verdict_status (verdict);
    if (verdict->problem)
        return g_strdup_printf ("NO VERDICT: %s", verdict->problem);
    g_autofree char *name = g_ascii_strup (perfc_status_name (status), -1);
    GString *line = g_string_new (name);
    g_autofree char *skipped = list_skipped_figures (verdict);
    if (status == PERFC_STATUS_PASS && skipped)
        g_string_append (line, " (partial)");
    guint n_rules = verdict->findings->len - perfc_verdict_count (verdict, PERFC_STATUS_NOT_GATED);
    if (status == PERFC_STATUS_PASS)
        g_string_append_printf (line, ": %u of %u rules kept", n_rules, n_rules);
    else
        g_string_append_printf (line, ": %u of %u rules %s", perfc_verdict_count (verdict, status), n_rules,
                                status == PERFC_STATUS_REGRESSION ? "broken" : "could not be judged");
    g_string_append_printf (line, " (%u run%s", verdict->n_after, verdict->n_after == 1 ? "" : "s");
    if (verdict->interleaved)
        g_string_append (line, " of each command, interleaved");
    else if (verdict->n_before > 0)
        g_string_append_printf (line, " against a baseline of %u", verdict->n_before);
    g_string_append_c (line, ')');
    if (skipped)
        g_string_append_printf (line, "; not judged: %s", skipped);
    if (verdict->mismatch)
        g_string_append (line, "; the settings differ");
    return g_string_free (line, FALSE);
}

GStrv
perfc_verdict_list_caveats (const PerfcVerdict *verdict)
{
    GPtrArray *caveats = g_ptr_array_new ();
    if (verdict->mismatch)
        g_ptr_array_add (caveats, g_strconcat ("The settings differ: ", verdict->mismatch, nullptr));
    for (guint i = 0; i < verdict->findings->len; i++) {
        const PerfcFinding *finding = verdict->findings->pdata[i];
        if (finding->skip_reason)
            g_ptr_array_add (caveats,
                             g_strdup_printf ("%s was not judged: %s", finding->figure, finding->skip_reason));
    }
    g_ptr_array_add (caveats, nullptr);
    return (GStrv) g_ptr_array_free (caveats, FALSE);
}

static bool
lacks_allocated_types (const PerfcVerdict *verdict)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const PerfcFinding *finding = verdict->findings->pdata[i];
        if (finding->status == PERFC_STATUS_REGRESSION && (!finding->growth || finding->growth->len == 0) &&
            strcmp (finding->figure, perfc_metrics[PERFC_METRIC_GC_ALLOCATED_BYTES].name) == 0)
            return true;
    }
    return false;
}

GStrv
perfc_verdict_advice (const PerfcVerdict *verdict)
{
    g_autoptr (GStrvBuilder) advice = g_strv_builder_new ();
    bool passed = perfc_verdict_status (verdict) == PERFC_STATUS_PASS;
    bool has_baseline = !verdict->problem && !verdict->interleaved && verdict->n_before > 0;
    if (has_baseline && passed && perfc_verdict_count (verdict, PERFC_STATUS_IMPROVED) > 0)
        g_strv_builder_add (advice, "This is better than the baseline. To hold on to the gain, record a new "
                                    "baseline with \"perfc bench\".");
    if (lacks_allocated_types (verdict))
        g_strv_builder_add (advice,
                            has_baseline
                                ? "To see which types grew, record the baseline and run the check with --alloc."
                                : "To see the types allocated, run with --alloc.");
    if (verdict->interleaved && !verdict->problem)
        g_strv_builder_add (
            advice, "The change of a time is the median of all differences between a new run and an old one.");
    if (has_baseline && verdict->mismatch)
        g_strv_builder_add (advice,
                            "Run with the baseline's settings, or record a new one with \"perfc bench\".");
    if (has_baseline)
        g_strv_builder_add (advice,
                            "Against a baseline, only a gross rise in CPU time is gated, scaled by a reference "
                            "workload; --against gates all times.");
    if (passed && verdict->unsettled)
        g_strv_builder_add (advice,
                            "The times were too noisy to rule out a small slowdown; a higher --runs can tell.");
    return g_strv_builder_end (advice);
}

static char *
describe_change (const PerfcFinding *finding)
{
    if (!perfc_is_known (finding->change) || finding->change == 0)
        return g_strdup (finding->change == 0 ? "0" : "-");
    int64_t size = ABS (finding->change);
    bool as_share = finding->unit != PERFC_UNIT_COUNT && finding->before > 0;
    return g_strconcat (
        finding->change > 0 ? "+" : "-",
        (as_share ? perfc_percentage (size, finding->before) : perfc_label (size, finding->unit)).text,
        nullptr);
}

char *
perfc_finding_rule (const PerfcFinding *finding)
{
    PerfcLabel bound = perfc_label (finding->bound, finding->unit);
    if (finding->limit_operator)
        return g_strdup_printf ("%s %s", finding->limit_operator, bound.text);
    return g_strconcat (perfc_is_known (finding->bound) ? "+" : "", bound.text, nullptr);
}

GStrv
perfc_finding_cells (const PerfcVerdict *verdict, const PerfcFinding *finding)
{
    g_autoptr (GStrvBuilder) cells = g_strv_builder_new ();
    if (!finding) {
        g_strv_builder_add_many (cells, "metric", verdict->interleaved ? "old" : "baseline",
                                 verdict->interleaved ? "new" : "now", "change", "allowed", "result", nullptr);
        return g_strv_builder_end (cells);
    }
    g_autofree char *change = describe_change (finding), *rule = perfc_finding_rule (finding);
    g_autofree char *status = finding->reason ? g_ascii_strup (perfc_status_name (finding->status), -1)
                                              : g_strdup (perfc_status_name (finding->status));
    g_strv_builder_add_many (cells, finding->figure, perfc_label (finding->before, finding->unit).text,
                             perfc_label (finding->after, finding->unit).text, change, rule, status, nullptr);
    return g_strv_builder_end (cells);
}

char *
perfc_growth_amount (const PerfcFinding *finding, const PerfcGrowth *growth)
{
    PerfcLabel after = perfc_label (growth->after, finding->unit);
    if (finding->limit_operator)
        return g_strdup (after.text);
    if (growth->counts_calls)
        return g_strdup_printf ("%s%s to %s calls", growth->is_before_a_bound ? "at most " : "",
                                perfc_count (growth->before).text, after.text);
    return g_strdup_printf ("+%s (%s to %s)", perfc_label (growth->after - growth->before, finding->unit).text,
                            perfc_label (growth->before, finding->unit).text, after.text);
}

void
perfc_finding_append_reason (GString *out, const PerfcFinding *finding)
{
    perfc_text_line (out, "%s %s", finding->figure, finding->reason);
    if (finding->note)
        perfc_text_line (out, "  %s", finding->note);
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("ll");
    for (guint i = 0; finding->growth && i < finding->growth->len; i++) {
        const PerfcGrowth *growth = &g_array_index (finding->growth, PerfcGrowth, i);
        g_autofree char *amount = perfc_growth_amount (finding, growth);
        if (growth->counts_calls)
            perfc_text_line (out, "  %s: %s%s%s", growth->name, amount, growth->caller ? ", from " : "",
                             growth->caller ? growth->caller : "");
        else
            perfc_grid_add_all (grid, amount, growth->name, nullptr);
    }
    perfc_grid_append (grid, out, 2);
}
