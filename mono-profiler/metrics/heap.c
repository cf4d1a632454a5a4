#include "mono-profiler/metrics/heap.h"

#include <pthread.h>

#include "mono-profiler/core/family.h"
#include "mono-profiler/metrics/stats.h"
#include "mono-profiler/metrics/threads.h"
#include "mono-profiler/runtime/thread-registry.h"

/* Mono logs a collection some microseconds after its pause. */
constexpr int64_t LOG_TIMEOUT_NS = 100 * PERFC_MS;

/* Guarded by the GC lock. */
static int64_t major_used_bytes = PERFC_UNKNOWN, los_used_bytes = PERFC_UNKNOWN;
static int64_t allocated_at_collection, pinned_before;

/* These are read on ticks too. The bytes in use are the first plus all that was ever allocated. */
static int64_t used_minus_allocated = PERFC_UNKNOWN;
static int64_t logged_major_bytes = PERFC_UNKNOWN;
static int64_t promoted_bytes = PERFC_UNKNOWN, last_promoted_bytes = PERFC_UNKNOWN;
static int64_t log_deadline_ns = INT64_MAX; /* for the lines of the last stop */
static pthread_t collecting_thread;
static size_t (*boehm_free_bytes) (void);

static bool
is_log_overdue (void)
{
    int64_t deadline_ns = perfc_load (&log_deadline_ns);
    return deadline_ns != INT64_MAX && perfc_now_ns () > deadline_ns;
}

static void
measure_boehm (int64_t size)
{
    size_t (*free_bytes) (void) = perfc_load (&boehm_free_bytes);
    perfc_metric_set (PERFC_METRIC_GC_HEAP_COMMITTED_BYTES, size);
    perfc_metric_set (PERFC_METRIC_GC_HEAP_USED_BYTES,
                      free_bytes ? perfc_excess (size, (int64_t) free_bytes ()) : PERFC_UNKNOWN);
}

static void
measure_sgen (void)
{
    int64_t nursery = perfc_stat_get (PERFC_STAT_NURSERY_BYTES), los = perfc_stat_get (PERFC_STAT_LOS_BYTES);
    int64_t major_committed = perfc_stat_get (PERFC_STAT_MAJOR_BYTES);
    /* What is committed includes empty blocks that SGen keeps for later; the log's size does not. */
    int64_t major = perfc_known_or (perfc_load (&logged_major_bytes), major_committed);
    int64_t committed = perfc_sum (nursery, perfc_sum (major_committed, los));
    int64_t used =
        perfc_sum (perfc_load (&used_minus_allocated), perfc_metric_get (PERFC_METRIC_GC_ALLOCATED_BYTES));

    perfc_metric_set (PERFC_METRIC_GC_HEAP_NURSERY_BYTES, nursery);
    perfc_metric_set (PERFC_METRIC_GC_HEAP_MAJOR_BYTES, major);
    perfc_metric_set (PERFC_METRIC_GC_HEAP_LOS_BYTES, los);
    perfc_metric_set (PERFC_METRIC_GC_HEAP_OLD_BYTES, perfc_sum (major, los));
    perfc_metric_set (PERFC_METRIC_GC_HEAP_COMMITTED_BYTES, committed);
    if (is_log_overdue ()) {
        used = PERFC_UNKNOWN;
        perfc_metric_set (PERFC_METRIC_GC_HEAP_RETAINED_BYTES, PERFC_UNKNOWN);
        perfc_metric_set (PERFC_METRIC_GC_PROMOTED_BYTES, PERFC_UNKNOWN);
        perfc_metric_set (PERFC_METRIC_GC_LAST_PROMOTED_BYTES, PERFC_UNKNOWN);
    }
    perfc_metric_set (PERFC_METRIC_GC_HEAP_USED_BYTES, perfc_excess (MIN (used, committed), 0));
}

static void
measure (void)
{
    int64_t size = mono.gc_get_heap_size ();
    perfc_metric_set (PERFC_METRIC_GC_HEAP_RESERVED_BYTES, size);
    if (perfc_mono_is_boehm ())
        measure_boehm (size);
    else
        measure_sgen ();
}

