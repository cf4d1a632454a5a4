/* Attributes a hook's events to their stacks, with a stack walk for only a few of them.
 *
 * Each thread groups its events by a key that costs no walk: the class, the stack depth and a hint. The first
 * event with a key is always sampled, so a rare event has its site. Later ones are sampled at random gaps along
 * their weight, and the weight between two samples goes to the earlier. So totals are exact. The mean gap
 * follows the recent weight of all threads, which bounds the number of samples a second. */
#pragma once

#include "mono-profiler/recorder/recorder.h"
#include "mono-profiler/runtime/mono-api.h"
#include "mono-profiler/runtime/thread-registry.h"

/* The mean gap is the recent weight divided by this. */
constexpr int PERFC_SITE_SAMPLES_PER_WINDOW = 512;

typedef struct {
    PerfcProfileKind kind;
    bool counts_events;  /* an amount's count is of events, not of samples */
    int64_t decay_floor; /* the recent weight does not decay below this */
    GPrivate key_caches;
    bool is_running;
    int64_t recent_weight;
    int64_t refresh_time_ns;
} PerfcSiteSampler;

void perfc_site_sampler_free_cache (void *data);

#define PERFC_SITE_SAMPLER(kind, counts_events, decay_floor)                                                   \
    { kind, counts_events, decay_floor, G_PRIVATE_INIT (perfc_site_sampler_free_cache) }

/* On the event's thread, in a hook that may call Mono. @weight is positive. Returns whether it walked the
 * stack. */
bool perfc_site_sampler_record (PerfcSiteSampler *self, PerfcThread *thread, MonoClass *klass, uintptr_t hint,
                                int64_t weight);

/* Opens the recorder on first use. False if it is unavailable, or if the calling @thread has too little stack
 * left for that and for a walk. */
bool perfc_site_sampler_prepare (const PerfcThread *thread);

/* For the engine's refresh. */
void perfc_site_sampler_refresh (PerfcSiteSampler *self);
