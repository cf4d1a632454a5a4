/* The timeline: the history's series once a second for the last hour, and the intervals. */
#pragma once

#include "counters/model/history.h"
#include "counters/model/intervals.h"

/* An hour needs 3,601 samples, and the writer may be overwriting the oldest. */
constexpr int PERFC_TIMELINE_SAMPLES = 3602;

/* As it lies in its section of the segment. It starts zeroed. */
typedef struct {
    uint64_t sample_count; /* of all time; sample n is in samples[n % PERFC_TIMELINE_SAMPLES] */
    PerfcIntervalStore intervals;
    PerfcSample samples[PERFC_TIMELINE_SAMPLES];
} PerfcTimelineStore;

/* Keeps @sample if it is the first in its second of the run. One caller at a time. */
void perfc_timeline_store_add_sample (PerfcTimelineStore *self, const PerfcSample *sample);

/* As it lies in a snapshot. */
typedef struct {
    GArray *samples; /* of PerfcSample, oldest first */
    PerfcIntervals intervals[PERFC_N_INTERVAL_KINDS];
} PerfcTimeline;

void perfc_timeline_init (PerfcTimeline *self);
void perfc_timeline_clear (PerfcTimeline *self);

/* @store is not trusted and may be changing. False if it is corrupt. */
bool perfc_timeline_read (PerfcTimeline *self, const PerfcTimelineStore *store);

json_t *perfc_timeline_to_json (const PerfcTimeline *self);
bool perfc_timeline_from_json (PerfcTimeline *self, const json_t *object);

/* An array of PerfcSample: those of @self and of @history, in order of time, each time known and once. */
GArray *perfc_timeline_merge_samples (const PerfcTimeline *self, const PerfcHistory *history);
