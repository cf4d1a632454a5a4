#include "counters/model/samples.h"

int64_t
perfc_sample_get (const PerfcSample *self, PerfcMetric metric)
{
    for (int series = 0; series < PERFC_N_SERIES; series++)
        if (perfc_history_series[series] == metric)
            return self->values[series];
    return PERFC_UNKNOWN;
}

int64_t
perfc_sample_change (const PerfcSample *from, const PerfcSample *to, PerfcMetric metric)
{
    int64_t before = perfc_sample_get (from, metric), after = perfc_sample_get (to, metric);
    return perfc_is_known (before) && perfc_is_known (after) ? after - before : PERFC_UNKNOWN;
}

const PerfcSample *
perfc_trend_at (const PerfcTrend *self, int64_t wall_ns)
{
    const PerfcSample *sample = &self->samples[self->count - 1];
    while (sample > self->samples && perfc_sample_time (sample) > wall_ns)
        sample--;
    return sample;
}
