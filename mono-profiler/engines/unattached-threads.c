/* A host's thread may attach and detach at any time. While it is attached, the sampler accounts for it. */
#include "mono-profiler/engines/unattached-threads.h"

#include <string.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/thread-registry.h"

typedef struct {
    int64_t clock_ns;   /* at the last reading */
    int64_t pending_ns; /* used while unattached, and not yet returned */
    bool is_attached;
    bool is_listed; /* since the previous read */
} ThreadClock;

static GHashTable *clocks; /* by thread id; null while stopped. The registry's lock guards it. */

/* As pthread_getcpuclockid makes it: the id inverted, then the bits for "one thread" and "scheduler's time". */
static int64_t
read_thread_clock (pid_t id)
{
    return perfc_clock_ns ((clockid_t) (~(guint) id << 3 | 6));
}

static ThreadClock *
get_clock (pid_t id)
{
    ThreadClock *clock = g_hash_table_lookup (clocks, GINT_TO_POINTER (id));
    if (!clock)
        g_hash_table_insert (clocks, GINT_TO_POINTER (id), clock = g_new0 (ThreadClock, 1));
    clock->is_listed = true;
    return clock;
}

static void
advance_clock (ThreadClock *clock, int64_t now_ns)
{
    if (!perfc_is_known (now_ns))
        return;
    if (!clock->is_attached)
        clock->pending_ns += perfc_excess (now_ns, clock->clock_ns);
    clock->clock_ns = now_ns;
}

static void
set_attached (const PerfcThread *thread, bool is_attached)
{
    if (!clocks)
        return;
    ThreadClock *clock = get_clock (thread->id);
    advance_clock (clock, read_thread_clock (thread->id));
    clock->is_attached = is_attached;
    /* What the runtime's own threads use to start is not the work of an unattached thread. */
    if (!thread->is_foreign)
        clock->pending_ns = 0;
}

static void
on_thread_added (PerfcThread *thread, [[maybe_unused]] const char *name)
{
    set_attached (thread, true);
}

static void
on_thread_removed (PerfcThread *thread, const PerfcThreadList *)
{
    set_attached (thread, false);
}

static GArray *
list_thread_ids (void)
{
    GArray *ids = g_array_new (FALSE, FALSE, sizeof (pid_t));
    g_autoptr (GDir) tasks = g_dir_open ("/proc/self/task", 0, nullptr);
    for (const char *id; tasks && (id = g_dir_read_name (tasks));)
        g_array_append_vals (ids, &(pid_t){ (pid_t) g_ascii_strtoll (id, nullptr, 10) }, 1);
    return ids;
}

static gboolean
has_ended ([[maybe_unused]] void *id, void *value, void *)
{
    ThreadClock *clock = value;
    bool was_listed = clock->is_listed;
    clock->is_listed = false;
    return !was_listed && !clock->is_attached;
}

static GArray *
take_pending_usage (void)
{
    GArray *usages = g_array_new (FALSE, FALSE, sizeof (PerfcThreadUsage));
    g_autoptr (GArray) ids = list_thread_ids ();
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    if (!clocks)
        return usages;
    for (guint i = 0; i < ids->len; i++) {
        pid_t id = g_array_index (ids, pid_t, i);
        ThreadClock *clock = get_clock (id);
        if (!clock->is_attached)
            advance_clock (clock, read_thread_clock (id));
        if (clock->pending_ns > 0)
            g_array_append_vals (usages, &(PerfcThreadUsage){ id, .cpu_ns = clock->pending_ns }, 1);
        clock->pending_ns = 0;
    }
    g_hash_table_foreach_remove (clocks, has_ended, nullptr);
    return usages;
}

GArray *
perfc_unattached_threads_read (void)
{
    GArray *usages = take_pending_usage ();
    for (guint i = usages->len; i-- > 0;) {
        PerfcThreadUsage *usage = &g_array_index (usages, PerfcThreadUsage, i);
        g_autofree char *path = g_strdup_printf ("/proc/self/task/%d/comm", usage->id), *name = nullptr;
        if (g_file_get_contents (path, &name, nullptr, nullptr))
            g_strlcpy (usage->name, g_strchomp (name), sizeof usage->name);
        else
            g_array_remove_index_fast (usages, i);
    }
    return usages;
}

static void
create_clocks (void)
{
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    g_clear_pointer (&clocks, g_hash_table_unref);
    clocks = g_hash_table_new_full (nullptr, nullptr, nullptr, g_free);
    for (guint i = 0; i < threads->len; i++)
        get_clock (((const PerfcThread *) threads->pdata[i])->id)->is_attached = true;
}

void
perfc_unattached_threads_start (bool includes_past)
{
    static const PerfcThreadListener listener = { on_thread_added, .on_removed = on_thread_removed };
    static bool is_listening;
    if (!perfc_exchange (&is_listening, true))
        perfc_thread_registry_add_listener (&listener);
    create_clocks ();
    if (!includes_past)
        g_array_unref (take_pending_usage ());
}

void
perfc_unattached_threads_stop (void)
{
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    g_clear_pointer (&clocks, g_hash_table_unref);
}
