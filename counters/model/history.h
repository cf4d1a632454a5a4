/* Samples of the main metrics over the whole run. When it fills, every other sample goes and the gap between
 * new ones doubles, so its size never depends on the length of the run. It starts zeroed. */
#pragma once

#include "counters/model/metrics.h"

constexpr int PERFC_N_SAMPLES = 128;
constexpr int PERFC_N_SERIES = 27;

/* The metric of each series. The first is process.wall_ns. */
extern const PerfcMetric perfc_history_series[PERFC_N_SERIES];

typedef struct {
    int64_t values[PERFC_N_SERIES];
} PerfcSample;

typedef struct {
    int64_t count;
    int64_t gap_ns;                       /* the least time between the samples that stay */
    PerfcSample samples[PERFC_N_SAMPLES]; /* oldest first; the last is always the newest that was added */
} PerfcHistory;

void perfc_history_add (PerfcHistory *self, const PerfcSample *sample);
