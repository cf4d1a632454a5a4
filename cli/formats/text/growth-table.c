#include "cli/analysis/trend.h"
#include "cli/formats/text/process-sections.h"
#include "counters/base/text.h"
#include "counters/base/units.h"
#include "counters/report/growth.h"

constexpr int N_STEPS = 4; /* an even number, so that the middle of the run has a column */

typedef struct {
    const PerfcSample *shown[N_STEPS + 1];
    int count;
    const PerfcSample *middle, *last;
} Columns;

static Columns
choose_columns (const PerfcHistory *history)
{
    const PerfcSample *last = &history->samples[history->count - 1];
    Columns self = { .middle = perfc_growth_midpoint (history), .last = last };
    PerfcTrend trend = { history->samples, (int) history->count };
    for (int step = 0; step <= N_STEPS; step++) {
        const PerfcSample *sample =
            step < N_STEPS ? perfc_trend_at (&trend, MAX (perfc_sample_time (last), 0) / N_STEPS * step) : last;
        if (self.count == 0 || sample != self.shown[self.count - 1])
            self.shown[self.count++] = sample;
    }
    return self;
}

/* Leaves the row's last cell to the caller. */
static void
add_levels (PerfcGrid *grid, const Columns *columns, const char *title, PerfcMetric metric)
{
    perfc_grid_add (grid, title);
    for (int i = 0; i < columns->count; i++)
        perfc_grid_add (
            grid, perfc_label (perfc_sample_get (columns->shown[i], metric), perfc_metrics[metric].unit).text);
}

static void
add_row (PerfcGrid *grid, const Columns *columns, const char *title, PerfcMetric metric)
{
    add_levels (grid, columns, title, metric);
    int64_t change = perfc_sample_change (columns->middle, columns->last, metric);
    g_autofree char *cell =
        g_strconcat (change > 0 ? "+" : "", perfc_label (change, perfc_metrics[metric].unit).text, nullptr);
    perfc_grid_add (grid, cell);
}

/* Reports of release 0.1.0 lack these series. */
static void
add_row_if_known (PerfcGrid *grid, const Columns *columns, const char *title, PerfcMetric metric)
{
    if (perfc_is_known (perfc_sample_get (columns->last, metric)))
        add_row (grid, columns, title, metric);
}

static void
add_resident_parts (PerfcGrid *grid, const Columns *columns)
{
    add_row_if_known (grid, columns, "  managed", PERFC_METRIC_PROCESS_RSS_MANAGED_BYTES);
    add_row_if_known (grid, columns, "  code", PERFC_METRIC_PROCESS_RSS_CODE_BYTES);
    add_row_if_known (grid, columns, "  malloc and other", PERFC_METRIC_PROCESS_RSS_MALLOC_BYTES);
    add_row_if_known (grid, columns, "  stacks", PERFC_METRIC_PROCESS_RSS_STACK_BYTES);
    add_row_if_known (grid, columns, "  mappings", PERFC_METRIC_PROCESS_RSS_MAPPED_BYTES);
}

static void
append_table (GString *out, const PerfcSnapshot *snapshot)
{
    Columns columns = choose_columns (&snapshot->history);
    g_autofree char *alignments = g_strnfill ((size_t) columns.count + 2, 'r');
    alignments[0] = 'l';
    g_autoptr (PerfcGrid) grid = perfc_grid_new (alignments);
    g_autofree char *since =
        g_strconcat ("since ", perfc_duration (perfc_sample_time (columns.middle)).text, nullptr);
    add_levels (grid, &columns, "at", PERFC_METRIC_PROCESS_WALL_NS);
    perfc_grid_add (grid, since);
    for (PerfcGrowthSubject subject = 0; subject < PERFC_N_GROWTH_SERIES; subject++) {
        PerfcGrowthSeries series = perfc_growth_get_series (snapshot, subject);
        /* What the collector holds is the link between resident memory and what the program keeps. */
        if (subject == PERFC_GROWTH_HEAP)
            add_row (grid, &columns, "committed heap", PERFC_METRIC_GC_HEAP_COMMITTED_BYTES);
        add_row (grid, &columns, series.title, series.metric);
        if (subject == PERFC_GROWTH_RESIDENT)
            add_resident_parts (grid, &columns);
        if (subject == PERFC_GROWTH_HEAP)
            add_row (grid, &columns, "live heap", PERFC_METRIC_GC_HEAP_LIVE_BYTES);
    }
    add_row_if_known (grid, &columns, "GC handles", PERFC_METRIC_GC_HANDLES);
    perfc_grid_append (grid, out, 2);
}

void
perfc_growth_append (GString *out, const PerfcSnapshot *snapshot)
{
    const PerfcHistory *history = &snapshot->history;
    if (history->count <= 2) /* just a start and an end */
        return;
    g_autofree char *steady = perfc_growth_list_steady (snapshot),
                    *explanation = perfc_growth_explain (snapshot);
    g_string_append (out, "\nGrowth\n");
    if (steady)
        perfc_text_line (out, "  Still growing, from the second quarter of the run to the last: %s.", steady);
    if (explanation)
        perfc_text_line (out, "  %s", explanation);
    int64_t unexamined_bytes = perfc_growth_get_unexamined_bytes (history);
    if (unexamined_bytes > 0)
        perfc_text_line (out,
                         "  No major collection has examined the last %s of the heap; \"perfc heap\" tells "
                         "garbage from a leak.",
                         perfc_bytes (unexamined_bytes).text);
    append_table (out, snapshot);
}
