#include "mono-profiler/metrics/threadpool.h"

#include <string.h>

#include "mono-profiler/core/family.h"
#include "mono-profiler/runtime/internal/work-queue.h"

constexpr int READ_ATTEMPTS = 3;
/* How long the last length stands while pauses invalidate each read. */
constexpr int64_t MAX_LENGTH_AGE_NS = 2 * PERFC_SECOND;

static MonoProfilerHandle handle;
static MonoMethod *dispatch_method; /* null until the pool is used */
static bool has_untracked_workers;

/* 1 while the thread is in dispatch_method, and otherwise 0. */
static int64_t *
get_busy_flag (PerfcThread *thread)
{
    return PERFC_THREAD_SLOT (thread, THREADPOOL, int64_t);
}

bool
perfc_threadpool_is_busy_worker (PerfcThread *thread)
{
    return perfc_load (get_busy_flag (thread));
}

static void
set_busy_flag (int64_t is_busy)
{
    PerfcThread *thread = perfc_thread_registry_get_current ();
    if (thread)
        perfc_store (get_busy_flag (thread), is_busy);
}

/* On any thread that calls managed code from C. A worker invokes dispatch_method, which runs items until the
 * queues are empty or its time slice is over. */
static void
on_begin_invoke (MonoProfiler *, MonoMethod *method)
{
    if (method == perfc_load (&dispatch_method))
        set_busy_flag (1);
}

/* As on_begin_invoke. */
static void
on_end_invoke (MonoProfiler *, MonoMethod *method)
{
    if (method == perfc_load (&dispatch_method))
        set_busy_flag (0);
}

/* A program that never uses the pool does not pay for these callbacks. */
static void
track_workers (void)
{
    MonoClass *klass = mono.class_from_name (mono.get_corlib (), "System.Threading", "_ThreadPoolWaitCallback");
    MonoMethod *method = klass ? mono.class_get_method_from_name (klass, "PerformWaitCallback", 0) : nullptr;
    if (!method)
        perfc_store (&has_untracked_workers, true);
    else if (!perfc_exchange (&dispatch_method, method)) {
        mono.profiler_set_method_end_invoke_callback (handle, on_end_invoke);
        mono.profiler_set_method_begin_invoke_callback (handle, on_begin_invoke);
    }
}

/* On the thread that first uses a class in a domain, which for the queue's classes is before any item is
 * queued.
 */
static void
on_vtable_loaded (MonoProfiler *, MonoVTable *vtable)
{
    if (perfc_is_counting () && perfc_work_queue_add_vtable (vtable))
        track_workers ();
}

/* On the thread that unloads @domain. */
static void
on_domain_unloaded (MonoProfiler *, MonoDomain *domain)
{
    if (perfc_record_is_open ())
        perfc_work_queue_remove_domain (domain);
}

static void
install (void)
{
    handle = perfc_mono_create_handle ();
    mono.profiler_set_vtable_loaded_callback (handle, on_vtable_loaded);
    mono.profiler_set_domain_unloaded_callback (handle, on_domain_unloaded);
}

static void
start (void)
{
    if (!perfc_record.partial)
        return;
    perfc_work_queue_add_existing_domains ();
    track_workers ();
}

/* Objects move only in a pause. False if there was one. */
static bool
try_read_length (int64_t *length)
{
    PerfcPauseClock before, after;
    if (!perfc_latch_read (&perfc_record.segment->pause_clock, &before) || before.since_ns > 0)
        return false;
    *length = perfc_work_queue_read_length ();
    return perfc_latch_read (&perfc_record.segment->pause_clock, &after) &&
           memcmp (&before, &after, sizeof before) == 0;
}

static void
refresh_queue_length (void)
{
    static int64_t read_ns, read_item_total;
    int64_t item_total = perfc_metric_get (PERFC_METRIC_THREADPOOL_WORK_ITEMS), length = 0;
    /* The queues stay empty until an item is added. */
    bool is_valid = perfc_is_known (item_total)
                        ? item_total == read_item_total &&
                              (item_total == 0 || perfc_metric_get (PERFC_METRIC_THREADPOOL_QUEUE_LENGTH) == 0)
                        : !perfc_load (&dispatch_method) && !perfc_load (&has_untracked_workers);
    for (int attempt = 0; !is_valid && attempt < READ_ATTEMPTS; attempt++)
        is_valid = try_read_length (&length);
    if (is_valid) {
        read_ns = perfc_now_ns ();
        read_item_total = item_total;
        perfc_metric_set (PERFC_METRIC_THREADPOOL_QUEUE_LENGTH, length);
    } else if (perfc_now_ns () - read_ns > MAX_LENGTH_AGE_NS) {
        perfc_metric_set (PERFC_METRIC_THREADPOOL_QUEUE_LENGTH, PERFC_UNKNOWN);
    }
}

static int64_t
count_busy_workers (void)
{
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    int64_t busy_count = 0;
    for (guint i = 0; i < threads->len; i++)
        busy_count += perfc_threadpool_is_busy_worker (threads->pdata[i]);
    return busy_count;
}

static void
refresh (void)
{
    static bool has_refreshed;
    if (!perfc_exchange (&has_refreshed, true) && perfc_record.partial &&
        perfc_metric_get (PERFC_METRIC_THREADPOOL_STARTED) != 0)
        perfc_store (&has_untracked_workers, true);
    refresh_queue_length ();
    perfc_metric_set (PERFC_METRIC_THREADPOOL_BUSY_THREADS,
                      perfc_load (&has_untracked_workers) ? PERFC_UNKNOWN : count_busy_workers ());
}

const PerfcFamily perfc_threadpool_family = { .install = install, .start = start, .refresh = refresh };
