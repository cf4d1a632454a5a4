/* The chain of records that Mono pushes on a thread's stack at each transition from managed to native code (its
 * LMFs). A stack walk uses them to step over native frames. Their layout depends on the architecture. */
#pragma once

#include "mono-profiler/runtime/internal/thread-info.h"

typedef struct {
    uintptr_t lowest_address; /* that a walk from this transition reads */
    uintptr_t return_address; /* in the managed code; 0 for a trampoline */
    bool is_trampoline;       /* a call that needs the JIT or the loader */
} PerfcTransition;

/* Reads the newest record from @address on that a walk can use, in a stack that may be changing. False if there
 * is none, and so no managed frame below the native code. Safe in a signal handler. */
bool perfc_transition_read (uintptr_t address, PerfcStackBounds bounds, PerfcTransition *transition);

/* In a rebased copy of a stack: unlinks each record that a walk could not follow within @bounds, and sets the
 * two ends of the chain in @state. */
void perfc_transitions_sanitize (uintptr_t address, PerfcStackBounds bounds, PerfcWalkState *state);

/* After that: removes the records below @stack_pointer from the chain in @state. */
void perfc_transitions_skip (uintptr_t stack_pointer, PerfcWalkState *state);
