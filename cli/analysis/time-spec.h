/* The TIME of --from and --to: a time of day ("20:04:40"), or an offset from the start ("90s") or end
 * ("-10min") of a run. */
#pragma once

#include "counters/segment/snapshot.h"

typedef enum {
    PERFC_TIME_UNSET,
    PERFC_TIME_FROM_START,
    PERFC_TIME_FROM_END,
    PERFC_TIME_OF_DAY,
} PerfcTimeBase;

typedef struct {
    PerfcTimeBase base;
    int64_t ns; /* not negative; for a time of day, since midnight on the local clock */
} PerfcTimeSpec;

/* A null @text leaves it unset. @option names it in the error. */
bool perfc_time_spec_parse (PerfcTimeSpec *self, const char *option, const char *text, GError **error);

/* On the monotonic clock, for the run of @process, which lasts until @end_ns. A time of day is the last such
 * time from @start_ns to @end_ns, or else the nearest. Unknown if the run lacks the times that are needed. */
int64_t perfc_time_spec_resolve (PerfcTimeSpec self, const PerfcProcess *process, int64_t start_ns,
                                 int64_t end_ns);
