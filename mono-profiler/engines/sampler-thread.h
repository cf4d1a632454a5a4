/* A thread that calls a function at random intervals. A timer with a fixed period, or one that fires on the
 * scheduler's tick, would lock in phase with a loop that runs at a fixed rate. */
#pragma once

#include <pthread.h>

#include "counters/base/basics.h"

typedef struct {
    int64_t period_ns;
    int64_t slept_ns; /* since the end of the previous round */
    bool is_late;     /* the sampler had to wait for a processor, so other threads chose the moment */
} PerfcSamplerRound;

typedef struct {
    const char *name;
    /* It must not call Mono: the runtime does not know the thread. */
    void (*sample) (const PerfcSamplerRound *round);
    int64_t period_ns; /* the mean interval; 0 while it is stopped */
    uint32_t stop_sequence;
    uint32_t is_running;
} PerfcSamplerThread;

/* Starts the thread, or changes its rate. It ends by itself once counting has. */
bool perfc_sampler_thread_start (PerfcSamplerThread *self, int64_t hz, GError **error);

/* Returns when the last call of the function has. */
void perfc_sampler_thread_stop (PerfcSamplerThread *self);
