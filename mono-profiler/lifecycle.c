#include "mono-profiler/lifecycle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "counters/base/text.h"
#include "counters/segment/shim.h"
#include "mono-profiler/control.h"
#include "mono-profiler/core/family.h"
#include "mono-profiler/core/headroom.h"
#include "mono-profiler/core/home.h"
#include "mono-profiler/core/ticker.h"
#include "mono-profiler/core/timeline.h"
#include "mono-profiler/identity.h"
#include "mono-profiler/output.h"
#include "mono-profiler/process-record.h"
#include "mono-profiler/recorder/recorder.h"
#include "mono-profiler/runtime/native-stack.h"
#include "mono-profiler/runtime/stack-cache.h"
#include "mono-profiler/runtime/tools-thread.h"
#include "mono-profiler/runtime/unhandled-exception.h"
#include "mono-profiler/runtime/visit.h"

#define FAMILY_ADDRESS(name) &perfc_##name##_family,
static const PerfcFamily *const families[] = { PERFC_FAMILIES (FAMILY_ADDRESS) };

#define RUN_STEP(step, ...)                                                                                    \
    for (size_t i = 0; i < G_N_ELEMENTS (families); i++)                                                       \
        if (families[i]->step)                                                                                 \
    families[i]->step (__VA_ARGS__)

/* A shorter shutdown is excluded from the process's time and memory, which are then independent of tick timing.
 */
constexpr int64_t SLOW_SHUTDOWN_NS = 250 * PERFC_MS;
constexpr int64_t EXEC_REFRESH_TIMEOUT_NS = 2 * PERFC_SECOND;

/* Serializes refreshes, and makes one writer of the history. Its holder may be waiting for a thread that a
 * collection has suspended, so the program's threads take it in the GC-safe state. */
static GMutex lock;
static int64_t counting_end_ns;
static pid_t profiled_pid;
static sem_t exec_refresh_done;
static bool running, closed;

static void
add_sample (void *history, const void *sample)
{
    perfc_history_add (history, sample);
}

static void
refresh_locked (void)
{
    RUN_STEP (refresh);
    PerfcSample sample;
    for (int series = 0; series < PERFC_N_SERIES; series++)
        sample.values[series] = perfc_metric_get (perfc_history_series[series]);
    perfc_latch_update (&perfc_record.segment->history, add_sample, &sample);
    const PerfcHistory *history = perfc_latch_peek (&perfc_record.segment->history);
    perfc_timeline_record_sample (&history->samples[(uint64_t) (history->count - 1) % PERFC_N_SAMPLES]);
    perfc_process_record_update_last_seen ();
}

bool
perfc_lifecycle_refresh (void)
{
    g_autoptr (GMutexLocker) locker = perfc_lock_gc_safe (&lock);
    if (!perfc_is_counting ())
        return false;
    if (perfc_observe (&running))
        refresh_locked ();
    return true;
}

/* After counting has stopped. It reads nothing from Mono, which is freeing its data. */
static void
refresh_during_shutdown (void)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    if (!counting_end_ns || perfc_observe (&closed) || perfc_now_ns () - counting_end_ns < SLOW_SHUTDOWN_NS)
        return;
    perfc_usage_family.refresh ();
    perfc_process_record_update_last_seen ();
}

/* Ticks continue until the record is closed, because a shutdown can hang. */
static int64_t
tick (void)
{
    if (perfc_observe (&closed))
        return -1;
    if (!perfc_has_headroom ())
        return INT64_MAX;
    if (mono.runtime_is_shutting_down ()) /* Mono waits for threads before it raises runtime_shutdown_begin. */
        perfc_process_record_begin_shutdown ();
    perfc_timeline_open_when_due ();
    if (!perfc_lifecycle_refresh ())
        refresh_during_shutdown ();
    perfc_home_tend ();
    return perfc_output_tick ();
}

/* Once the record is closed, Mono may have freed what a request would read. */
static int64_t
serve_requests (bool has_requests)
{
    return perfc_observe (&closed) ? INT64_MAX : perfc_control_serve (has_requests);
}

