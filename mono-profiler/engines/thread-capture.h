/* Copies the stack of every registered thread, with no pause and no signal to a thread that is asleep. */
#pragma once

#include "mono-profiler/runtime/stack-copy.h"
#include "mono-profiler/runtime/thread-registry.h"

typedef struct {
    PerfcStackCopy *stack; /* only as large as its contents; null if it could not be copied */
    bool is_foreign;       /* created outside the runtime */
    bool is_in_runtime;    /* the thread was in managed code or in the runtime, as far as is known */
    /* The rest is private. */
    PerfcThread *thread;
    uint64_t serial_number;
    int signal_state;
} PerfcCapture;

/* With the registry locked. Copies the stack now, or signals the thread to copy it. One caller at a time, from
 * here to perfc_captures_finish. */
void perfc_capture_start (PerfcCapture *self, PerfcThread *thread);

/* With the registry unlocked. The same for a finished capture whose stack was taken, unless its thread has
 * ended. */
void perfc_capture_restart (PerfcCapture *self);

/* With the registry unlocked. Waits for the signalled threads. */
void perfc_captures_finish (PerfcCapture *captures, size_t count, int64_t deadline_ns);
