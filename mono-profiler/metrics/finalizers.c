#include "mono-profiler/metrics/finalizers.h"

#include "mono-profiler/core/family.h"
#include "mono-profiler/runtime/internal/finalizer-queue.h"

static bool has_queue_events;
static int64_t queued_count, dequeued_count;
static int64_t queued_before_pause; /* guarded by the GC lock */
static MonoVTable *current_vtable;
static pthread_t finalizer_thread;

/* Without queue events, the counts are known only while the queue is empty. Mono's test of that takes no lock.
 */
static void
update_gauges (void)
{
    if (has_queue_events) {
        int64_t dequeued = perfc_observe (&dequeued_count);
        perfc_metric_set (PERFC_METRIC_GC_PENDING_FINALIZERS,
                          perfc_excess (perfc_load (&queued_count), dequeued));
        return;
    }
    bool is_empty = !mono.gc_pending_finalizers ();
    perfc_metric_set (PERFC_METRIC_GC_PENDING_FINALIZERS, is_empty ? 0 : PERFC_UNKNOWN);
    perfc_metric_set (PERFC_METRIC_GC_LAST_SURVIVORS,
                      is_empty ? perfc_metric_get (PERFC_METRIC_GC_LAST_FINALIZED) : PERFC_UNKNOWN);
}

void
perfc_finalizers_begin_pause (void)
{
    queued_before_pause = perfc_load (&queued_count);
    perfc_metric_set (PERFC_METRIC_GC_LAST_FINALIZED, 0);
}

void
perfc_finalizers_end_collection (void)
{
    if (has_queue_events)
        perfc_metric_set (PERFC_METRIC_GC_LAST_SURVIVORS, perfc_load (&queued_count) - queued_before_pause);
    update_gauges ();
}

PerfcFinalizerCall
perfc_finalizers_get_current_call (void)
{
    return (PerfcFinalizerCall){ perfc_load (&current_vtable), perfc_load (&finalizer_thread),
                                 perfc_metric_get (PERFC_METRIC_GC_FINALIZED) };
}

/* On the finalizer thread, before an object's finalizer runs. */
static void
on_finalizing_object (MonoProfiler *, MonoObject *object)
{
    if (!perfc_is_counting ())
        return;
    perfc_store (&current_vtable, object->vtable);
    perfc_store (&finalizer_thread, pthread_self ());
    perfc_publish (&dequeued_count, perfc_load (&dequeued_count) + 1);
    perfc_metric_add (PERFC_METRIC_GC_FINALIZED, 1);
    perfc_metric_add (PERFC_METRIC_GC_LAST_FINALIZED, 1);
}

/* On the finalizer thread, after an object's finalizer has returned. */
static void
on_object_finalized (MonoProfiler *, MonoObject *)
{
    perfc_store (&current_vtable, nullptr);
}

/* On the finalizer thread, after a batch. Mono dequeues a few objects with no event, such as COM wrappers. */
static void
on_batch_finalized (MonoProfiler *)
{
    if (!perfc_is_counting ())
        return;
    int64_t queued = perfc_observe (&queued_count);
    if (!mono.gc_pending_finalizers ())
        perfc_publish (&dequeued_count, queued);
    update_gauges ();
}

static void
install (void)
{
    const char *runtime_version = perfc_latch_peek (&perfc_record.segment->process)->runtime;
    has_queue_events = !perfc_record.partial && perfc_finalizer_queue_install (runtime_version, &queued_count);
    perfc_metrics_begin (PERFC_METRIC_GC_FINALIZED, PERFC_METRIC_GC_LAST_FINALIZED,
                         PERFC_METRIC_GC_LAST_SURVIVORS);
    perfc_hook (gc_finalizing_object, on_finalizing_object);
    perfc_hook (gc_finalized_object, on_object_finalized);
    perfc_hook (gc_finalized, on_batch_finalized);
}

const PerfcFamily perfc_finalizers_family = { .install = install, .refresh = update_gauges };
