#include "mono-profiler/core/record.h"

#include <sched.h>

static_assert (PERFC_N_FIELDS <= 64, "a set of fields is one word");

PerfcRecord perfc_record;

static MonoPerfCounters *block;
static uint64_t fields_of_metric[PERFC_N_METRICS];

/* Two threads may show their values in the wrong order. Each looks again, so the last leaves the truth. */
[[gnu::noinline]] static void
show (PerfcMetric metric, uint64_t fields)
{
    int64_t shown;
    do {
        shown = perfc_metric_get (metric);
        for (uint64_t rest = fields; rest != 0; rest &= rest - 1)
            perfc_block_show (block, (PerfcField) __builtin_ctzll (rest), shown);
        perfc_full_fence ();
    } while (perfc_metric_get (metric) != shown);
}

static void
update_mirror (PerfcMetric metric)
{
    uint64_t fields = perfc_observe (&fields_of_metric[metric]);
    if (fields != 0)
        show (metric, fields);
}

void
perfc_record_mirror_field (MonoPerfCounters *mono_block, PerfcField field)
{
    PerfcMetric metric = perfc_fields[field].metric;
    if (!block)
        block = mono_block;
    perfc_publish (&fields_of_metric[metric], fields_of_metric[metric] | UINT64_C (1) << field);
    update_mirror (metric);
}

PerfcOwnCounts *
perfc_record_own_counts (void)
{
    static thread_local PerfcOwnCounts own;
    own.lane = (int) ((unsigned) sched_getcpu () % PERFC_N_LANES);
    return &own;
}

void
perfc_record_open (PerfcSegment *segment)
{
    perfc_record.start_ns = perfc_latch_peek (&segment->process)->start_ns;
    perfc_record.partial = perfc_latch_peek (&segment->process)->partial;
    for (PerfcTableId table = 0; table < PERFC_N_TABLES; table++)
        perfc_table_init (perfc_record_table (table), &segment->tables, table);
    perfc_publish (&perfc_record.segment, segment);
}

void
perfc_metric_set (PerfcMetric metric, int64_t value)
{
    if (perfc_metric_get (metric) == value)
        return;
    perfc_store (&perfc_record.segment->metrics.values[metric], value);
    update_mirror (metric);
}

void
perfc_metric_add (PerfcMetric metric, int64_t delta)
{
    perfc_add (&perfc_record.segment->metrics.values[metric], delta);
    update_mirror (metric);
}

void
perfc_metrics_begin_list (const PerfcMetric *metrics)
{
    for (; *metrics != PERFC_METRIC_NONE; metrics++)
        perfc_metric_set (*metrics, 0);
}