/* On the thread that starts the runtime, or that loads the module afterwards. */
static void
on_runtime_started (MonoProfiler *)
{
    if (!perfc_record_is_open ())
        perfc_say (
            "the module was loaded before a fork, so this process is not profiled; load it after the fork");
    static bool has_started; /* An attach can come just before runtime_initialized. */
    if (!perfc_is_counting () || perfc_exchange (&has_started, true))
        return;
    perfc_stack_cache_start ();
    RUN_STEP (start);
    perfc_publish (&running, true);
    perfc_lifecycle_refresh ();
    perfc_output_tick ();
    g_autoptr (GError) error = nullptr;
    if (!perfc_ticker_start (tick, serve_requests, &error))
        perfc_say ("%s; sampled figures will be refreshed only at exit", error->message);
}

static void
on_image_unloading (MonoProfiler *, MonoImage *image)
{
    perfc_stack_cache_invalidate ();
    RUN_STEP (forget, image);
}

static void
stop_counting (void)
{
    if (!perfc_exchange (&perfc_record.counting, false))
        return;
    bool has_headroom = perfc_has_headroom ();
    if (has_headroom) {
        RUN_STEP (finish);
    }
    g_autoptr (GMutexLocker) locker = perfc_lock_gc_safe (&lock);
    if (has_headroom)
        refresh_locked ();
    counting_end_ns = perfc_now_ns ();
}

static void
close_record (void)
{
    if (perfc_exchange (&closed, true))
        return;
    g_mutex_lock (&lock); /* Waits for a refresh in progress, so that the last report equals the segment. */
    PerfcState state = perfc_process_record_close ();
    g_mutex_unlock (&lock);
    perfc_output_finish ();
    if (state == PERFC_STATE_EXITED)
        perfc_home_leave ();
    else
        perfc_home_stay ();
}

/* On the thread that ends the runtime, before its farewell collection. */
static void
on_shutdown_begin (MonoProfiler *)
{
    if (!perfc_record_is_open ())
        return;
    perfc_process_record_begin_shutdown ();
    stop_counting ();
    perfc_visit_last (nullptr);
}

/* On the same thread, after the last finalizers have had their say. */
static void
on_shutdown_end (MonoProfiler *)
{
    perfc_recorder_close ();
    if (perfc_record_is_open () && perfc_has_headroom ())
        refresh_during_shutdown ();
    close_record ();
}

static void
end_after_exit (void)
{
    stop_counting ();
    close_record ();
}

/* False in the child of a vfork too, which runs no fork handler and shares the parent's memory. */
static bool
is_profiled_process (void)
{
    return perfc_record_is_open () && getpid () == profiled_pid;
}

/* Unless @may_block, the ticker closes the record, and the caller waits for it with a timeout. */
static void
end_process (PerfcEndingKind kind, int64_t status, bool may_block)
{
    perfc_process_record_set_ending (kind, status);
    if (perfc_is_counting () && !perfc_observe (&running)) {
        perfc_say ("nothing was profiled: the runtime that perfc found never started. If the host links a Mono "
                   "of its own, it needs -rdynamic and no second Mono, or perfc's static library");
        perfc_store (&perfc_record.counting, false);
        perfc_home_leave ();
        return;
    }
    if (perfc_observe (&closed))
        return;
    /* The code that the signal interrupted may hold malloc's lock, or one of perfc's. */
    if (!may_block || perfc_native_in_signal_handler ())
        perfc_ticker_end_with (end_after_exit);
    else
        end_after_exit ();
}

/* Mono itself calls exit without completing a shutdown only after a fatal error. */
static void
on_exit_called (int status, void *)
{
    if (!is_profiled_process ())
        return;
    bool is_fatal =
        !perfc_observe (&closed) && perfc_mono_contains (perfc_native_caller_of ((const void *) exit));
    end_process (is_fatal ? PERFC_ENDING_CRASH : PERFC_ENDING_EXIT, status, true);
}

static void
on_quick_exit (void)
{
    if (is_profiled_process ())
        end_process (PERFC_ENDING_EXIT, PERFC_UNKNOWN, false);
}

