#include "cli/analysis/moments.h"
#include "cli/analysis/trend.h"
#include "cli/formats/text/process-sections.h"
#include "counters/base/text.h"

constexpr int MAX_COLLECTIONS = 8;

constexpr int64_t FINAL_STRETCH_NS = 5 * PERFC_SECOND;

static void
append_ending (GString *out, const PerfcEnding *ending)
{
    g_autofree char *description = perfc_ending_describe (ending);
    perfc_text_line (out, "  %s", description);
    g_auto (GStrv) frames = g_strsplit (ending->exception.stack, "\n", -1);
    for (char **frame = frames; *frame; frame++)
        perfc_text_line (out, "    %s%s", g_str_has_prefix (*frame, "---") ? "" : "at ", *frame);
}

static void
append_collector_state (GString *out, const PerfcSnapshot *snapshot)
{
    const PerfcCollection *open = &snapshot->gc.open_background;
    bool paused = perfc_is_known (snapshot->paused_since_ns);
    if (paused)
        perfc_text_line (
            out, "  It was in a pause, for a collection or a domain unload, which began %s into the run.",
            perfc_duration (perfc_into_run (snapshot, snapshot->paused_since_ns)).text);
    if (open->index > 0)
        perfc_text_line (
            out, "  It was in background collection #%" G_GINT64_FORMAT ", which began %s into the run.",
            open->index, perfc_duration (perfc_into_run (snapshot, open->start_ns)).text);
    if (!paused && open->index <= 0)
        perfc_text_line (out, "  It was not in a collection.");
}

static void
append_level (GString *out, const char *name, const PerfcSample *first, const PerfcSample *last,
              PerfcMetric metric)
{
    int64_t from = perfc_sample_get (first, metric), to = perfc_sample_get (last, metric);
    if (perfc_is_known (from) && perfc_is_known (to))
        perfc_text_line (out, "    %s went from %s to %s", name, perfc_bytes (from).text,
                         perfc_bytes (to).text);
}

static void
append_final_stretch (GString *out, const PerfcHistory *history)
{
    PerfcTrend trend = { history->samples, (int) history->count };
    const PerfcSample *last = &history->samples[history->count - 1];
    int64_t end_ns = MAX (perfc_sample_time (last), 0);
    const PerfcSample *first = perfc_trend_at (&trend, MAX (end_ns - FINAL_STRETCH_NS, end_ns / 2));
    int64_t length_ns = perfc_excess (end_ns, perfc_sample_time (first));
#define GROWTH(id)                                                                                             \
    perfc_excess (perfc_sample_get (last, PERFC_METRIC_##id), perfc_sample_get (first, PERFC_METRIC_##id))
    perfc_text_line (out, "  In its last %s:", perfc_duration (length_ns).text);
    append_level (out, "the heap in use after collections", first, last, PERFC_METRIC_GC_HEAP_RETAINED_BYTES);
    append_level (out, "the committed heap", first, last, PERFC_METRIC_GC_HEAP_COMMITTED_BYTES);
    append_level (out, "resident memory", first, last, PERFC_METRIC_PROCESS_RSS_BYTES);
    perfc_text_line (out, "    CPU %s, paused %s, allocation %s/s, exceptions %s",
                     perfc_percentage (GROWTH (PROCESS_CPU_NS), length_ns).text,
                     perfc_percentage (GROWTH (GC_PAUSE_TOTAL_NS), length_ns).text,
                     perfc_bytes (perfc_per_second (GROWTH (GC_ALLOCATED_BYTES), length_ns)).text,
                     perfc_count (GROWTH (EXCEPTIONS_THROWN)).text);
}

void
perfc_post_mortem_append (GString *out, const PerfcSnapshot *snapshot)
{
    PerfcLabel seen = perfc_date_and_time (perfc_last_seen (snapshot));
    if (snapshot->process.state == PERFC_STATE_RUNNING) /* It may be a file that a killed process left. */
        g_string_append_printf (out, "\nThe process was running when last seen, at %s.\n", seen.text);
    if (snapshot->process.state != PERFC_STATE_DIED)
        return;
    g_string_append (out, "\nPost-mortem\n");
    append_ending (out, &snapshot->process.ending);
    perfc_text_line (out, "  It was last seen at %s, %s into the run.", seen.text,
                     perfc_duration (perfc_run_until_last_seen (snapshot)).text);
    append_collector_state (out, snapshot);
    if (snapshot->history.count >= 2)
        append_final_stretch (out, &snapshot->history);
}

static void
add_collection (PerfcGrid *grid, const PerfcSnapshot *snapshot, const PerfcCollection *collection)
{
    g_autofree char *pauses = g_strconcat (perfc_duration (collection->pauses_ns[0]).text,
                                           perfc_is_known (collection->pauses_ns[1]) ? " + " : nullptr,
                                           perfc_duration (collection->pauses_ns[1]).text, nullptr);
    perfc_grid_add_all (
        grid, perfc_count (collection->index).text, perfc_kind_label ((PerfcKind) collection->kind),
        perfc_duration (perfc_into_run (snapshot, collection->start_ns)).text,
        perfc_exact_time_of_day (collection->start_unix_ns).text, pauses,
        perfc_bytes (collection->promoted_bytes).text, perfc_bytes (collection->heap_used_bytes).text,
        *collection->reason ? collection->reason : "-", nullptr);
}

void
perfc_last_collections_append (GString *out, const PerfcSnapshot *snapshot)
{
    int count = perfc_ledger_n_recent (&snapshot->gc);
    if (count == 0 || perfc_ledger_recent (&snapshot->gc, count - 1)->index <= 0)
        return;
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rlrrrrrl");
    perfc_grid_add_all (grid, "index", "kind", "at", "time", "pause", "promoted", "heap after", "reason",
                        nullptr);
    for (int i = MAX (count - MAX_COLLECTIONS, 0); i < count; i++)
        if (perfc_ledger_recent (&snapshot->gc, i)->index > 0)
            add_collection (grid, snapshot, perfc_ledger_recent (&snapshot->gc, i));
    g_string_append (out, "\nLast collections\n");
    perfc_grid_append (grid, out, 2);
}
