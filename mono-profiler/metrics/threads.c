#include "mono-profiler/metrics/threads.h"

#include "mono-profiler/core/family.h"
#include "mono-profiler/metrics/thread-rows.h"
#include "mono-profiler/runtime/internal/allocated.h"

enum {
    N_FIGURES = PERFC_THREAD_LOCK_WAIT_NS + 1
}; /* the columns that are sums */

typedef struct {
    PerfcThreadRow row;
    int64_t lock_wait_ns;
    int64_t others_allocated_bytes; /* the total without this thread, when that was last published */
    int64_t counted[N_FIGURES];     /* its readings when they were last added to the row */
} Account;

/* The registry's lock guards the accounts, the table and the total. */
static int64_t allocated_bytes;
static bool has_started;
static bool has_allocated_bytes;
static size_t (*boehm_total_bytes) (void);

/* Mono keeps the block of a thread that detaches, so one that attaches again does not start from zero. */
static thread_local Account previous_attachment;

static Account *
get_account (PerfcThread *thread)
{
    return PERFC_THREAD_SLOT (thread, METRICS, Account);
}

/* Returns the gain. */
static int64_t
count_reading (PerfcThread *thread, int column, int64_t reading)
{
    if (!perfc_is_known (reading))
        return 0;
    int64_t gain = reading - get_account (thread)->counted[column];
    get_account (thread)->counted[column] = reading;
    perfc_thread_rows_add_value (&get_account (thread)->row, column, gain);
    return gain;
}

static void
count_allocated (PerfcThread *thread)
{
    allocated_bytes +=
        count_reading (thread, PERFC_THREAD_ALLOCATED_BYTES, perfc_allocated_read (thread->info));
}

static void
count_times (PerfcThread *thread)
{
    count_reading (thread, PERFC_THREAD_CPU_NS, perfc_clock_ns (thread->cpu_clock));
    count_reading (thread, PERFC_THREAD_LOCK_WAIT_NS, perfc_load (&get_account (thread)->lock_wait_ns));
}

static void
publish_allocated (const PerfcThreadList *threads)
{
    if (!has_allocated_bytes)
        return;
    int64_t total = boehm_total_bytes ? (int64_t) boehm_total_bytes () : allocated_bytes;
    for (guint i = 0; i < threads->len; i++) {
        Account *account = get_account (threads->pdata[i]);
        perfc_store (&account->others_allocated_bytes, total - account->counted[PERFC_THREAD_ALLOCATED_BYTES]);
    }
    /* A reading can be a little high. Until the exact last one, the total waits rather than falls. */
    if (total > perfc_metric_get (PERFC_METRIC_GC_ALLOCATED_BYTES) || !perfc_is_counting ())
        perfc_metric_set (PERFC_METRIC_GC_ALLOCATED_BYTES, total);
}

int64_t
perfc_threads_count_allocated (void)
{
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    for (guint i = 0; i < threads->len; i++)
        count_allocated (threads->pdata[i]);
    publish_allocated (threads);
    return perfc_metric_get (PERFC_METRIC_GC_ALLOCATED_BYTES);
}

int64_t
perfc_threads_estimate_allocated (void)
{
    PerfcThread *thread = perfc_thread_registry_get_current ();
    int64_t total = perfc_metric_get (PERFC_METRIC_GC_ALLOCATED_BYTES);
    int64_t estimate = thread ? perfc_sum (perfc_load (&get_account (thread)->others_allocated_bytes),
                                           perfc_allocated_read (thread->info))
                              : PERFC_UNKNOWN;
    return MAX (total, estimate);
}

int64_t
perfc_threads_own_allocated (void)
{
    const void *info = mono.thread_info_current_unchecked ();
    return info ? perfc_allocated_read (info) : 0;
}

void
perfc_threads_add_lock_wait (PerfcThread *thread, int64_t wait_ns)
{
    perfc_add (&get_account (thread)->lock_wait_ns, wait_ns);
}

/* After a late load, threads can be added before counting begins, and are not added again. */
static bool
is_tracking (void)
{
    return !perfc_load (&has_started) || perfc_is_counting ();
}

static void
count_live (PerfcThread *thread, int64_t delta)
{
    perfc_thread_rows_add_value (&get_account (thread)->row, PERFC_THREAD_LIVE, delta);
    perfc_metric_add (PERFC_METRIC_THREADS_LIVE, delta);
    perfc_metric_add (PERFC_METRIC_THREADS_LIVE_ATTACHED, thread->is_foreign ? delta : 0);
}

static void
on_added (PerfcThread *thread, const char *name)
{
    Account *account = get_account (thread);
    *account = previous_attachment;
    account->row = (PerfcThreadRow){};
    if (perfc_allocated_read (thread->info) < account->counted[PERFC_THREAD_ALLOCATED_BYTES])
        account->counted[PERFC_THREAD_ALLOCATED_BYTES] = 0;
    if (!is_tracking ())
        return;
    perfc_thread_rows_add (&account->row, name, thread->id);
    account->others_allocated_bytes = allocated_bytes - account->counted[PERFC_THREAD_ALLOCATED_BYTES];
    count_live (thread, 1);
    perfc_metric_add (PERFC_METRIC_THREADS_STARTED, 1);
    perfc_metric_add (PERFC_METRIC_THREADS_ATTACHED, thread->is_foreign);
}

static void
on_removed (PerfcThread *thread, const PerfcThreadList *remaining)
{
    if (is_tracking ()) {
        count_allocated (thread);
        count_times (thread);
        count_live (thread, -1);
        publish_allocated (remaining);
    }
    perfc_thread_rows_remove (&get_account (thread)->row);
    previous_attachment = *get_account (thread);
}

static void
on_renamed (PerfcThread *thread, const char *name)
{
    if (is_tracking ())
        perfc_thread_rows_rename (&get_account (thread)->row, name);
}

static void
install (void)
{
    perfc_thread_rows_install ();
    perfc_metrics_begin (PERFC_METRIC_THREADS_STARTED, PERFC_METRIC_THREADS_LIVE, PERFC_METRIC_THREADS_ATTACHED,
                         PERFC_METRIC_THREADS_LIVE_ATTACHED);
    static const PerfcThreadListener listener = { on_added, on_renamed, on_removed };
    perfc_thread_registry_add_listener (&listener);
    perfc_thread_registry_install (perfc_record.partial);
}

static void
start (void)
{
    perfc_store (&has_started, true);
    perfc_thread_registry_add_existing ();
    /* Boehm keeps a total, and nothing for each thread. */
    void *boehms = perfc_mono_is_boehm () ? perfc_mono_lookup ("GC_get_total_bytes") : nullptr;
    bool found = perfc_mono_is_boehm () ? boehms != nullptr : perfc_allocated_locate ();
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    boehm_total_bytes = (size_t (*) (void)) boehms;
    has_allocated_bytes = found;
}

static void
refresh (void)
{
    perfc_threads_count_allocated ();
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    for (guint i = 0; i < threads->len; i++)
        count_times (threads->pdata[i]);
    perfc_thread_rows_promote ();
    perfc_thread_rows_update_recent_cpu ();
}

const PerfcFamily perfc_threads_family = { .install = install, .start = start, .refresh = refresh };
