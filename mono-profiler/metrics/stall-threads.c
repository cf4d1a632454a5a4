#include "mono-profiler/metrics/stall-threads.h"

#include "mono-profiler/metrics/finalizers.h"
#include "mono-profiler/metrics/threadpool.h"
#include "mono-profiler/runtime/task-status.h"

constexpr guint MIN_CONVOY_WAITERS = 3;
/* Workers that compute while items wait are a busy pool, which more threads would not help. */
constexpr guint MIN_SLEEPING_WORKER_PERCENT = 75;
constexpr guint MAX_EXAMINED_WORKERS = 16; /* /proc is slow to read */

static void
find_deadlocked_threads (GArray *indexes, const PerfcWaitGraph *graph)
{
    for (guint i = 0; i < graph->deadlocks->len; i++) {
        const GArray *cycle = graph->deadlocks->pdata[i];
        g_array_append_vals (indexes, cycle->data, cycle->len);
    }
}

/* The waiters of the most contended monitor. Those behind a deadlock are a consequence of that. */
static void
find_convoy_waiters (GArray *indexes, const PerfcWaitGraph *graph, guint thread_count)
{
    bool *is_deadlocked = g_new0 (bool, thread_count);
    find_deadlocked_threads (indexes, graph);
    for (guint i = 0; i < indexes->len; i++)
        is_deadlocked[g_array_index (indexes, int, i)] = true;
    g_array_set_size (indexes, 0);

    g_autoptr (GHashTable) waiter_counts = g_hash_table_new (nullptr, nullptr);
    const void *monitor = nullptr;
    guint max_count = MIN_CONVOY_WAITERS - 1;
    for (int i = 0; i < (int) thread_count; i++) {
        int owner_index = graph->owner_indexes[i];
        if (!graph->monitors[i] || owner_index == i || (owner_index >= 0 && is_deadlocked[owner_index]))
            continue;
        guint count = GPOINTER_TO_UINT (g_hash_table_lookup (waiter_counts, graph->monitors[i])) + 1;
        g_hash_table_insert (waiter_counts, (void *) graph->monitors[i], GUINT_TO_POINTER (count));
        if (count > max_count) {
            max_count = count;
            monitor = graph->monitors[i];
        }
    }
    g_free (is_deadlocked);
    for (int i = 0; monitor && i < (int) thread_count; i++)
        if (graph->monitors[i] == monitor && graph->owner_indexes[i] != i)
            g_array_append_val (indexes, i);
}

static void
find_blocked_workers (GArray *indexes, const PerfcThreadList *threads)
{
    for (int i = 0; i < (int) threads->len; i++)
        if (perfc_threadpool_is_busy_worker (threads->pdata[i]))
            g_array_append_val (indexes, i);
    guint examined_count = MIN (indexes->len, MAX_EXAMINED_WORKERS), sleeping_count = 0;
    for (guint i = 0; i < examined_count; i++) {
        const PerfcThread *worker =
            threads->pdata[g_array_index (indexes, int, i * indexes->len / examined_count)];
        sleeping_count += !perfc_task_is_runnable (worker->id);
    }
    if (100 * sleeping_count < MIN_SLEEPING_WORKER_PERCENT * examined_count)
        g_array_set_size (indexes, 0);
}

static void
find_finalizer_thread (GArray *indexes, const PerfcThreadList *threads)
{
    PerfcFinalizerCall call = perfc_finalizers_get_current_call ();
    for (int i = 0; call.vtable && i < (int) threads->len; i++)
        if (((const PerfcThread *) threads->pdata[i])->handle == call.thread)
            g_array_append_val (indexes, i);
}

GArray *
perfc_stall_find_threads (PerfcStallKind kind, const PerfcThreadList *threads, const PerfcWaitGraph *graph)
{
    GArray *indexes = g_array_new (FALSE, FALSE, sizeof (int));
    if (kind == PERFC_STALL_DEADLOCK && graph)
        find_deadlocked_threads (indexes, graph);
    else if (kind == PERFC_STALL_CONVOY && graph)
        find_convoy_waiters (indexes, graph, threads->len);
    else if (kind == PERFC_STALL_STARVATION)
        find_blocked_workers (indexes, threads);
    else if (kind == PERFC_STALL_FINALIZER)
        find_finalizer_thread (indexes, threads);
    return indexes;
}
