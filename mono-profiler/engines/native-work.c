/* Mono's events for the begin and end of a compile would make it do extra work for each method that it loads
 * from an AOT image. So a compile is recognised by the trampoline that most come through, or else by Mono's
 * question of whether to instrument the method. */
#include "mono-profiler/engines/native-work.h"

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/thread-info.h"

typedef struct {
    bool is_collecting;
    bool is_compiling;
    uintptr_t compile_transition; /* the thread's last transition during that compile */
} Activity;

static Activity *
get_activity (PerfcThread *thread)
{
    return thread ? PERFC_THREAD_SLOT (thread, NATIVE_WORK, Activity) : nullptr;
}

static void
set_compiling (bool is_compiling)
{
    PerfcThread *thread = perfc_thread_registry_get_current ();
    if (!thread)
        return;
    if (is_compiling)
        perfc_store (&get_activity (thread)->compile_transition,
                     perfc_thread_info_get_last_transition (thread->info));
    perfc_store (&get_activity (thread)->is_compiling, is_compiling);
}

/* These three are on the compiling thread. */
static MonoProfilerCallInstrumentationFlags
on_instrumentation_query (MonoProfiler *, MonoMethod *)
{
    set_compiling (true);
    return MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
}

static void
on_code_buffer (MonoProfiler *, const mono_byte *, [[maybe_unused]] uint64_t size,
                MonoProfilerCodeBufferType type, const void *)
{
    if (type == MONO_PROFILER_CODE_BUFFER_METHOD)
        set_compiling (false);
}

static void
on_jit_failed (MonoProfiler *, MonoMethod *)
{
    set_compiling (false);
}

/* On the collecting thread, with the GC lock held and perhaps with the world stopped. Boehm's START and END are
 * outside the stop. */
static void
on_gc_event (MonoProfiler *, MonoProfilerGCEvent event, [[maybe_unused]] uint32_t generation,
             [[maybe_unused]] mono_bool serial)
{
    bool is_boehm = perfc_mono_is_boehm ();
    bool begins = event == (is_boehm ? MONO_GC_EVENT_START : MONO_GC_EVENT_PRE_STOP_WORLD);
    bool ends = event == (is_boehm ? MONO_GC_EVENT_END : MONO_GC_EVENT_POST_START_WORLD_UNLOCKED);
    Activity *activity = begins || ends ? get_activity (perfc_thread_registry_get_current ()) : nullptr;
    if (activity)
        perfc_store (&activity->is_collecting, begins);
}

void
perfc_native_work_track (bool is_on)
{
    static MonoProfilerHandle handle;
    if (!handle)
        handle = perfc_mono_create_handle ();
    mono.profiler_set_call_instrumentation_filter_callback (handle, is_on ? on_instrumentation_query : nullptr);
    mono.profiler_set_jit_code_buffer_callback (handle, is_on ? on_code_buffer : nullptr);
    mono.profiler_set_jit_failed_callback (handle, is_on ? on_jit_failed : nullptr);
    mono.profiler_set_gc_event_callback (handle, is_on ? on_gc_event : nullptr);
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    for (guint i = 0; !is_on && i < threads->len; i++)
        *get_activity (threads->pdata[i]) = (Activity){};
}

void
perfc_native_work_classify (PerfcThread *thread, PerfcRawEvent *raw)
{
    const Activity *activity = get_activity (thread);
    bool is_compiling =
        raw->has_stack && (raw->stack.is_in_trampoline ||
                           (perfc_load (&activity->is_compiling) &&
                            perfc_load (&activity->compile_transition) == raw->stack.last_transition));
    raw->native_work = perfc_load (&activity->is_collecting) ? PERFC_WORK_GC
                       : is_compiling                        ? PERFC_WORK_JIT
                                                             : PERFC_WORK_NATIVE;
}