/* Mono calls _exit only from its crash handler, where no other work is safe. A watchdog calls it to end a
 * deadlocked process, so it must not block. */
static void
on_immediate_exit (int status, const void *caller)
{
    if (!is_profiled_process ())
        return;
    if (perfc_mono_contains (caller))
        perfc_process_record_set_ending (PERFC_ENDING_CRASH, status);
    else
        end_process (PERFC_ENDING_EXIT, status, false);
}

static void *
refresh_before_exec (void *done)
{
    if (perfc_has_headroom () && perfc_lifecycle_refresh ())
        perfc_output_write_before_exec ();
    sem_post (done);
    return nullptr;
}

/* Counting continues, because exec can fail. The refresh runs on another thread, with a timeout, because a
 * watchdog may call exec to restart a deadlocked process. */
static void
on_exec (void)
{
    if (!is_profiled_process ())
        return;
    perfc_process_record_set_ending (PERFC_ENDING_EXEC, PERFC_UNKNOWN);
    if (!perfc_native_in_signal_handler () && perfc_has_headroom () &&
        perfc_thread_start ("the refresh before exec", refresh_before_exec, &exec_refresh_done, nullptr))
        perfc_wait_until (&exec_refresh_done, perfc_now_ns () + EXEC_REFRESH_TIMEOUT_NS);
}

static void
on_failed_exec (void)
{
    if (is_profiled_process ())
        perfc_process_record_set_ending (PERFC_ENDING_NONE, PERFC_UNKNOWN);
}

static void
on_unhandled_exception (const PerfcException *exception)
{
    if (is_profiled_process ())
        perfc_process_record_set_exception (exception);
}

static void
install_termination_hooks (void)
{
    static const PerfcShimCallbacks callbacks = { on_immediate_exit, on_exec, on_failed_exec };
    typeof (&perfc_shim_set_callbacks) set_callbacks = dlsym (RTLD_DEFAULT, "perfc_shim_set_callbacks");
    sem_init (&exec_refresh_done, 0, 0);
    if (set_callbacks)
        set_callbacks (&callbacks);
    else
        dlerror (); /* The host must not read this lookup's error as its own. */
    perfc_unhandled_exception_install (on_unhandled_exception);
    on_exit (on_exit_called, nullptr);
    at_quick_exit (on_quick_exit);
}

/* The child has no mapping of the segment and no ticker, and its locks may be held by threads that it lacks. */
static void
on_fork_child (void)
{
    perfc_store (&perfc_record.counting, false);
    perfc_record.segment = nullptr;
    closed = true;
}

bool
perfc_lifecycle_install (void)
{
    g_autofree PerfcProcess *process = g_new (PerfcProcess, 1);
    g_autoptr (GBytes) command = perfc_identity_read (process);
    PerfcSegment *segment = perfc_home_open (process, command);
    if (!segment)
        return false;
    profiled_pid = getpid ();
    perfc_record_open (segment);
    perfc_handle = perfc_mono_create_handle ();
    RUN_STEP (install);
    perfc_hook (image_unloading, on_image_unloading);
    perfc_publish (&perfc_record.counting, true);

    perfc_hook (runtime_initialized, on_runtime_started);
    perfc_hook (runtime_shutdown_begin, on_shutdown_begin);
    perfc_hook (runtime_shutdown_end, on_shutdown_end);
    pthread_atfork (nullptr, nullptr, on_fork_child);
    install_termination_hooks ();
    return true;
}

void
perfc_lifecycle_configure (const PerfcOptions *options)
{
    if (!perfc_is_counting ())
        return;
    if (options->name)
        perfc_process_record_set_name (options->name);
    RUN_STEP (configure, options);
    perfc_output_configure (options);
    if (perfc_record.partial && !perfc_observe (&running)) {
        MonoThread *visitor = mono.domain_get () ? nullptr : mono.thread_attach (mono.get_root_domain ());
        on_runtime_started (nullptr);
        if (visitor)
            mono.thread_detach (visitor);
    }
}
