/* What a process did between two snapshots. */
#pragma once

#include "counters/base/units.h"
#include "counters/segment/snapshot.h"

typedef struct {
    const PerfcSnapshot *before; /* null for the start of the run */
    const PerfcSnapshot *after;
    int64_t elapsed_ns; /* between the two, by the reader's clock */
} PerfcInterval;

/* By how much a counter grew. */
int64_t perfc_interval_growth (const PerfcInterval *self, PerfcMetric metric);

/* The same for each second; negative if unknown. CPU time and allocated bytes are sampled by the process, so
 * their rates are those between its own samples, and unknown if it took none. */
double perfc_interval_rate (const PerfcInterval *self, PerfcMetric metric);

/* That rate for people. Time for each second is a percentage, and a rare event keeps its fraction. */
PerfcLabel perfc_interval_rate_label (const PerfcInterval *self, PerfcMetric metric);

/* The longest pause that ended in the interval: its duration, kind and index. The duration is 0 if there was
 * none. It is exact unless collections shared the pause or it is no longer among the recent ones; it is then
 * within 1.6%, and the index may be unknown. If a pause in progress is longer, it is that one, so far, with the
 * kind PERFC_KIND_ANY. */
PerfcPause perfc_interval_worst_pause (const PerfcInterval *self);
