/* The stops of the world whose place in time is still known, pieced together from the ledger's recent
 * collections, its worst pauses and the timeline. */
#pragma once

#include "counters/segment/snapshot.h"

/* The part of a stop that was charged to one collection. */
typedef struct {
    int64_t start_ns;
    int64_t duration_ns;
    const PerfcCollection *collection; /* in the ledger */
} PerfcTimelineShare;

typedef struct {
    PerfcPause pause; /* suspend_ns and start_unix_ns are known for the worst pauses alone */
    int n_shares;     /* 0 if it was not a collection, or its collections have left the ledger */
    PerfcTimelineShare shares[PERFC_MAX_SHARES];
} PerfcTimelineStop;

/* An array of PerfcTimelineStop, in order of time. No two overlap. */
GArray *perfc_timeline_stops (const PerfcSnapshot *snapshot);

/* The time before which some stops are missing; unknown if none is. */
int64_t perfc_timeline_complete_since (const PerfcSnapshot *snapshot);
