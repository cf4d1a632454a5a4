#include "mono-profiler/engines/dump-builder.h"

#include <unistd.h>

#include "mono-profiler/core/cpu-window.h"
#include "mono-profiler/core/family.h"
#include "mono-profiler/engines/dump-stacks.h"
#include "mono-profiler/engines/thread-capture.h"
#include "mono-profiler/runtime/internal/monitors.h"
#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/task-status.h"
#include "mono-profiler/runtime/wait-graph.h"

#define UNREADABLE_REASON "the layout of this build of Mono is not recognized, or process_vm_readv is denied"

/* How long a dump waits for a pause to end, and for running threads to handle the signal. */
constexpr int64_t PAUSE_TIMEOUT_NS = 200 * PERFC_MS;
constexpr int64_t SIGNAL_TIMEOUT_NS = 500 * PERFC_MS;
constexpr int PAUSE_POLL_US = 500;
constexpr int RETRY_DELAY_US = 200; /* lets a thread that this one has preempted move on */
constexpr int CAPTURE_ATTEMPTS = 10;

/* The registry's lock guards it. */
static PerfcCpuWindow *
get_cpu_window (PerfcThread *thread)
{
    return PERFC_THREAD_SLOT (thread, CPU_HISTORY, PerfcCpuWindow);
}

static PerfcCpuReading
read_cpu_time (const PerfcThread *thread)
{
    return (PerfcCpuReading){ perfc_now_ns (), perfc_clock_ns (thread->cpu_clock) };
}

static int64_t
get_pause_duration (void)
{
    PerfcPauseClock clock;
    bool is_paused = perfc_latch_read (&perfc_record.segment->pause_clock, &clock) && clock.since_ns > 0;
    return is_paused ? perfc_excess (perfc_now_ns (), clock.since_ns) : PERFC_UNKNOWN;
}

static void
describe_state (PerfcDumpThread *self, const PerfcThread *thread, bool is_paused)
{
    PerfcSuspension suspension = perfc_thread_info_is_located ()
                                     ? perfc_thread_info_get_suspension (thread->info)
                                     : PERFC_SUSPENSION_NONE;
    self->delays_pause = is_paused && (suspension == PERFC_SUSPENSION_REQUESTED ||
                                       (suspension == PERFC_SUSPENSION_REQUESTED_IN_NATIVE_CODE &&
                                        perfc_task_has_pending_signal (thread->id)));
    if (self->monitor_index >= 0)
        self->state = PERFC_DUMP_BLOCKED;
    else if (suspension == PERFC_SUSPENSION_AT_SAFEPOINT || suspension == PERFC_SUSPENSION_PREEMPTED)
        self->state = PERFC_DUMP_SUSPENDED;
    else /* /proc is slow to read, and most threads have not run at all. */
        self->state = self->recent_cpu_ns != 0 && perfc_task_is_runnable (thread->id) ? PERFC_DUMP_RUNNING
                                                                                      : PERFC_DUMP_WAITING;
}

static PerfcDumpThread
describe_thread (PerfcThread *thread)
{
    PerfcCpuReading now = read_cpu_time (thread), before = get_cpu_window (thread)->older;
    return (PerfcDumpThread){
        .id = thread->id,
        .name = g_strdup (thread->name ? thread->name : "(unnamed)"),
        .cpu_ns = now.cpu_ns,
        .recent_cpu_ns = perfc_excess (now.cpu_ns, before.cpu_ns),
        .recent_wall_ns = now.time_ns - before.time_ns,
        .stack_index = -1,
        .monitor_index = -1,
        .wait_ns = PERFC_UNKNOWN,
    };
}

/* Returns the vtable of each monitor's object, or null, by monitor index. */
static GPtrArray *
add_threads (PerfcThreadDump *dump, const PerfcThreadList *threads)
{
    GPtrArray *vtables = g_ptr_array_new ();
    g_autoptr (GHashTable) monitor_indexes = g_hash_table_new (nullptr, nullptr);
    g_autoptr (PerfcWaitGraph) graph = perfc_wait_graph_new (threads);
    for (guint i = 0; i < threads->len; i++) {
        PerfcThread *thread = threads->pdata[i];
        PerfcDumpThread entry = describe_thread (thread);
        entry.owner_index = graph->owner_indexes[i];
        const void *monitor = graph->monitors[i];
        /* A thread that has just acquired the monitor is still in the wait function. */
        if (entry.owner_index == (int) i) {
            entry.owner_index = -1;
        } else if (monitor) {
            if (!g_hash_table_contains (monitor_indexes, monitor)) {
                g_hash_table_insert (monitor_indexes, (void *) monitor, GUINT_TO_POINTER (vtables->len));
                g_ptr_array_add (vtables, nullptr);
                g_ptr_array_add (dump->monitor_types, g_strdup (""));
            }
            entry.monitor_index = GPOINTER_TO_INT (g_hash_table_lookup (monitor_indexes, monitor));
            if (!vtables->pdata[entry.monitor_index])
                vtables->pdata[entry.monitor_index] = perfc_monitor_find_vtable (thread->info, monitor);
            int64_t since_ns = perfc_load (&thread->monitor_wait_since_ns);
            entry.wait_ns = since_ns ? perfc_excess (perfc_now_ns (), since_ns) : PERFC_UNKNOWN;
        }
        describe_state (&entry, thread, dump->pause_ns >= PAUSE_TIMEOUT_NS);
        g_array_append_val (dump->threads, entry);
    }
    g_ptr_array_extend (dump->deadlocks, graph->deadlocks, (GCopyFunc) (void (*) (void)) g_array_ref, nullptr);
    return vtables;
}

