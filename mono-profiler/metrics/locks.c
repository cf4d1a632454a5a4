/* Waits for monitors. Mono raises nothing for a lock that is free.
 *
 * Each tick counts what the waits in progress have lasted since the tick before, and the waiting thread counts
 * the remainder when its wait ends. So a deadlock shows, and the total never falls. */
#include <unistd.h>

#include "mono-profiler/core/family.h"
#include "mono-profiler/core/timeline.h"
#include "mono-profiler/engines/lock-sites.h"
#include "mono-profiler/metrics/threads.h"
#include "mono-profiler/runtime/thread-registry.h"

/* Kept apart from the registry too, for a thread that has already left it. */
static thread_local int64_t waiting_since_ns;

/* Up to when the thread's wait has been counted; 0 if it is not waiting. */
static int64_t *
get_counted_until (PerfcThread *thread)
{
    return PERFC_THREAD_SLOT (thread, LOCKS, int64_t);
}

/* On the thread that is about to wait. */
static void
on_contention (MonoProfiler *, MonoObject *object)
{
    perfc_thread_registry_adopt_current ();
    PerfcThread *thread = perfc_thread_registry_get_current ();
    waiting_since_ns = perfc_now_ns ();
    if (thread) {
        perfc_store (&thread->monitor_wait_since_ns, waiting_since_ns);
        perfc_store (get_counted_until (thread), waiting_since_ns);
    }
    if (!perfc_is_counting ())
        return;
    perfc_metric_count (perfc_record_own_counts (), PERFC_LANE_LOCKS_CONTENTIONS, 1);
    if (thread)
        perfc_lock_sites_begin_wait (thread, object);
}

/* On the same thread, whether or not it got the lock. */
static void
on_wait_ended (MonoProfiler *, MonoObject *)
{
    int64_t since_ns = waiting_since_ns, counted_until_ns = since_ns;
    if (since_ns == 0)
        return;
    waiting_since_ns = 0;
    PerfcThread *thread = perfc_thread_registry_get_current ();
    if (thread) {
        perfc_store (&thread->monitor_wait_since_ns, 0);
        counted_until_ns = perfc_exchange (get_counted_until (thread), 0);
    }
    if (!perfc_is_counting ())
        return;
    int64_t now_ns = perfc_now_ns (), remainder_ns = now_ns - counted_until_ns;
    if (now_ns - since_ns >= PERFC_MIN_INTERVAL_NS)
        perfc_timeline_record_interval (PERFC_INTERVAL_WAIT,
                                        &(PerfcTimedInterval){ since_ns, now_ns - since_ns, gettid () });
    PerfcOwnCounts *own = perfc_record_own_counts ();
    perfc_metric_count (own, PERFC_LANE_LOCKS_WAIT_NS, remainder_ns);
    own->counts[PERFC_LANE_LOCKS_WAIT_NS] += counted_until_ns - since_ns; /* A phase gets the whole wait. */
    if (thread) {
        perfc_threads_add_lock_wait (thread, remainder_ns);
        perfc_lock_sites_end_wait (thread, counted_until_ns + remainder_ns);
    }
}

static void
refresh (void)
{
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    int64_t now_ns = perfc_now_ns (), waiting_count = 0;
    for (guint i = 0; i < threads->len; i++) {
        PerfcThread *thread = threads->pdata[i];
        int64_t counted_until_ns = perfc_load (get_counted_until (thread));
        waiting_count += counted_until_ns != 0;
        if (counted_until_ns != 0 && counted_until_ns < now_ns &&
            perfc_compare_exchange_int64 (get_counted_until (thread), counted_until_ns, now_ns)) {
            perfc_metric_add (PERFC_METRIC_LOCKS_WAIT_NS, now_ns - counted_until_ns);
            perfc_threads_add_lock_wait (thread, now_ns - counted_until_ns);
        }
    }
    perfc_metric_set (PERFC_METRIC_LOCKS_WAITING_THREADS, waiting_count);
}

static void
install (void)
{
    perfc_metrics_begin (PERFC_METRIC_LOCKS_CONTENTIONS, PERFC_METRIC_LOCKS_WAIT_NS);
    perfc_hook (monitor_contention, on_contention);
    perfc_hook (monitor_acquired, on_wait_ended);
    perfc_hook (monitor_failed, on_wait_ended);
}

const PerfcFamily perfc_locks_family = { .install = install, .refresh = refresh };
