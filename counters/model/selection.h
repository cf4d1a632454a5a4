/* The part of a run that a snapshot has been narrowed to. */
#pragma once

#include <jansson.h>

#include "counters/base/basics.h"

typedef struct {
    int64_t is_active; /* a flag; if it is clear, the snapshot covers the whole run and the rest is zero */
    int64_t from_ns;   /* CLOCK_MONOTONIC */
    int64_t to_ns;
    int64_t is_range; /* a flag: the times were asked for, and are not just those of the run */
    /* The samples that the metrics come from, which enclose the range; unknown if they come from none. */
    int64_t metrics_from_ns;
    int64_t metrics_to_ns;
    int64_t pass_count; /* of the phase's passes whose times are known, which select the events; or unknown */
    char thread[256];   /* empty for all, as is the next */
    char phase[64];
} PerfcSelection;

/* Null if it is not active. */
json_t *perfc_selection_to_json (const PerfcSelection *self);
bool perfc_selection_from_json (PerfcSelection *self, const json_t *object);
