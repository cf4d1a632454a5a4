/* The time that the world has been stopped, with the pause in progress. The GC statistics have a pause only
 * once it has ended. It starts zeroed. */
#pragma once

#include "counters/base/latch.h"

typedef struct {
    int64_t total_ns;    /* of the counted pauses that have ended */
    int64_t last_end_ns; /* when the last pause ended, or 0 */
    int64_t since_ns;    /* when the pause in progress began, or 0 */
    int64_t is_counted;  /* false for the pause of a census, which the program did not cause */
} PerfcPauseClock;

typedef PERFC_LATCHED (PerfcPauseClock) PerfcSharedPauseClock;

/* How much of the pause in progress is counted at @now_ns. */
static inline int64_t
perfc_pause_clock_get_current_ns (const PerfcPauseClock *self, int64_t now_ns)
{
    return self->since_ns > 0 && self->is_counted && now_ns > self->since_ns ? now_ns - self->since_ns : 0;
}

/* The total at @now_ns. */
static inline int64_t
perfc_pause_clock_get_total_ns (const PerfcPauseClock *self, int64_t now_ns)
{
    return perfc_sum (self->total_ns, perfc_pause_clock_get_current_ns (self, now_ns));
}
