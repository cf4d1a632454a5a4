#include "mono-profiler/engines/thread-sample.h"

#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/task-status.h"

constexpr int COPY_ATTEMPTS = 3;

static bool
is_in_native_call (const PerfcThread *thread)
{
    return perfc_thread_info_get_mode (thread->info) == PERFC_THREAD_GC_SAFE;
}

PerfcSampleResult
perfc_thread_sample_native_call (const PerfcThread *thread, PerfcStackCopy *copy)
{
    bool is_in_same_call = true;
    uintptr_t transition = perfc_thread_info_get_last_transition (thread->info),
              call_site = perfc_find_call_site (thread->info);
    for (int attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
        if (!is_in_native_call (thread))
            return PERFC_SAMPLE_NEEDS_SIGNAL;
        bool is_copied = perfc_stack_copy_in_native_code (copy, thread->info);
        if (is_copied && perfc_stack_copy_matches_original (copy))
            return PERFC_SAMPLE_COPIED;
        is_in_same_call &= is_copied && copy->last_transition == transition && copy->call_site == call_site &&
                           is_in_native_call (thread);
    }
    /* A native call may keep writing to a buffer in its caller's frame. */
    if (is_in_same_call)
        return PERFC_SAMPLE_COPIED;
    return is_in_native_call (thread) ? PERFC_SAMPLE_UNSTABLE : PERFC_SAMPLE_NEEDS_SIGNAL;
}

PerfcSampleResult
perfc_thread_sample_without_signal (const PerfcThread *thread, PerfcStackCopy *copy)
{
    /* Such a thread may have been stopped in managed code, past its last transition. */
    if (perfc_thread_info_get_suspension (thread->info) == PERFC_SUSPENSION_PREEMPTED)
        return PERFC_SAMPLE_UNSTABLE;
    PerfcSampleResult result = perfc_thread_sample_native_call (thread, copy);
    if (result != PERFC_SAMPLE_NEEDS_SIGNAL)
        return result;
    int64_t cpu_ns = perfc_clock_ns (thread->cpu_clock);
    if (perfc_task_is_runnable (thread->id))
        return PERFC_SAMPLE_NEEDS_SIGNAL;
    return perfc_stack_copy_in_native_code (copy, thread->info) && perfc_clock_ns (thread->cpu_clock) == cpu_ns
               ? PERFC_SAMPLE_COPIED
               : PERFC_SAMPLE_UNSTABLE;
}

PerfcRawEvent *
perfc_thread_sample_interrupted (PerfcProfileKind kind, const PerfcThread *thread, const ucontext_t *context,
                                 PerfcAmount amount)
{
    PerfcRawEvent *raw = perfc_recorder_reserve_event (kind, thread->id, amount);
    if (raw)
        raw->has_stack = perfc_stack_copy_interrupted (&raw->stack, thread->info, context);
    return raw;
}