static PerfcThreadDump *
create_dump (void)
{
    PerfcThreadDump *dump = perfc_thread_dump_new ();
    g_autofree PerfcProcess *process = g_new0 (PerfcProcess, 1);
    perfc_latch_read (&perfc_record.segment->process, process);
    dump->pid = getpid ();
    dump->name = g_strndup (process->name, sizeof process->name);
    dump->profiled_ns = perfc_excess (perfc_now_ns (), process->start_ns);
    dump->pause_ns = get_pause_duration ();
    dump->is_shutting_down = mono.runtime_is_shutting_down ();
    if (!perfc_thread_registry_is_complete ())
        g_ptr_array_add (
            dump->warnings,
            g_strdup ("threads that are older than the module are missing, because " UNREADABLE_REASON));
    if (!perfc_monitors_are_readable ())
        g_ptr_array_add (dump->warnings,
                         g_strdup ("monitor waits and deadlocks are not shown, because " UNREADABLE_REASON));
    return dump;
}

PerfcThreadDump *
perfc_dump_build_without_stacks (const char *reason)
{
    PerfcThreadDump *dump = create_dump ();
    g_ptr_array_add (dump->warnings, g_strconcat ("stacks are unavailable, because ", reason, nullptr));
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    g_ptr_array_unref (add_threads (dump, threads));
    return dump;
}

static void
name_monitor_types (PerfcThreadDump *dump, const GPtrArray *vtables)
{
    for (guint i = 0; i < vtables->len; i++) {
        if (!vtables->pdata[i])
            continue;
        char *name = mono.type_get_name (mono.class_get_type (mono.vtable_class (vtables->pdata[i])));
        g_free (dump->monitor_types->pdata[i]);
        dump->monitor_types->pdata[i] = g_strdup (name);
        mono.free (name);
    }
}

/* Returns whether a thread was copied again. Mono cannot unwind from some of its native helpers, such as the
 * fast path of a lock, so a running thread with no frames gets another attempt. */
static bool
walk_captures (PerfcThreadDump *dump, PerfcDumpStacks *stacks, PerfcCapture *captures, bool may_retry)
{
    bool has_retry = false;
    for (guint i = 0; i < dump->threads->len; i++) {
        g_autofree PerfcStackCopy *copy = g_steal_pointer (&captures[i].stack);
        if (!copy)
            continue;
        int stack_index = perfc_dump_stacks_add (stacks, copy, may_retry);
        PerfcDumpThread *thread = perfc_thread_dump_get_thread (dump, (int) i);
        bool expects_frames =
            captures[i].is_in_runtime || (thread->state != PERFC_DUMP_WAITING && !captures[i].is_foreign);
        if (stack_index >= 0 && (!expects_frames || ((GArray *) dump->stacks->pdata[stack_index])->len > 0)) {
            thread->stack_index = stack_index;
        } else if (may_retry) {
            if (!has_retry)
                g_usleep (RETRY_DELAY_US);
            perfc_capture_restart (&captures[i]);
            has_retry = true;
        }
    }
    return has_retry;
}

PerfcThreadDump *
perfc_dump_build (void)
{
    for (int64_t pause_ns; perfc_is_known (pause_ns = get_pause_duration ()) && pause_ns < PAUSE_TIMEOUT_NS;)
        g_usleep (PAUSE_POLL_US);
    PerfcThreadDump *dump = create_dump ();

    PerfcThreadList *threads = perfc_thread_registry_lock ();
    g_autoptr (GPtrArray) vtables = add_threads (dump, threads);
    g_autofree PerfcCapture *captures = g_new (PerfcCapture, threads->len);
    for (guint i = 0; i < threads->len; i++)
        perfc_capture_start (&captures[i], threads->pdata[i]);
    perfc_thread_registry_unlock (threads);

    g_autoptr (PerfcDumpStacks) stacks = perfc_dump_stacks_new (dump);
    int64_t deadline_ns = perfc_now_ns () + SIGNAL_TIMEOUT_NS;
    int attempt = 0;
    do
        perfc_captures_finish (captures, dump->threads->len, deadline_ns);
    while (
        walk_captures (dump, stacks, captures, ++attempt < CAPTURE_ATTEMPTS && perfc_now_ns () < deadline_ns));
    name_monitor_types (dump, vtables);
    return dump;
}

static void
on_thread_added (PerfcThread *thread, [[maybe_unused]] const char *name)
{
    *get_cpu_window (thread) = perfc_cpu_window_start (read_cpu_time (thread));
}

static void
install (void)
{
    static const PerfcThreadListener listener = { on_thread_added };
    perfc_thread_registry_add_listener (&listener);
}

static void
refresh (void)
{
    int64_t now_ns = perfc_now_ns ();
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    for (guint i = 0; i < threads->len; i++) {
        PerfcCpuWindow *window = get_cpu_window (threads->pdata[i]);
        if (perfc_cpu_window_needs_reading (window, now_ns))
            perfc_cpu_window_add_reading (window, read_cpu_time (threads->pdata[i]));
    }
}

const PerfcFamily perfc_thread_dump_family = { .install = install,
                                               .start = perfc_monitors_locate,
                                               .refresh = refresh };
