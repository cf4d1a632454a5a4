/* Which timed events belong to a range of time, some threads and the passes of a phase. */
#pragma once

#include "counters/segment/snapshot.h"

typedef struct {
    int64_t from_ns, to_ns;
    GArray *thread_ids; /* of int64_t; null for all threads */
    GArray *passes;     /* of PerfcPass; null if no phase is selected */
} PerfcTimeFilter;

void perfc_time_filter_clear (PerfcTimeFilter *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PerfcTimeFilter, perfc_time_filter_clear)

/* The filter for one pass. */
PerfcTimeFilter perfc_time_filter_create_for_pass (const PerfcWorstPass *pass);

/* Whether what lasted from @start_ns to @end_ns overlaps the filter. @thread_id is unknown for what concerns
 * every thread, as a pause does. */
bool perfc_time_filter_matches (const PerfcTimeFilter *self, int64_t thread_id, int64_t start_ns,
                                int64_t end_ns);
bool perfc_time_filter_matches_interval (const PerfcTimeFilter *self, PerfcIntervalKind kind,
                                         const PerfcTimedInterval *interval);

/* An array of PerfcPass: each pass of the phase at index @phase whose time is known, once. */
GArray *perfc_list_known_passes (const PerfcPhases *phases, int64_t phase);

/* Null if the table of threads has no row for @thread_id. */
const char *perfc_find_thread_name (const PerfcSnapshot *snapshot, int64_t thread_id);
