/* The ways to copy another thread's stack. */
#pragma once

#include "mono-profiler/recorder/recorder.h"
#include "mono-profiler/runtime/thread-registry.h"

typedef enum {
    PERFC_SAMPLE_COPIED,
    PERFC_SAMPLE_UNSTABLE,    /* the thread moved during each attempt, or a pause has preempted it */
    PERFC_SAMPLE_NEEDS_SIGNAL /* it is not known to be in a native call */
} PerfcSampleResult;

/* With the registry locked. */
PerfcSampleResult perfc_thread_sample_native_call (const PerfcThread *thread, PerfcStackCopy *copy);

/* The same, and also of a thread that is asleep in the runtime or under preemptive suspend, which only the
 * scheduler knows. */
PerfcSampleResult perfc_thread_sample_without_signal (const PerfcThread *thread, PerfcStackCopy *copy);

/* In the signal handler. As perfc_recorder_reserve_event, with the interrupted stack. */
PerfcRawEvent *perfc_thread_sample_interrupted (PerfcProfileKind kind, const PerfcThread *thread,
                                                const ucontext_t *context, PerfcAmount amount);
