/* What Mono's private thread info says of a thread. The functions that take @info work for any registered
 * thread, take no lock, and are safe in a signal handler. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

typedef enum {
    /* In managed code or in the runtime. It blocks only briefly, and in calls that are retried on EINTR. */
    PERFC_THREAD_GC_UNSAFE,
    /* In a native call, a wait or a collection's pause. Its managed frames do not change. */
    PERFC_THREAD_GC_SAFE,
    /* Under preemptive suspend, Mono does not track the difference. */
    PERFC_THREAD_GC_UNTRACKED,
} PerfcThreadMode;

typedef enum {
    PERFC_SUSPENSION_NONE, /* also for a native call that a pause has suspended */
    PERFC_SUSPENSION_REQUESTED,
    /* Under hybrid suspend, until the thread takes a signal; under cooperative suspend, for the whole pause. */
    PERFC_SUSPENSION_REQUESTED_IN_NATIVE_CODE,
    PERFC_SUSPENSION_AT_SAFEPOINT,
    PERFC_SUSPENSION_PREEMPTED, /* by a signal, at any instruction */
} PerfcSuspension;

/* The range of a stack that can be read: it leaves out the guard pages. */
typedef struct {
    uintptr_t start, end;
} PerfcStackBounds;

/* Finds and verifies the layout. Call it once, on an attached thread, when the runtime is up. */
void perfc_thread_info_locate (void);

/* If false, nothing below may be called. */
bool perfc_thread_info_is_located (void);

PerfcThreadMode perfc_thread_info_get_mode (const void *info);
PerfcSuspension perfc_thread_info_get_suspension (const void *info);
PerfcStackBounds perfc_thread_info_get_stack_bounds (const void *info);
MonoDomain *perfc_thread_info_get_domain (const void *info);

/* The thread's MonoJitTlsData, which is a block from malloc; or null. */
void *perfc_thread_info_get_jit_data (const void *info);

/* The address of the record of the thread's last transition from managed to native code (Mono's LMF), or 0. */
uintptr_t perfc_thread_info_get_last_transition (const void *info);

/* What a stack walk on the calling thread takes from that thread's own state. */
typedef struct {
    MonoDomain *domain;
    const void *stack_end;
    const void *last_transition, *first_transition;
} PerfcWalkState;

/* On a tools thread, which has no such state: installs @state, or removes it if that is null. */
bool perfc_thread_info_set_walk_state (const PerfcWalkState *state);
