/* The figures of one run: the totals of all the Mono processes that it started. */
#pragma once

#include "counters/segment/snapshot.h"

/* @snapshot and its others, borrowed. */
GPtrArray *perfc_totals_processes (const PerfcSnapshot *snapshot);

/* Unknown if it is for any of the processes. */
int64_t perfc_totals_metric (const GPtrArray *processes, PerfcMetric metric);

/* An array of PerfcPhase, with those of the same name joined. */
GArray *perfc_totals_phases (const GPtrArray *processes);

/* The dynamic methods that count as live only because no collection has looked at them yet. */
int64_t perfc_totals_unexamined (const GPtrArray *processes);
