/* Spares a hook the walk of a stack that it has seen before. Mono's unwinder costs thousands of instructions a
 * frame.
 *
 * An entry is a list of words on the stack, with their positions. It starts with all that could be code
 * addresses, and loses those that differ when a walk finds the same frames again. The return addresses never
 * differ then, so a stack that matches the list has those frames. No function here waits for a lock. */
#pragma once

#include "counters/base/basics.h"
#include "counters/base/random.h"

typedef struct {
    const uintptr_t *start, *end; /* the part of the stack in use; null if it cannot be cached */
    uint64_t context;
    uint64_t generation;
} PerfcStackKey;

typedef struct {
    uint64_t frames_hash; /* identifies the frames that the walk visited */
    void *value;
} PerfcWalkSummary;

/* One step of a PerfcWalkSummary's hash. */
static inline uint64_t
perfc_mix_frame_hash (uint64_t hash, const void *method, int32_t native_offset)
{
    return perfc_mix_hash (hash, (uintptr_t) method ^ (uint64_t) native_offset << 48);
}

/* Once the runtime is up. Until then nothing is cached. */
void perfc_stack_cache_start (void);

/* For the calling thread's stack from @frame_address up. An entry serves only keys with the same @context. */
PerfcStackKey perfc_stack_cache_make_key (const void *frame_address, uint64_t context);

bool perfc_stack_cache_look_up (const PerfcStackKey *key, PerfcWalkSummary *summary);

/* Takes the result of the walk that followed a failed lookup. */
void perfc_stack_cache_update (const PerfcStackKey *key, PerfcWalkSummary summary);

/* Before Mono frees an image, on any thread. */
void perfc_stack_cache_invalidate (void);
