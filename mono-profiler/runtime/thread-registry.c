#include "mono-profiler/runtime/thread-registry.h"

#include <unistd.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/existing-threads.h"
#include "mono-profiler/runtime/mono-api.h"

/* Guards both arrays. A thread is removed before Mono frees its thread info. */
static GMutex lock;
static GPtrArray *threads, *unused_threads;

static const PerfcThreadListener *listeners[PERFC_N_THREAD_SLOTS];
static size_t listener_count;
static bool is_late_load;
/* False in the child of a fork, where a thread that no longer exists may hold the lock. */
static bool is_enabled;

/* The threads that were registered by another thread. Immutable once published, and ends with null. */
static PerfcThread **existing_threads;

static thread_local PerfcThread *current;
static thread_local bool has_stopped, is_excluded, has_searched_existing;

#define NOTIFY_LISTENERS(callback, ...)                                                                        \
    for (size_t listener = 0; listener < listener_count; listener++)                                           \
        if (listeners[listener]->callback)                                                                     \
    listeners[listener]->callback (__VA_ARGS__)

PerfcThreadList *
perfc_thread_registry_lock (void)
{
    g_mutex_lock (&lock);
    return threads;
}

void
perfc_thread_registry_unlock (PerfcThreadList *)
{
    g_mutex_unlock (&lock);
}

PerfcThread *
perfc_thread_registry_get_current (void)
{
    PerfcThread **candidate = current || has_searched_existing ? nullptr : perfc_observe (&existing_threads);
    if (!candidate)
        return current;
    has_searched_existing = true;
    while (*candidate && perfc_load (&(*candidate)->handle) != pthread_self ())
        candidate++;
    return current = *candidate;
}

static PerfcThread *
add_thread_locked (PerfcThread thread, const char *name)
{
    static uint64_t added_count;
    thread.serial_number = ++added_count;
    pthread_getcpuclockid (thread.handle, &thread.cpu_clock);
    PerfcThread *added = unused_threads->len > 0
                             ? g_ptr_array_steal_index_fast (unused_threads, unused_threads->len - 1)
                             : g_new (PerfcThread, 1);
    *added = thread;
    added->name = g_strdup (name);
    g_ptr_array_add (threads, added);
    NOTIFY_LISTENERS (on_added, added, name ? name : "(unnamed)");
    return added;
}

static void
add_current_thread (bool is_foreign, const char *name)
{
    PerfcThread thread = { pthread_self (), gettid (), .info = mono.thread_info_current_unchecked (),
                           .is_foreign = is_foreign };
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    if (!perfc_thread_registry_get_current ())
        current = add_thread_locked (thread, name);
}

/* The lock delays thread_stopped, so each listed thread is still attached when it is added. */
void
perfc_thread_registry_add_existing (void)
{
    if (!is_late_load || !perfc_existing_threads_locate ()) {
        perfc_thread_registry_adopt_current ();
        return;
    }
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    g_autoptr (GHashTable) registered = g_hash_table_new (nullptr, nullptr);
    for (guint i = 0; i < threads->len; i++)
        g_hash_table_add (registered, ((PerfcThread *) threads->pdata[i])->info);
    if (is_excluded)
        g_hash_table_add (registered, mono.thread_info_current_unchecked ());

    g_autoptr (GArray) found = perfc_existing_threads_list ();
    PerfcThread **added = g_new0 (PerfcThread *, found->len + 1), **next = added;
    for (guint i = 0; i < found->len; i++) {
        const PerfcExistingThread *thread = &g_array_index (found, PerfcExistingThread, i);
        if (!g_hash_table_contains (registered, thread->info))
            *next++ = add_thread_locked ((PerfcThread){ thread->handle, thread->id, .info = thread->info,
                                                        .is_foreign = thread->is_foreign },
                                         *thread->name ? thread->name : nullptr);
    }
    perfc_publish (&existing_threads, added);
}

bool
perfc_thread_registry_is_complete (void)
{
    return !is_late_load || perfc_observe (&existing_threads);
}

void
perfc_thread_registry_exclude_current (void)
{
    has_stopped = is_excluded = true;
}

/* On the new thread. */
static void
on_thread_started (MonoProfiler *, [[maybe_unused]] uintptr_t handle)
{
    if (is_enabled && !current && !is_excluded)
        add_current_thread (mono.thread_is_foreign (mono.thread_current ()), nullptr);
}

void
perfc_thread_registry_adopt_current (void)
{
    if (!is_late_load || !is_enabled || has_stopped || perfc_thread_registry_get_current () ||
        !mono.domain_get ())
        return;
    char name[16] = "";
    pthread_getname_np (pthread_self (), name, sizeof name);
    add_current_thread (gettid () == getpid (), name);
}

/* On the finalizer thread, each time that it wakes. */
static void
on_finalizer_woken (MonoProfiler *)
{
    perfc_thread_registry_adopt_current ();
}

/* On the ending thread. */
static void
on_thread_stopped (MonoProfiler *, [[maybe_unused]] uintptr_t handle)
{
    perfc_thread_registry_adopt_current ();
    has_stopped = true;
    if (!current || !is_enabled)
        return;
    PerfcThread *thread = g_steal_pointer (&current);
    g_autoptr (PerfcThreadList) list = perfc_thread_registry_lock ();
    perfc_store (&thread->handle, 0);
    g_ptr_array_remove_fast (list, thread);
    NOTIFY_LISTENERS (on_removed, thread, list);
    g_clear_pointer (&thread->name, g_free);
    g_ptr_array_add (unused_threads, thread);
}

/* On any thread. */
static void
on_thread_named (MonoProfiler *, uintptr_t handle, const char *name)
{
    if (!is_enabled || !name)
        return;
    g_autoptr (PerfcThreadList) list = perfc_thread_registry_lock ();
    PerfcThread *thread = current && current->handle == handle ? current : nullptr;
    for (guint i = 0; !thread && i < list->len; i++)
        if (((PerfcThread *) list->pdata[i])->handle == handle)
            thread = list->pdata[i];
    if (thread) {
        g_free (thread->name);
        thread->name = g_strdup (name);
        NOTIFY_LISTENERS (on_renamed, thread, name);
    }
}

static void
on_fork_child (void)
{
    is_enabled = false;
}

void
perfc_thread_registry_add_listener (const PerfcThreadListener *listener)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    for (size_t i = 0; i < listener_count; i++)
        if (listeners[i] == listener)
            return;
    listeners[listener_count++] = listener;
}

void
perfc_thread_registry_install (bool is_late)
{
    threads = g_ptr_array_new ();
    unused_threads = g_ptr_array_new ();
    is_late_load = is_late;
    is_enabled = true;
    pthread_atfork (nullptr, nullptr, on_fork_child);
    perfc_hook (thread_started, on_thread_started);
    perfc_hook (thread_stopped, on_thread_stopped);
    perfc_hook (thread_name, on_thread_named);
    if (is_late)
        perfc_hook (gc_finalizing, on_finalizer_woken);
}
