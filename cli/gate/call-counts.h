/* The calls of each method over some runs, as the gate keeps them and a baseline stores them. */
#pragma once

#include <jansson.h>

#include "counters/segment/snapshot.h"

typedef struct {
    int64_t minimum, maximum; /* over the runs */
    char *caller;             /* that made the most calls in the last run; null if unknown */
    int64_t caller_count;
} PerfcCallRange;

typedef struct {
    char *filter; /* as in --calls=FILTER, empty for the default; null if unknown */
    guint run_count;
    GHashTable *methods; /* of PerfcCallRange, by the name without generated numbers */
    /* Of the methods that a baseline leaves out: the sum of their calls, and the most of any one. */
    int64_t unlisted_total, unlisted_maximum;
} PerfcCallCounts;

PerfcCallCounts *perfc_call_counts_new (const char *filter);
void perfc_call_counts_free (PerfcCallCounts *self);

/* @processes are the PerfcSnapshot of one run. */
void perfc_call_counts_add_run (PerfcCallCounts *self, const GPtrArray *processes);

/* Whether the runs agree too little for the count to be independent of scheduling. */
bool perfc_call_range_varies (const PerfcCallRange *range);

/* The methods that a baseline lists: the most called, and more of those that vary. Each is a number, or a pair
 * if the runs differ. Sets the members of @header that describe them and the rest. */
json_t *perfc_call_counts_to_json (const PerfcCallCounts *self, json_t *header);

/* @json is such a header, with the list as "methods". Null if a value is wrong. */
PerfcCallCounts *perfc_call_counts_from_json (const json_t *json);
