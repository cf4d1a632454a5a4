/* Metrics broken down by name, so that a failure can say what grew.
 *
 * Breakdowns are kept as a baseline has them: {"exceptions.thrown": {"System.FormatException": 2000}}. */
#pragma once

#include <jansson.h>

#include "counters/segment/snapshot.h"

typedef struct {
    char *name;
    int64_t before;
    int64_t after;
    /* For the calls of a method. */
    bool counts_calls;
    bool is_before_a_bound; /* the baseline does not list it, so @before is the most that it can have been */
    char *caller;           /* may be null */
} PerfcGrowth;

/* An array of PerfcGrowth that owns their text. */
GArray *perfc_growth_list_new (void);

/* Sorts by descending growth, and keeps the first few. */
void perfc_growth_list_keep_largest (GArray *list);

/* Adds one process's rows to @sums. */
void perfc_breakdowns_add (json_t *sums, const PerfcSnapshot *process);

/* @sums divided by @n_runs. */
json_t *perfc_breakdowns_mean (const json_t *sums, guint n_runs);

bool perfc_breakdowns_are_sound (const json_t *breakdowns);

/* The PerfcGrowth of the few names behind @metric that grew most. Empty if there is no telling. */
GArray *perfc_breakdowns_growth (const json_t *before, const json_t *after, PerfcMetric metric);
