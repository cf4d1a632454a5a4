#include "cli/analysis/select-metrics.h"

#include "cli/analysis/timeline.h"
#include "cli/analysis/trend.h"

static void
cut_samples (GArray *samples, int64_t first_ns, int64_t last_ns)
{
    guint kept_count = 0;
    for (guint i = 0; i < samples->len; i++) {
        const PerfcSample *sample = &g_array_index (samples, PerfcSample, i);
        if (perfc_sample_time (sample) >= first_ns && perfc_sample_time (sample) <= last_ns)
            g_array_index (samples, PerfcSample, kept_count++) = *sample;
    }
    g_array_set_size (samples, kept_count);
}

/* A counter becomes its change between the two samples that enclose the range, and a gauge its value in the
 * second. */
static void
select_history (PerfcSnapshot *snapshot, bool sets_metrics)
{
    PerfcSelection *selection = &snapshot->selection;
    g_autoptr (GArray) samples = perfc_timeline_merge_samples (&snapshot->timeline, &snapshot->history);
    if (samples->len == 0)
        return;
    PerfcTrend trend = { &g_array_index (samples, PerfcSample, 0), (int) samples->len };
    int64_t from_ns = perfc_into_run (snapshot, selection->from_ns),
            to_ns = perfc_into_run (snapshot, selection->to_ns);
    const PerfcSample *first = perfc_trend_at (&trend, from_ns), *last = perfc_trend_at (&trend, to_ns);
    last += perfc_sample_time (last) < to_ns && last < trend.samples + trend.count - 1;

    snapshot->history = (PerfcHistory){};
    for (const PerfcSample *sample = first; sample <= last; sample++)
        perfc_history_add (&snapshot->history, sample);
    cut_samples (snapshot->timeline.samples, perfc_sample_time (first), perfc_sample_time (last));
    if (!sets_metrics)
        return;
    const PerfcSample *base = from_ns < perfc_sample_time (first) ? &(const PerfcSample){} : first;
    for (int series = 0; series < PERFC_N_SERIES; series++) {
        PerfcMetric metric = perfc_history_series[series];
        snapshot->metrics[metric] = perfc_metrics[metric].is_counter
                                        ? perfc_excess (last->values[series], base->values[series])
                                        : last->values[series];
    }
    selection->metrics_from_ns = perfc_sum (snapshot->process.start_ns, perfc_sample_time (base));
    selection->metrics_to_ns = perfc_sum (snapshot->process.start_ns, perfc_sample_time (last));
}

static int
compare_stop_durations (const void *first, const void *second)
{
    int64_t a = ((const PerfcTimelineStop *) first)->pause.duration_ns;
    int64_t b = ((const PerfcTimelineStop *) second)->pause.duration_ns;
    return (a < b) - (a > b);
}

static void
add_to_histograms (PerfcHistogram *histograms, const PerfcTimelineStop *stop)
{
    perfc_histogram_add (&histograms[PERFC_KIND_ANY], stop->pause.duration_ns);
    if (stop->n_shares == 0 && stop->pause.kind != PERFC_KIND_ANY)
        perfc_histogram_add (&histograms[stop->pause.kind], stop->pause.duration_ns);
    for (int i = 0; i < stop->n_shares; i++)
        if (stop->shares[i].collection->kind != PERFC_KIND_ANY)
            perfc_histogram_add (&histograms[stop->shares[i].collection->kind], stop->shares[i].duration_ns);
}

static void
select_collection (PerfcCollection *collection, const PerfcTimeFilter *filter)
{
    if (!perfc_time_filter_matches (filter, PERFC_UNKNOWN, collection->start_ns,
                                    collection->end_ns > 0 ? collection->end_ns : INT64_MAX))
        collection->index = 0;
}

