/* Finds the managed frames in a copy of a stack, for the stack walker. */
#pragma once

#include "mono-profiler/runtime/stack-copy.h"
#include "mono-profiler/runtime/walk-results.h"

/* Leaf first. No frame is smaller than a return address and an alignment word. */
typedef struct {
    size_t depth;
    PerfcManagedFrame frames[PERFC_STACK_COPY_SIZE / (2 * sizeof (uintptr_t))];
} PerfcFrameList;

/* For perfc_stack_walk_copy, with its conditions. It installs the copy's walk state on the calling thread,
 * which the caller removes once it has used the frames. */
PerfcWalkResult perfc_unwind_stack_copy (PerfcStackCopy *copy, PerfcFrameList *list);
