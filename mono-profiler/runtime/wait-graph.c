#include "mono-profiler/runtime/wait-graph.h"

#include "counters/model/deadlock.h"
#include "mono-profiler/runtime/internal/monitors.h"
#include "mono-profiler/runtime/task-status.h"

/* A collection wakes blocked threads, which spoils an attempt. */
constexpr int VERIFICATION_ATTEMPTS = 5;
constexpr int VERIFICATION_RETRY_US = 500;

static PerfcThread *
get_member (const PerfcThreadList *threads, const GArray *cycle, guint position)
{
    return threads->pdata[g_array_index (cycle, int, position % cycle->len)];
}

static int64_t
sum_cpu_time (const PerfcThreadList *threads, const GArray *cycle)
{
    int64_t sum_ns = 0;
    for (guint i = 0; i < cycle->len; i++)
        sum_ns = perfc_sum (sum_ns, perfc_clock_ns (get_member (threads, cycle, i)->cpu_clock));
    return sum_ns;
}

/* The edges were read at different times. If no member runs while they are read again, all hold at once. */
static bool
verify_cycle (const PerfcThreadList *threads, const GArray *cycle)
{
    for (int attempt = 0; cycle->len > 1 && attempt < VERIFICATION_ATTEMPTS; attempt++) {
        int64_t cpu_ns = sum_cpu_time (threads, cycle);
        bool is_asleep = true;
        for (guint i = 0; i < cycle->len; i++) {
            const PerfcThread *thread = get_member (threads, cycle, i),
                              *owner = get_member (threads, cycle, i + 1);
            is_asleep &= !perfc_task_is_runnable (thread->id);
            if (perfc_monitor_read_wait (thread->info).owner_small_id !=
                    perfc_monitor_get_small_id (owner->info) ||
                perfc_task_is_in_timed_wait (thread->id))
                return false;
        }
        if (is_asleep && sum_cpu_time (threads, cycle) == cpu_ns)
            return true;
        g_usleep (VERIFICATION_RETRY_US);
    }
    return false;
}

PerfcWaitGraph *
perfc_wait_graph_new (const PerfcThreadList *threads)
{
    PerfcWaitGraph *self = g_new (PerfcWaitGraph, 1);
    *self = (PerfcWaitGraph){ g_new0 (const void *, threads->len), g_new (int, threads->len) };
    g_autoptr (GHashTable) numbers_by_small_id = g_hash_table_new (nullptr, nullptr); /* 1 + index */
    for (guint i = 0; i < threads->len; i++)
        g_hash_table_insert (
            numbers_by_small_id,
            GUINT_TO_POINTER (perfc_monitor_get_small_id (((PerfcThread *) threads->pdata[i])->info)),
            GUINT_TO_POINTER (i + 1));
    for (guint i = 0; i < threads->len; i++) {
        PerfcMonitorWait wait = perfc_monitor_read_wait (((PerfcThread *) threads->pdata[i])->info);
        void *owner_number = wait.owner_small_id ? g_hash_table_lookup (numbers_by_small_id,
                                                                        GUINT_TO_POINTER (wait.owner_small_id))
                                                 : nullptr;
        self->monitors[i] = wait.monitor;
        self->owner_indexes[i] = GPOINTER_TO_INT (owner_number) - 1;
    }
    self->deadlocks = perfc_deadlock_find_cycles (self->owner_indexes, (int) threads->len);
    for (guint i = self->deadlocks->len; i-- > 0;)
        if (!verify_cycle (threads, self->deadlocks->pdata[i]))
            g_ptr_array_remove_index (self->deadlocks, i);
    return self;
}

void
perfc_wait_graph_free (PerfcWaitGraph *self)
{
    g_free ((void *) self->monitors);
    g_free (self->owner_indexes);
    g_ptr_array_unref (self->deadlocks);
    g_free (self);
}