/* The distribution is unknown unless every pause of the selection is still there. */
static void
select_pauses (PerfcSnapshot *snapshot, const PerfcTimeFilter *filter)
{
    PerfcLedger *ledger = &snapshot->gc;
    int64_t since_ns = snapshot->timeline.intervals[PERFC_INTERVAL_PAUSE].since_ns[0];
    bool is_complete = !filter->passes && perfc_is_known (since_ns) &&
                       since_ns <= MAX (filter->from_ns, snapshot->process.start_ns);
    g_autoptr (GArray) stops = perfc_timeline_stops (snapshot);
    g_array_sort (stops, compare_stop_durations);
    memset (ledger->worst, 0, sizeof ledger->worst);
    int64_t initial = is_complete ? 0 : PERFC_UNKNOWN;
    for (PerfcKind kind = 0; kind < PERFC_N_PAUSE_KINDS; kind++)
        ledger->pauses[kind] = (PerfcHistogram){ initial, initial, initial, initial };
    for (guint i = 0, kept_count = 0; i < stops->len; i++) {
        const PerfcTimelineStop *stop = &g_array_index (stops, PerfcTimelineStop, i);
        if (!perfc_time_filter_matches (filter, PERFC_UNKNOWN, stop->pause.start_ns,
                                        stop->pause.start_ns + stop->pause.duration_ns))
            continue;
        if (kept_count < PERFC_N_WORST)
            ledger->worst[kept_count++] = stop->pause;
        if (is_complete)
            add_to_histograms (ledger->pauses, stop);
    }
    const PerfcHistogram *all = &ledger->pauses[PERFC_KIND_ANY];
    snapshot->metrics[PERFC_METRIC_GC_PAUSE_COUNT] = all->count;
    snapshot->metrics[PERFC_METRIC_GC_PAUSE_MAX_NS] = all->max_ns;
    snapshot->metrics[PERFC_METRIC_GC_PAUSE_P50_NS] = perfc_histogram_percentile (all, 50);
    snapshot->metrics[PERFC_METRIC_GC_PAUSE_P99_NS] = perfc_histogram_percentile (all, 99);

    for (int i = 0; i < PERFC_N_RECENT; i++)
        select_collection (&ledger->recent[i], filter);
    for (PerfcKind kind = 0; kind < PERFC_N_KINDS; kind++)
        select_collection (&ledger->last[kind], filter);
    select_collection (&ledger->open_background, filter);
    if (!perfc_time_filter_matches (filter, PERFC_UNKNOWN, snapshot->paused_since_ns, INT64_MAX))
        snapshot->paused_since_ns = PERFC_UNKNOWN;
}

/* The sums over the selected threads, which cover the whole run. */
static void
set_thread_metrics (PerfcSnapshot *snapshot, const PerfcTimeFilter *filter)
{
    static const PerfcMetric metrics[] = { [PERFC_THREAD_ALLOCATED_BYTES] = PERFC_METRIC_GC_ALLOCATED_BYTES,
                                           [PERFC_THREAD_CPU_NS] = PERFC_METRIC_PROCESS_CPU_NS,
                                           [PERFC_THREAD_LOCK_WAIT_NS] = PERFC_METRIC_LOCKS_WAIT_NS };
    const GArray *rows = snapshot->tables[PERFC_TABLE_THREADS];
    for (size_t column = 0; column < G_N_ELEMENTS (metrics); column++) {
        int64_t sum = 0;
        guint row_count = 0;
        for (guint i = 0; i < rows->len; i++) {
            const int64_t *values = perfc_rows_at (rows, i)->values;
            if (values[PERFC_THREAD_ID] > 0 &&
                perfc_time_filter_matches (filter, values[PERFC_THREAD_ID], 0, INT64_MAX)) {
                sum = perfc_sum (sum, values[column]);
                row_count++;
            }
        }
        snapshot->metrics[metrics[column]] = row_count > 0 ? sum : PERFC_UNKNOWN;
    }
}

void
perfc_select_metrics (PerfcSnapshot *snapshot, const PerfcTimeFilter *filter)
{
    const PerfcSelection *selection = &snapshot->selection;
    for (PerfcMetric metric = 0; metric < PERFC_N_METRICS; metric++)
        snapshot->metrics[metric] = PERFC_UNKNOWN;
    for (PerfcField field = 0; field < PERFC_N_FIELDS; field++)
        snapshot->block[field] = PERFC_UNKNOWN;
    snapshot->metrics[PERFC_METRIC_PROCESS_WALL_NS] = perfc_excess (selection->to_ns, selection->from_ns);
    if (selection->is_range)
        select_history (snapshot, !*selection->thread && !*selection->phase);
    select_pauses (snapshot, filter);

    const PerfcPhase *phase = perfc_phases_find (&snapshot->phases, selection->phase);
    if (!selection->is_range && *selection->thread && !*selection->phase)
        set_thread_metrics (snapshot, filter);
    else if (!selection->is_range && !*selection->thread && phase)
        for (int i = 0; i < PERFC_N_PHASE_METRICS; i++)
            snapshot->metrics[perfc_phase_metrics[i].metric] = phase->totals[i];
}
