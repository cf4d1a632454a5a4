/* The option peak-heap: measures gc.heap.peak_live_bytes by forcing collections on the schedule of
 * peak-schedule.h. The schedule follows allocated bytes, not time, so the result repeats, and it does not
 * depend on what is still live at a domain unload or at exit. The run's other GC figures and its times include
 * this work. */
#include <pthread.h>

#include "counters/base/text.h"
#include "counters/model/peak-schedule.h"
#include "mono-profiler/core/family.h"

static MonoProfilerHandle handle;
static int64_t allocated_bytes;
static int64_t next_probe_bytes = INT64_MAX; /* of allocated_bytes; INT64_MAX while a thread probes */

/* These belong to the probing thread. */
static pthread_t walking_thread;
static int64_t walked_bytes;
static int64_t peak_bytes;
static int64_t overhead_bytes; /* what mono_gc_get_used_size adds to the live objects: mainly the nursery */

/* With the world stopped. An object with many references is passed again, with @size 0. */
static int
add_object_size (MonoObject *object, MonoClass *, uintptr_t size, [[maybe_unused]] uintptr_t reference_count,
                 MonoObject **, [[maybe_unused]] uintptr_t *offsets, [[maybe_unused]] void *data)
{
    if (size > 0) /* @size is that of the slot; mono_object_get_size returns 32 bits. */
        walked_bytes += size > G_MAXUINT32 ? (int64_t) size : mono.object_get_size (object);
    return 0;
}

/* On any collecting thread, perhaps with the world stopped. */
static void
on_gc_event (MonoProfiler *, MonoProfilerGCEvent event, [[maybe_unused]] uint32_t generation,
             [[maybe_unused]] mono_bool is_serial)
{
    if (event == MONO_GC_EVENT_PRE_START_WORLD && pthread_equal (perfc_load (&walking_thread), pthread_self ()))
        mono.gc_walk_heap (0, add_object_size, nullptr);
}

static int64_t
measure_live_bytes (void)
{
    walked_bytes = 0;
    perfc_store (&walking_thread, pthread_self ());
    mono.gc_collect (mono.gc_max_generation ());
    perfc_store (&walking_thread, 0);
    overhead_bytes = mono.gc_get_used_size () - walked_bytes;
    peak_bytes = MAX (peak_bytes, walked_bytes);
    perfc_metric_set (PERFC_METRIC_GC_HEAP_PEAK_LIVE_BYTES, peak_bytes);
    return walked_bytes;
}

/* After a nursery collection, the used size is an upper bound on the live heap, and is much cheaper to get. */
static void
probe_heap (void)
{
    int64_t start_bytes = perfc_load (&allocated_bytes);
    mono.gc_collect (0);
    int64_t bound_bytes = mono.gc_get_used_size () - overhead_bytes;
    if (perfc_peak_needs_measurement (peak_bytes, bound_bytes))
        bound_bytes = measure_live_bytes ();
    perfc_publish (&next_probe_bytes,
                   start_bytes + perfc_peak_get_interval (peak_bytes, bound_bytes, start_bytes));
}

/* On the allocating thread, without the GC lock. Any allocation may collect, so collecting here is as safe. */
static void
on_allocation (MonoProfiler *, MonoObject *object)
{
    int64_t total_bytes = perfc_add (&allocated_bytes, mono.object_get_size (object));
    if (total_bytes >= perfc_load (&next_probe_bytes) && perfc_is_counting () &&
        perfc_exchange (&next_probe_bytes, INT64_MAX) != INT64_MAX)
        probe_heap ();
}

static void
apply_options (const PerfcOptions *options)
{
    if (!options->peak_heap || handle)
        return;
    if (perfc_mono_is_boehm () || !mono.profiler_enable_allocations ()) {
        perfc_say (
            "option \"peak-heap\" is ignored: it needs SGen, and the module loaded before the runtime starts");
        return;
    }
    handle = perfc_mono_create_handle ();
    mono.profiler_set_gc_event_callback (handle, on_gc_event);
    mono.profiler_set_gc_allocation_callback (handle, on_allocation);
}

static void
start_probing (void)
{
    if (handle)
        probe_heap ();
}

const PerfcFamily perfc_peak_heap_family = { .configure = apply_options, .start = start_probing };
