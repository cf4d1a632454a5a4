/* The sections of the text format that say when things happened. Each but the first begins with an empty line,
 * or is omitted if it has no content. */
#pragma once

#include "cli/analysis/time-filter.h"

/* In place of the summary: what was selected, what it lacks, and its metrics. */
void perfc_selection_append (GString *out, const PerfcSnapshot *snapshot);

void perfc_longest_waits_append (GString *out, const PerfcSnapshot *snapshot);

/* How far back each kind of event is complete. */
void perfc_coverage_append (GString *out, const PerfcSnapshot *snapshot);

/* The totals of the phase at index @phase and its slowest passes. With @explains, what happened in each. */
void perfc_phase_append (GString *out, const PerfcSnapshot *snapshot, guint phase, bool explains);

/* An array of PerfcTimedInterval: those of @kind that pass @filter, longest first. */
GArray *perfc_rank_intervals (const PerfcSnapshot *snapshot, PerfcIntervalKind kind,
                              const PerfcTimeFilter *filter);

/* "Worker (4242)". */
char *perfc_describe_thread (const PerfcSnapshot *snapshot, int64_t thread_id);
