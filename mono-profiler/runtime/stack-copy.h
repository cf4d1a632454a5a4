/* A copy of the top of a thread's stack, for perfc_stack_walk_copy. Taking one calls nothing of Mono's, takes
 * no lock and needs almost no stack, so it is safe in a signal handler and with the world stopped. */
#pragma once

#include "counters/base/basics.h"
#include "mono-profiler/runtime/registers.h"

constexpr size_t PERFC_STACK_COPY_SIZE = 63 << 10;

/* A frame from perfc_stack_walk_into. */
typedef struct {
    void *method;
    int32_t native_offset, il_offset;
} PerfcWalkedFrame;

typedef struct {
    void *domain;
    uintptr_t start, stack_end; /* addresses in the original */
    uintptr_t last_transition;
    uintptr_t call_site; /* where managed code called the native code that the thread is in, or 0 */
    size_t size;         /* 0 if the thread has no managed frame */
    bool is_in_trampoline;
    bool has_registers;
    bool is_consistent; /* its owner knows that the thread stood still, so the walk needs no fault guard */
    bool has_frames;    /* the words hold PerfcWalkedFrame, and only @size applies */
    uintptr_t registers[PERFC_N_REGISTERS];
    alignas (16) uintptr_t words[PERFC_STACK_COPY_SIZE / sizeof (uintptr_t)];
} PerfcStackCopy;

/* In both, @info is Mono's thread info, and perfc_thread_info_is_located must hold. */

/* Of the calling thread, as it was when a signal interrupted it. False if it was on another stack, or was about
 * to overflow its own. */
bool perfc_stack_copy_interrupted (PerfcStackCopy *self, const void *info, const ucontext_t *context);

/* Of a thread that is in native code: the calling one, in a hook; or another in PERFC_THREAD_GC_SAFE mode, with
 * the registry locked. It needs no signal. False if that thread left its native call meanwhile. */
bool perfc_stack_copy_in_native_code (PerfcStackCopy *self, const void *info);

/* With the registry locked. A running thread can leave its native call and make the same one again during a
 * copy, which then has words of other frames. */
bool perfc_stack_copy_matches_original (const PerfcStackCopy *self);

/* The result is only as large as its contents. */
PerfcStackCopy *perfc_stack_copy_duplicate (const PerfcStackCopy *self);

/* For a stack that a hook has walked already. */
void perfc_stack_copy_set_frames (PerfcStackCopy *self, const PerfcWalkedFrame *frames, size_t depth);

/* Copies only the words that are in use. */
void perfc_stack_copy_assign (PerfcStackCopy *self, const PerfcStackCopy *source);

/* As PerfcStackCopy.call_site. */
uintptr_t perfc_find_call_site (const void *info);
