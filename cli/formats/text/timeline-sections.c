#include "cli/formats/text/timeline-sections.h"

#include "cli/analysis/moments.h"
#include "cli/analysis/select.h"
#include "cli/analysis/trend.h"
#include "cli/formats/text/row-limit.h"
#include "counters/base/text.h"

constexpr int MAX_WAITS = 5;

char *
perfc_describe_thread (const PerfcSnapshot *snapshot, int64_t thread_id)
{
    const char *name = perfc_find_thread_name (snapshot, thread_id);
    return g_strdup_printf ("%s (%s)", name ? name : "Thread", perfc_label (thread_id, PERFC_UNIT_ID).text);
}

static int
compare_durations (const void *first, const void *second)
{
    int64_t a = ((const PerfcTimedInterval *) first)->duration_ns,
            b = ((const PerfcTimedInterval *) second)->duration_ns;
    return (a < b) - (a > b);
}

GArray *
perfc_rank_intervals (const PerfcSnapshot *snapshot, PerfcIntervalKind kind, const PerfcTimeFilter *filter)
{
    const PerfcIntervals *intervals = &snapshot->timeline.intervals[kind];
    GArray *ranked = g_array_new (FALSE, FALSE, sizeof (PerfcTimedInterval));
    for (guint i = 0; i < intervals->list->len; i++)
        if (perfc_time_filter_matches_interval (filter, kind, perfc_intervals_get (intervals, i)))
            g_array_append_vals (ranked, perfc_intervals_get (intervals, i), 1);
    g_array_sort (ranked, compare_durations);
    return ranked;
}

void
perfc_longest_waits_append (GString *out, const PerfcSnapshot *snapshot)
{
    g_autoptr (GArray) waits =
        perfc_rank_intervals (snapshot, PERFC_INTERVAL_WAIT, &(PerfcTimeFilter){ 0, INT64_MAX });
    if (waits->len == 0)
        return;
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rrrl");
    perfc_grid_add_all (grid, "wait", "at", "time", "thread", nullptr);
    for (guint i = 0; i < MIN (waits->len, perfc_text_get_row_limit (MAX_WAITS)); i++) {
        const PerfcTimedInterval *wait = &g_array_index (waits, PerfcTimedInterval, i);
        g_autofree char *thread = perfc_describe_thread (snapshot, wait->id);
        perfc_grid_add_all (grid, perfc_duration (wait->duration_ns).text,
                            perfc_duration (perfc_into_run (snapshot, wait->start_ns)).text,
                            perfc_format_clock_time (snapshot, wait->start_ns).text, thread, nullptr);
    }
    perfc_grid_append (grid, g_string_append (out, "\nLongest lock waits\n"), 2);
}

static void
append_metrics (GString *out, const PerfcSnapshot *snapshot)
{
    const PerfcSelection *selection = &snapshot->selection;
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rl");
    for (PerfcMetric metric = 0; metric < PERFC_N_METRICS; metric++)
        if (snapshot->metrics[metric] > 0)
            perfc_grid_add_all (grid, perfc_label (snapshot->metrics[metric], perfc_metrics[metric].unit).text,
                                perfc_metrics[metric].name, nullptr);
    g_string_append (out, "\nMetrics that are known and not zero");
    if (perfc_is_known (selection->metrics_from_ns))
        g_string_append_printf (out, ", between the samples at %s and %s",
                                perfc_duration (perfc_into_run (snapshot, selection->metrics_from_ns)).text,
                                perfc_duration (perfc_into_run (snapshot, selection->metrics_to_ns)).text);
    perfc_grid_append (grid, g_string_append_c (out, '\n'), 2);
}

void
perfc_selection_append (GString *out, const PerfcSnapshot *snapshot)
{
    g_autofree char *description = perfc_selection_describe (snapshot);
    perfc_text_line (out, "perfc selection: %s (pid %s), %s", snapshot->process.name,
                     perfc_label (snapshot->process.pid, PERFC_UNIT_ID).text, description);
    g_auto (GStrv) gaps = perfc_selection_list_gaps (snapshot);
    for (char **gap = gaps; *gap; gap++)
        perfc_text_line (out, "Incomplete: %s.", *gap);
    if (!*snapshot->selection.phase) /* The phase's own section has the same values. */
        append_metrics (out, snapshot);
}

static PerfcLabel
format_since (const PerfcSnapshot *snapshot, int64_t since_ns)
{
    int64_t offset_ns = perfc_into_run (snapshot, since_ns);
    return offset_ns == 0 ? (PerfcLabel){ "the start" } : perfc_duration (offset_ns);
}

static void
add_interval_coverage (PerfcGrid *grid, const PerfcSnapshot *snapshot, PerfcIntervalKind kind)
{
    const int64_t *since_ns = snapshot->timeline.intervals[kind].since_ns;
    int first_tier = perfc_interval_get_first_tier (kind);
    g_autoptr (GString) text = g_string_new (nullptr);
    for (int tier = first_tier; tier < PERFC_N_TIERS; tier++) {
        if (tier > first_tier && since_ns[tier] == since_ns[tier - 1])
            continue;
        g_string_append_printf (text, "%s%s", text->len ? "; " : "",
                                format_since (snapshot, since_ns[tier]).text);
        if (tier > 0)
            g_string_append_printf (text, " (%s or longer)", perfc_duration (perfc_tier_bounds_ns[tier]).text);
    }
    perfc_grid_add_all (grid, perfc_interval_get_key (kind), text->str, nullptr);
}

void
perfc_coverage_append (GString *out, const PerfcSnapshot *snapshot)
{
    const PerfcTimeline *timeline = &snapshot->timeline;
    if (!perfc_is_known (timeline->intervals[PERFC_INTERVAL_PAUSE].since_ns[0]))
        return;
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("ll");
    if (timeline->samples->len > 0 && !snapshot->selection.is_range)
        perfc_grid_add_all (
            grid, "metrics each second",
            perfc_duration (perfc_sample_time (&g_array_index (timeline->samples, PerfcSample, 0))).text,
            nullptr);
    for (PerfcIntervalKind kind = 0; kind < PERFC_N_INTERVAL_KINDS; kind++)
        add_interval_coverage (grid, snapshot, kind);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        g_autofree char *name = g_strconcat (perfc_profile_kinds[kind].name, " samples", nullptr);
        if (snapshot->profiles.kinds[kind].is_recorded)
            perfc_grid_add_all (grid, name,
                                format_since (snapshot, snapshot->profiles.kinds[kind].events_since_ns).text,
                                nullptr);
    }
    perfc_grid_append (grid, g_string_append (out, "\nThe timeline is complete from\n"), 2);
}
