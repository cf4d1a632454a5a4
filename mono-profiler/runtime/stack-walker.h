/* The one stack walker. A walk may take Mono's loader lock, so never under the GC lock. */
#pragma once

#include "mono-profiler/runtime/stack-copy.h"
#include "mono-profiler/runtime/walk-results.h"

/* Gets the frames, leaf first. Returns true to end the walk. */
typedef bool (*PerfcFrameVisitor) (const PerfcManagedFrame *frame, void *data);

/* Rebases @copy in place, so each is walked once. On one tools thread alone, and before the runtime frees any
 * method or domain that was on the stack. */
PerfcWalkResult perfc_stack_walk_copy (PerfcStackCopy *copy, PerfcFrameVisitor visit, void *data);

/* The calling thread's own stack, from a hook. */
void perfc_stack_walk_current (PerfcFrameVisitor visit, void *data);

/* The same, for a later perfc_stack_walk_copy; returns the depth. In the hook for a throw, only this walk
 * starts at the throwing frame: managed code throws without a transition record. It also sees interpreted
 * frames. */
size_t perfc_stack_walk_into (PerfcWalkedFrame *frames, size_t capacity);

/* -1 if it is unknown. Only while the frame is being visited. */
int32_t perfc_frame_get_il_offset (const PerfcManagedFrame *frame);
