/* Writes the timeline. Its section is added by the ticker once the run has lasted a second, so that start-up
 * and short runs do not pay for it. */
#pragma once

#include "counters/model/timeline.h"

/* Any thread, with no lock, allocation or thread-local variable. */
void perfc_timeline_record_interval (PerfcIntervalKind kind, const PerfcTimedInterval *interval);

/* On each tick, before the refresh. */
void perfc_timeline_open_when_due (void);

/* On each refresh. */
void perfc_timeline_record_sample (const PerfcSample *sample);
