#include "cli/gate/totals.h"

static const PerfcSnapshot *
process_at (const GPtrArray *processes, guint position)
{
    return processes->pdata[position];
}

GPtrArray *
perfc_totals_processes (const PerfcSnapshot *snapshot)
{
    GPtrArray *processes = g_ptr_array_new ();
    g_ptr_array_add (processes, (void *) snapshot);
    g_ptr_array_extend (processes, snapshot->others, nullptr, nullptr);
    return processes;
}

static int64_t
larger (int64_t a, int64_t b)
{
    return perfc_is_known (a) && perfc_is_known (b) ? MAX (a, b) : PERFC_UNKNOWN;
}

static int64_t
fold (const GPtrArray *processes, PerfcMetric metric, int64_t (*combine) (int64_t, int64_t))
{
    int64_t total = 0;
    for (guint i = 0; i < processes->len; i++)
        total = combine (total, process_at (processes, i)->metrics[metric]);
    return total;
}

static int64_t
pause_percentile (const GPtrArray *processes, PerfcMetric metric, int percent)
{
    int64_t highest = fold (processes, metric, larger);
    if (processes->len == 1 || highest <= 0)
        return highest;
    PerfcHistogram all = { .min_ns = INT64_MAX };
    for (guint i = 0; i < processes->len; i++) {
        const PerfcHistogram *pauses = &process_at (processes, i)->gc.pauses[PERFC_KIND_ANY];
        if (pauses->count <= 0)
            continue;
        all.count = perfc_sum (all.count, pauses->count);
        all.min_ns = MIN (all.min_ns, pauses->min_ns);
        all.max_ns = MAX (all.max_ns, pauses->max_ns);
        for (int bucket = 0; bucket < PERFC_N_BUCKETS; bucket++)
            all.buckets[bucket] = perfc_sum (all.buckets[bucket], pauses->buckets[bucket]);
    }
    return perfc_histogram_percentile (&all, percent);
}

/* From the first start to the last end. A sum would count twice the time that a parent waits for its child. */
static int64_t
elapsed (const GPtrArray *processes)
{
    if (processes->len == 1)
        return process_at (processes, 0)->metrics[PERFC_METRIC_PROCESS_WALL_NS];
    int64_t start_ns = INT64_MAX, end_ns = 0;
    for (guint i = 0; i < processes->len; i++) {
        const PerfcSnapshot *one = process_at (processes, i);
        start_ns = MIN (start_ns, one->process.start_ns);
        end_ns = larger (end_ns, perfc_sum (one->process.start_ns, one->metrics[PERFC_METRIC_PROCESS_WALL_NS]));
    }
    return perfc_excess (end_ns, start_ns);
}

int64_t
perfc_totals_metric (const GPtrArray *processes, PerfcMetric metric)
{
    switch (metric) {
    case PERFC_METRIC_GC_PAUSE_MAX_NS:
        return fold (processes, metric, larger);
    case PERFC_METRIC_GC_PAUSE_P50_NS:
        return pause_percentile (processes, metric, 50);
    case PERFC_METRIC_GC_PAUSE_P99_NS:
        return pause_percentile (processes, metric, 99);
    case PERFC_METRIC_PROCESS_WALL_NS:
        return elapsed (processes);
    default:
        return fold (processes, metric, perfc_metrics[metric].unit == PERFC_UNIT_PERCENT ? larger : perfc_sum);
    }
}

static void
join_phase (PerfcPhase *total, const PerfcPhase *phase)
{
    total->count = perfc_sum (total->count, phase->count);
    for (int i = 0; i < PERFC_N_PERCENTILES; i++) /* an upper bound on that of all the passes */
        total->percentiles_ns[i] = larger (total->percentiles_ns[i], phase->percentiles_ns[i]);
    for (int i = 0; i < PERFC_N_PHASE_METRICS; i++) {
        total->totals[i] = perfc_sum (total->totals[i], phase->totals[i]);
        total->worst[i] = larger (total->worst[i], phase->worst[i]);
    }
}

GArray *
perfc_totals_phases (const GPtrArray *processes)
{
    GArray *totals = g_array_new (FALSE, FALSE, sizeof (PerfcPhase));
    g_autoptr (GHashTable) positions = g_hash_table_new (g_str_hash, g_str_equal);
    for (guint i = 0; i < processes->len; i++) {
        const GArray *phases = process_at (processes, i)->phases.totals;
        for (guint j = 0; j < phases->len; j++) {
            PerfcPhase *phase = &g_array_index (phases, PerfcPhase, j);
            void *position;
            if (g_hash_table_lookup_extended (positions, phase->name, nullptr, &position)) {
                join_phase (&g_array_index (totals, PerfcPhase, GPOINTER_TO_UINT (position)), phase);
                continue;
            }
            g_hash_table_insert (positions, phase->name, GUINT_TO_POINTER (totals->len));
            g_array_append_vals (totals, phase, 1);
        }
    }
    return totals;
}

int64_t
perfc_totals_unexamined (const GPtrArray *processes)
{
    int64_t total = 0;
    for (guint i = 0; i < processes->len; i++) {
        const GArray *sites = process_at (processes, i)->tables[PERFC_TABLE_DYNAMIC_SITES];
        for (guint row = 0; row < sites->len; row++) {
            const int64_t *values = perfc_rows_at (sites, row)->values;
            total =
                perfc_sum (total, perfc_excess (values[PERFC_DYNAMIC_LIVE], values[PERFC_DYNAMIC_SURVIVED]));
        }
    }
    return perfc_known_or (total, 0);
}
