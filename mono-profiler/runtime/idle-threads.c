#include "mono-profiler/runtime/idle-threads.h"

#include "counters/base/file.h"
#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/task-status.h"
#include "mono-profiler/runtime/thread-registry.h"

constexpr int SAMPLE_INTERVAL_US = 2000;
constexpr int FIRST_SAMPLES = 10;
constexpr int64_t IDLE_TIMEOUT_NS = PERFC_SECOND;
constexpr int MAX_SUSPECTS = 256;

typedef struct {
    pthread_t handle; /* 0 once the thread is known to be safe */
    pid_t id;
    int sleeping_samples;
} Suspect;

static Suspect suspects[MAX_SUSPECTS];
static int suspect_count;

/* On a thread that calls managed code. A host that does so in each frame only delays a collection. */
static void
on_invoke (MonoProfiler *, MonoMethod *)
{
    for (int i = 0; i < perfc_observe (&suspect_count); i++)
        if (pthread_equal (perfc_load (&suspects[i].handle), pthread_self ()))
            perfc_store (&suspects[i].handle, 0);
}

static bool
is_gc_unsafe (const PerfcThread *thread)
{
    return perfc_thread_info_get_mode (thread->info) == PERFC_THREAD_GC_UNSAFE;
}

static void
list_gc_unsafe_threads (void)
{
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    int count = 0;
    for (guint i = 0; i < threads->len && count < MAX_SUSPECTS; i++) {
        const PerfcThread *thread = threads->pdata[i];
        if (is_gc_unsafe (thread))
            suspects[count++] = (Suspect){ thread->handle, thread->id };
    }
    perfc_publish (&suspect_count, count);
}

static bool
is_still_gc_unsafe (const Suspect *suspect)
{
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    for (guint i = 0; i < threads->len; i++)
        if (((const PerfcThread *) threads->pdata[i])->id == suspect->id)
            return is_gc_unsafe (threads->pdata[i]);
    return false;
}

/* Managed code and the runtime leave the GC-unsafe state before they block. So a thread that stays in it and is
 * seen asleep is in the host's code. Returns one that is still suspected, or null. */
static const Suspect *
sample_suspects (int sample_count)
{
    const Suspect *remaining = nullptr;
    for (Suspect *suspect = suspects; suspect < suspects + suspect_count; suspect++) {
        if (!perfc_load (&suspect->handle))
            continue;
        suspect->sleeping_samples += perfc_task_is_sleeping (suspect->id);
        if (!is_still_gc_unsafe (suspect) || suspect->sleeping_samples < sample_count / FIRST_SAMPLES)
            perfc_store (&suspect->handle, 0);
        else
            remaining = suspect;
    }
    return remaining;
}

bool
perfc_check_no_thread_idles (MonoProfilerHandle handle, GError **error)
{
    if (!perfc_thread_info_is_located ())
        return true;
    list_gc_unsafe_threads ();
    mono.profiler_set_method_begin_invoke_callback (handle, on_invoke);
    int64_t deadline_ns = perfc_now_ns () + IDLE_TIMEOUT_NS;
    int first_collection_count = mono.gc_collection_count (0);
    const Suspect *idle;
    for (int count = 1; (idle = sample_suspects (count)) && perfc_now_ns () < deadline_ns; count++)
        g_usleep (SAMPLE_INTERVAL_US);
    mono.profiler_set_method_begin_invoke_callback (handle, nullptr);
    /* A thread that waits inside collections also sleeps. A whole collection proves that none blocks one. */
    if (!idle || mono.gc_collection_count (0) - first_collection_count >= 2)
        return true;

    g_autofree char *path = g_strdup_printf ("/proc/self/task/%d/comm", idle->id), *name = nullptr;
    return perfc_fail (
        error, PERFC_ERROR_FAILED,
        "its thread \"%s\" (%d) is attached to Mono and idles in native code, which would hang a "
        "collection; have it wait in a GC-safe region, or set MONO_THREADS_SUSPEND=preemptive",
        g_file_get_contents (path, &name, nullptr, nullptr) ? g_strchomp (name) : "", idle->id);
}
