/* What hooks write to: this process's segment.
 *
 * A hook begins by asking perfc_is_counting. It never calls Mono while it holds a lock of perfc's: Mono may
 * suspend the thread in any call, and a thread that waited for the lock would then keep the world from
 * stopping. */
#pragma once

#include "counters/segment/segment.h"

typedef struct {
    PerfcSegment *segment; /* null before the module is loaded, and in the child of a fork */
    int64_t start_ns;
    bool partial;             /* the module was loaded after the runtime had started */
    bool counting;            /* until the runtime begins to shut down; never in the child of a fork */
    int64_t own_handle_count; /* the GC handles that perfc holds, which are not the program's */
    PerfcTable tables[PERFC_N_TABLES];
} PerfcRecord;

extern PerfcRecord perfc_record;

static inline bool
perfc_is_counting (void)
{
    return perfc_observe (&perfc_record.counting);
}

static inline bool
perfc_record_is_open (void)
{
    return perfc_observe (&perfc_record.segment) != nullptr;
}

static inline PerfcTable *
perfc_record_table (PerfcTableId table)
{
    return &perfc_record.tables[table];
}

void perfc_record_open (PerfcSegment *segment);

/* From now on, keeps @field of Mono's block equal to its metric. */
void perfc_record_mirror_field (MonoPerfCounters *mono_block, PerfcField field);

/* These also update Mono's own block, and are safe anywhere. A metric is unknown until it is first set; one
 * that has lanes is set only then. */
void perfc_metric_set (PerfcMetric metric, int64_t value);
void perfc_metric_add (PerfcMetric metric, int64_t delta);

/* The lane of the processor that a thread is on, and what that thread alone has counted, for its phases. */
typedef struct {
    int lane;
    int64_t counts[PERFC_LANE_END];
} PerfcOwnCounts;

/* The calling thread's. It is thread-local storage, so not for a signal handler. */
PerfcOwnCounts *perfc_record_own_counts (void);

/* @amount is not negative. */
static inline void
perfc_metric_count (PerfcOwnCounts *own, PerfcLaneMetric metric, int64_t amount)
{
    perfc_add (&perfc_record.segment->metrics.lanes[own->lane].values[metric], amount);
    own->counts[metric] += amount;
}

static inline int64_t
perfc_metric_get (PerfcMetric metric)
{
    return perfc_slots_get (&perfc_record.segment->metrics, metric);
}

/* Sets each of the metrics to 0, ready to be added to. */
#define perfc_metrics_begin(...)                                                                               \
    perfc_metrics_begin_list ((const PerfcMetric[]) { __VA_ARGS__, PERFC_METRIC_NONE })
void perfc_metrics_begin_list (const PerfcMetric *metrics);
