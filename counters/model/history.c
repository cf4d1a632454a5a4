#include "counters/model/history.h"

const PerfcMetric perfc_history_series[PERFC_N_SERIES] = {
    PERFC_METRIC_PROCESS_WALL_NS,
    PERFC_METRIC_PROCESS_CPU_NS,
    PERFC_METRIC_PROCESS_RSS_BYTES,
    PERFC_METRIC_GC_ALLOCATED_BYTES,
    PERFC_METRIC_GC_HEAP_USED_BYTES,
    PERFC_METRIC_GC_HEAP_RETAINED_BYTES,
    PERFC_METRIC_GC_HEAP_COMMITTED_BYTES,
    PERFC_METRIC_GC_HEAP_LOS_BYTES,
    PERFC_METRIC_GC_PAUSE_TOTAL_NS,
    PERFC_METRIC_GC_EPHEMERAL_COUNT,
    PERFC_METRIC_GC_FULL_BLOCKING_COUNT,
    PERFC_METRIC_GC_BACKGROUND_COUNT,
    PERFC_METRIC_JIT_METHODS,
    PERFC_METRIC_JIT_NATIVE_BYTES,
    PERFC_METRIC_DYNAMIC_LIVE,
    PERFC_METRIC_LOADER_DYNAMIC_ASSEMBLIES,
    PERFC_METRIC_EXCEPTIONS_THROWN,
    PERFC_METRIC_THREADS_LIVE,
    PERFC_METRIC_GC_HEAP_LIVE_BYTES,
    PERFC_METRIC_JIT_LIVE_NATIVE_BYTES,
    PERFC_METRIC_LOADER_LIVE_DYNAMIC_ASSEMBLIES,
    PERFC_METRIC_GC_HANDLES,
    PERFC_METRIC_PROCESS_RSS_MANAGED_BYTES,
    PERFC_METRIC_PROCESS_RSS_CODE_BYTES,
    PERFC_METRIC_PROCESS_RSS_MALLOC_BYTES,
    PERFC_METRIC_PROCESS_RSS_STACK_BYTES,
    PERFC_METRIC_PROCESS_RSS_MAPPED_BYTES,
};

static int64_t
time_of (const PerfcHistory *self, int64_t position)
{
    return self->samples[position].values[0];
}

static void
thin_out (PerfcHistory *self)
{
    self->count /= 2;
    for (int64_t i = 1; i < self->count; i++)
        self->samples[i] = self->samples[2 * i];
    self->gap_ns = (time_of (self, self->count - 1) - time_of (self, 0)) / (self->count - 1);
}

/* A pause can end between the readings of one sample. Its excess over the elapsed time goes to the next sample.
 */
static void
limit_paused_time (const PerfcSample *previous, PerfcSample *sample)
{
    int series = 0;
    while (perfc_history_series[series] != PERFC_METRIC_GC_PAUSE_TOTAL_NS)
        series++;
    int64_t limit_ns =
        perfc_sum (previous->values[series], perfc_excess (sample->values[0], previous->values[0]));
    if (perfc_is_known (limit_ns))
        sample->values[series] = MIN (sample->values[series], limit_ns);
}

void
perfc_history_add (PerfcHistory *self, const PerfcSample *sample)
{
    if (self->count >= 2 && time_of (self, self->count - 1) - time_of (self, self->count - 2) < self->gap_ns)
        self->count--;
    if (self->count == PERFC_N_SAMPLES)
        thin_out (self);
    self->samples[self->count] = *sample;
    if (self->count > 0)
        limit_paused_time (&self->samples[self->count - 1], &self->samples[self->count]);
    self->count++;
}
