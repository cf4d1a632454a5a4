/* Reads the samples of a history. */
#pragma once

#include "counters/model/history.h"

/* Unknown if the metric is not one of the history's series. */
int64_t perfc_sample_get (const PerfcSample *self, PerfcMetric metric);

/* Negative if it fell, and unknown if either sample does not have it. */
int64_t perfc_sample_change (const PerfcSample *from, const PerfcSample *to, PerfcMetric metric);

static inline int64_t
perfc_sample_time (const PerfcSample *self)
{
    return self->values[0];
}

typedef struct {
    const PerfcSample *samples; /* oldest first */
    int count;
} PerfcTrend;

/* The last sample that is not later than @wall_ns, or else the first. There must be one. */
const PerfcSample *perfc_trend_at (const PerfcTrend *self, int64_t wall_ns);
