#include "mono-profiler/metrics/live-heap.h"

#include "mono-profiler/core/record.h"

void
perfc_live_heap_update_metric (void)
{
    const PerfcLedger *statistics = perfc_latch_peek (&perfc_record.segment->ledger);
    const PerfcCollection *blocking = &statistics->last[PERFC_KIND_FULL_BLOCKING],
                          *background = &statistics->last[PERFC_KIND_BACKGROUND];
    const PerfcCollection *major = blocking->index > background->index ? blocking : background;
    /* The size is unknown until the sweep ends; the previous collection's value stays until then. */
    if (major->index > 0 && perfc_is_known (major->heap_used_bytes))
        perfc_metric_set (PERFC_METRIC_GC_HEAP_LIVE_BYTES, major->heap_used_bytes);
}
