/* The events that a trace has tens of thousands of. They are written as text, since building each with Jansson
 * takes ten times as long. */
#pragma once

#include "cli/formats/trace/events.h"
#include "counters/segment/snapshot.h"

/* A counter for each series of the history. */
void perfc_trace_write_counters (PerfcTrace *trace, const PerfcSnapshot *snapshot);

/* An instant event on its thread for each event of each profile. */
void perfc_trace_write_samples (PerfcTrace *trace, const PerfcProfiles *profiles);