void
perfc_heap_update_retained (void)
{
    int64_t retained = perfc_sum (major_used_bytes, los_used_bytes);
    bool known = perfc_is_known (retained) && perfc_is_known (allocated_at_collection);
    perfc_store (&used_minus_allocated, known ? retained - allocated_at_collection : PERFC_UNKNOWN);
    perfc_store (&log_deadline_ns, INT64_MAX);
    measure ();
    perfc_metric_set (PERFC_METRIC_GC_HEAP_RETAINED_BYTES,
                      perfc_mono_is_boehm () ? perfc_metric_get (PERFC_METRIC_GC_HEAP_USED_BYTES) : retained);
    perfc_metric_set (PERFC_METRIC_GC_PROMOTED_BYTES, perfc_load (&promoted_bytes));
    perfc_metric_set (PERFC_METRIC_GC_LAST_PROMOTED_BYTES, perfc_load (&last_promoted_bytes));
}

void
perfc_heap_expect_log (bool from_start)
{
    if (from_start)
        perfc_store (&used_minus_allocated, 0);
    if (perfc_metric_get (PERFC_METRIC_GC_EPHEMERAL_COUNT) == 0) {
        perfc_store (&promoted_bytes, 0);
        perfc_store (&last_promoted_bytes, 0);
        perfc_metrics_begin (PERFC_METRIC_GC_PROMOTED_BYTES, PERFC_METRIC_GC_LAST_PROMOTED_BYTES);
    }
}

void
perfc_heap_lose_log (void)
{
    major_used_bytes = los_used_bytes = PERFC_UNKNOWN;
    perfc_store (&logged_major_bytes, PERFC_UNKNOWN);
    perfc_store (&promoted_bytes, PERFC_UNKNOWN);
    perfc_store (&last_promoted_bytes, PERFC_UNKNOWN);
}

void
perfc_heap_note_log_line (const PerfcLogLine *line)
{
    major_used_bytes = perfc_known_or (line->major_used_bytes, major_used_bytes);
    los_used_bytes = perfc_known_or (line->los_used_bytes, los_used_bytes);
    if (perfc_is_known (line->major_bytes))
        perfc_store (&logged_major_bytes, line->major_bytes);
    if (perfc_is_known (line->promoted_bytes)) {
        perfc_store (&promoted_bytes, perfc_sum (perfc_load (&promoted_bytes), line->promoted_bytes));
        perfc_store (&last_promoted_bytes, line->promoted_bytes);
    }
}

void
perfc_heap_note_stop (PerfcStop *stop, bool expects_log)
{
    perfc_thread_registry_adopt_current ();
    allocated_at_collection = perfc_threads_count_allocated ();
    if (expects_log) {
        perfc_store (&collecting_thread, pthread_self ());
        perfc_store (&log_deadline_ns, perfc_now_ns () + LOG_TIMEOUT_NS);
        measure ();
    } else {
        perfc_heap_update_retained ();
    }
    int64_t pinned = perfc_stat_get (PERFC_STAT_PINNED_OBJECTS);
    perfc_metric_set (PERFC_METRIC_GC_LAST_PINNED, perfc_excess (pinned, pinned_before));
    pinned_before = pinned;

    for (int i = 0; i < stop->n_shares; i++) {
        PerfcCollection *collection = &stop->shares[i].collection;
        collection->heap_committed_bytes = perfc_metric_get (PERFC_METRIC_GC_HEAP_COMMITTED_BYTES);
        collection->pinned_objects = perfc_metric_get (PERFC_METRIC_GC_LAST_PINNED);
        if (perfc_mono_is_boehm ())
            collection->heap_used_bytes = perfc_metric_get (PERFC_METRIC_GC_HEAP_USED_BYTES);
    }
}

static void
start (void)
{
    if (perfc_mono_is_boehm ())
        perfc_store (&boehm_free_bytes, (size_t (*) (void)) perfc_mono_lookup ("GC_get_free_bytes"));
}

/* If this thread's own collection has returned without its lines, they will never come. */
static void
finish (void)
{
    if (perfc_load (&log_deadline_ns) != INT64_MAX &&
        pthread_equal (perfc_load (&collecting_thread), pthread_self ()))
        perfc_store (&log_deadline_ns, 0);
}

const PerfcFamily perfc_heap_family = { .start = start, .refresh = measure, .finish = finish };
