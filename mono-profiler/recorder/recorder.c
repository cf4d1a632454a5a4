#include "mono-profiler/recorder/recorder.h"

#include <pthread.h>
#include <sys/mman.h>

#include "counters/base/file.h"
#include "counters/base/futex.h"
#include "mono-profiler/core/headroom.h"
#include "mono-profiler/core/record.h"
#include "mono-profiler/core/sections.h"
#include "mono-profiler/core/ticker.h"
#include "mono-profiler/recorder/method-table.h"
#include "mono-profiler/runtime/tools-thread.h"
#include "mono-profiler/runtime/visit.h"

constexpr int64_t BATCH_INTERVAL_NS = 50 * PERFC_MS;
constexpr int BATCH_SIZE = 32;
constexpr int64_t FINALIZER_TIMEOUT_NS = 100 * PERFC_MS;
constexpr int64_t UNLOAD_TIMEOUT_NS = 2 * PERFC_SECOND;

typedef struct {
    PerfcRecorderTask function;
    void *data;
} Task;

static PerfcEventQueue *queue; /* null until the recorder is open */
static PerfcStoreWriter *writer;
static GAsyncQueue *tasks;
static sem_t work_available;
static bool has_thread;
static sem_t thread_needed;
static bool has_standby_thread;
static pthread_t finalizer_thread;

/* Held while the recorder thread calls Mono. It guards the method table and the closing. */
static GMutex lock;
static bool is_closed;
static int64_t stale_before_ns; /* Mono may have freed what earlier events refer to */

static bool is_stalled; /* the process has no memory to spare, so nothing is recorded */
static uint64_t freed_method_count;
static uint32_t flushes_requested, flushes_completed;

/* The child of a fork has the variables, but neither the thread nor the store. */
static bool
is_open (void)
{
    return perfc_observe (&queue) && perfc_record_is_open ();
}

PerfcRawEvent *
perfc_recorder_reserve_event (PerfcProfileKind kind, int32_t thread_id, PerfcAmount amount)
{
    return is_open () ? perfc_event_queue_reserve (
                            queue, &(PerfcEvent){ perfc_now_ns (), amount, thread_id, .kind = (uint16_t) kind })
                      : nullptr;
}

void
perfc_recorder_record_event (PerfcRawEvent *raw)
{
    int pending_count = perfc_event_queue_commit (queue, raw);
    if (pending_count == 1 || pending_count == BATCH_SIZE)
        sem_post (&work_available);
}

void
perfc_recorder_post_task (PerfcRecorderTask task, void *data)
{
    if (!is_open ())
        return;
    g_async_queue_push (tasks, g_memdup2 (&(Task){ task, data }, sizeof (Task)));
    sem_post (&work_available);
}

static void
consume_event (PerfcRawEvent *raw)
{
    perfc_write_raw_event (writer, raw, raw->event.time_ns < perfc_load (&stale_before_ns));
}

static void
record_overflow (void)
{
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        PerfcEvent event = { perfc_now_ns (), perfc_event_queue_take_overflow (queue, kind),
                             .kind = (uint16_t) kind };
        if (event.amount.weight != 0 || event.amount.count != 0)
            perfc_write_labelled_event (writer, event, "[dropped]", PERFC_WORK_MANAGED);
    }
}

/* False if nothing can be recorded now. */
static bool
process_batch (void)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    if (is_closed || !perfc_has_headroom ())
        return false;
    perfc_tools_thread_attach ();
    perfc_event_queue_drain (queue, consume_event);
    record_overflow ();
    for (Task *task; (task = g_async_queue_try_pop (tasks)); g_free (task))
        task->function (writer, task->data);
    return true;
}

static bool
is_urgent (void)
{
    return perfc_load (&queue->pending_count) >= BATCH_SIZE || g_async_queue_length (tasks) > 0 ||
           perfc_load (&flushes_requested) != flushes_completed;
}

/* The thread outlives the runtime, because Mono would try to detach it if it ended. */
G_NORETURN static void *
run_recorder_thread ([[maybe_unused]] void *data)
{
    pthread_setname_np (pthread_self (), "perfc recorder");
    for (;;) {
        if (perfc_load (&is_closed) ||
            (perfc_load (&queue->pending_count) == 0 && !is_urgent () && !is_stalled))
            perfc_wait_until (&work_available, INT64_MAX);
        int64_t deadline_ns = perfc_now_ns () + BATCH_INTERVAL_NS;
        while ((perfc_load (&is_stalled) || !is_urgent ()) && perfc_wait_until (&work_available, deadline_ns))
            continue;
        uint32_t requested = perfc_observe (&flushes_requested);
        perfc_store (&is_stalled, !process_batch ());
        if (!is_stalled && perfc_exchange (&flushes_completed, requested) != requested)
            perfc_futex_wake (&flushes_completed);
    }
}

static void
do_nothing (void)
{
}

static void *
run_standby_thread (void *data)
{
    pthread_setname_np (pthread_self (), "perfc recorder");
    perfc_visit (do_nothing); /* attaches, unless the runtime is shutting down */
    perfc_wait_until (&thread_needed, INT64_MAX);
    return run_recorder_thread (data);
}

typedef struct {
    uint32_t number;
    int64_t deadline_ns;
    bool is_complete;
} Flush;

static void
wait_for_flush (void *data)
{
    Flush *flush = data;
    uint32_t completed;
    do {
        completed = perfc_observe (&flushes_completed);
        flush->is_complete = (int32_t) (completed - flush->number) >= 0;
    } while (!flush->is_complete && perfc_futex_wait (&flushes_completed, completed, flush->deadline_ns));
}

