/* Writes the events of Chrome's trace format, one to a line.
 *
 * Times are whole microseconds. Viewers parse fractions as floating point, after which slices that touch may
 * overlap by a rounding error and be dropped. */
#pragma once

#include <jansson.h>

#include "counters/base/basics.h"

typedef struct {
    GString *out;
    int64_t n_events;
    int64_t pid; /* of the process whose events are being written */
    int64_t n_made_up_ids;
} PerfcTrace;

static inline int64_t
perfc_trace_time (int64_t ns)
{
    return ns / PERFC_US;
}

void perfc_trace_open (PerfcTrace *self, GString *out);
void perfc_trace_close (PerfcTrace *self);

/* A new id, which no real process or thread has. */
int64_t perfc_trace_make_up_id (PerfcTrace *self);

/* For a caller that appends an event's text to out. */
void perfc_trace_begin_line (PerfcTrace *self);

/* Takes @event, and adds its pid. */
void perfc_trace_write (PerfcTrace *self, json_t *event);

/* A metadata event, such as "thread_name". Takes @value. */
void perfc_trace_describe (PerfcTrace *self, int64_t tid, const char *name, const char *key, json_t *value);