bool
perfc_recorder_flush (int64_t timeout_ns)
{
    if (!is_open () || perfc_load (&is_closed))
        return true;
    if (!perfc_observe (&has_thread))
        return perfc_observe (&queue->pending_count) == 0;
    if (perfc_load (&is_stalled))
        return false;
    Flush flush = { perfc_add (&flushes_requested, 1), perfc_now_ns () + timeout_ns };
    sem_post (&work_available);
    perfc_wait_gc_safe (wait_for_flush, &flush);
    return flush.is_complete;
}

/* Before Mono frees code or a method. What is still queued after the timeout is no longer walked. The finalizer
 * thread holds no lock of Mono's here, so it also waits for a walk or a task that is in progress. */
static void
flush_pending_events (void)
{
    if (!is_open ())
        return;
    if (perfc_observe (&queue->pending_count) > 0 && !perfc_recorder_flush (FINALIZER_TIMEOUT_NS))
        perfc_raise (&stale_before_ns, perfc_now_ns ());
    if (perfc_load (&finalizer_thread) == pthread_self ()) {
        perfc_lock_gc_safe (&lock);
        g_mutex_unlock (&lock);
    }
}

void
perfc_recorder_forget_method (void)
{
    perfc_add (&freed_method_count, 1);
    flush_pending_events ();
    perfc_method_table_invalidate_transient ();
}

uint64_t
perfc_recorder_count_freed_methods (void)
{
    return perfc_observe (&freed_method_count);
}

void
perfc_recorder_forget_domain (void)
{
    if (!is_open ())
        return;
    bool is_flushed = perfc_recorder_flush (UNLOAD_TIMEOUT_NS);
    perfc_lock_gc_safe (&lock);
    if (!is_flushed)
        perfc_raise (&stale_before_ns, perfc_now_ns ());
    perfc_method_table_clear ();
    g_mutex_unlock (&lock);
}

/* On the finalizer thread, each time that it wakes. */
static void
on_finalizer_woken (MonoProfiler *)
{
    perfc_store (&finalizer_thread, pthread_self ());
    flush_pending_events ();
}

/* On any thread. Mono frees a method's code before it raises method_free, but after it has freed the weak
 * handle to the method's object. */
static void
on_handle_deleted (MonoProfiler *, [[maybe_unused]] uint32_t handle, MonoGCHandleType type)
{
    if (type <= MONO_GC_HANDLE_WEAK_TRACK_RESURRECTION && perfc_load (&finalizer_thread) == pthread_self ())
        flush_pending_events ();
}

void
perfc_recorder_close (void)
{
    if (!perfc_record_is_open ())
        return;
    perfc_lock_gc_safe (&lock);
    perfc_store (&is_closed, true);
    g_mutex_unlock (&lock);
}

uint64_t
perfc_recorder_count_events (void)
{
    return is_open () ? perfc_load (&writer->store->event_count) : 0;
}

static const PerfcPhaseDetailStore *
get_phase_details (void)
{
    return perfc_sections_find (PERFC_SECTION_PHASES);
}

static sem_t writer_created;

static void *
create_writer (void *store)
{
    writer = perfc_store_writer_new (store);
    sem_post (&writer_created);
    return nullptr;
}

/* On another thread, so that the writer's tables are not in the malloc arena of the calling thread. If that
 * exits from a signal handler with its arena locked, the recorder could not resize them. */
static bool
open_writer (PerfcStore *store, GError **error)
{
    sem_init (&writer_created, 0, 0);
    if (!perfc_thread_start ("the recorder thread", create_writer, store, error))
        return false;
    perfc_wait_until (&writer_created, INT64_MAX);
    return writer || perfc_fail (error, PERFC_ERROR_FAILED, "the file system of its segment is full");
}

bool
perfc_recorder_open (bool allows_private, GError **error)
{
    PerfcStore *store = perfc_sections_open (PERFC_SECTION_STORE, allows_private, error);
    if (!store || queue)
        return store != nullptr;
    if (!writer && !open_writer (store, error))
        return false;
    writer->get_phase_details = get_phase_details;
    void *memory = mmap (nullptr, sizeof *queue, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return perfc_file_error (error, errno, "allocate", "16 MB of address space for the event queue");
    madvise (memory, sizeof *queue, MADV_NOHUGEPAGE);
    tasks = g_async_queue_new ();
    sem_init (&work_available, 0, 0);
    perfc_publish (&queue, memory);

    MonoProfilerHandle handle = perfc_mono_create_handle ();
    mono.profiler_set_gc_finalizing_callback (handle, on_finalizer_woken);
    mono.profiler_set_gc_handle_deleted_callback (handle, on_handle_deleted);
    return true;
}

bool
perfc_recorder_start_thread (GError **error)
{
    if (!is_open () || has_thread)
        return true;
    if (has_standby_thread)
        sem_post (&thread_needed);
    perfc_publish (&has_thread, has_standby_thread || perfc_thread_start ("the recorder thread",
                                                                          run_recorder_thread, nullptr, error));
    return has_thread;
}

void
perfc_recorder_start_standby_thread (void)
{
    if (has_thread || has_standby_thread)
        return;
    sem_init (&thread_needed, 0, 0);
    has_standby_thread = perfc_thread_start ("the recorder thread", run_standby_thread, nullptr, nullptr);
}
