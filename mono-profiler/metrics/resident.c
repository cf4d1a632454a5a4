/* /proc/self/smaps would walk every page table, and merges the neighbouring mappings of SGen and malloc anyway.
 * So anonymous memory is split by what the runtime has committed, and malloc gets the remainder. */
#include "mono-profiler/metrics/resident.h"

#include <sys/mman.h>
#include <unistd.h>

#include "mono-profiler/core/record.h"
#include "mono-profiler/metrics/stats.h"
#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/thread-registry.h"

constexpr size_t CHUNK_PAGES = 64;
/* Stacks are measured so seldom that it takes at most 1/2,000 of the time, and at most once a second. */
constexpr int64_t STACK_COST_DIVISOR = 2000;

/* A stack is used from its end, so the search stops at the first chunk with no resident page. */
static int64_t
measure_stack (PerfcStackBounds stack)
{
    size_t page_size = (size_t) getpagesize ();
    uintptr_t start = (stack.start + page_size - 1) & -page_size, end = stack.end & -page_size;
    int64_t page_count = 0;
    for (int64_t previous_count = -1; end > start && page_count > previous_count;) {
        unsigned char flags[CHUNK_PAGES];
        size_t size = MIN (end - start, CHUNK_PAGES * page_size);
        end -= size;
        previous_count = page_count;
        if (mincore ((void *) end, size, flags) == 0)
            for (size_t i = 0; i < size / page_size; i++)
                page_count += flags[i] & 1;
    }
    return page_count * (int64_t) page_size;
}

/* Of the attached threads but the main one. */
static int64_t
get_thread_stack_bytes (void)
{
    static int64_t bytes = PERFC_UNKNOWN, due_ns;
    if (perfc_now_ns () < due_ns || !perfc_thread_info_is_located ())
        return bytes;
    int64_t start_cpu_ns = perfc_clock_ns (CLOCK_THREAD_CPUTIME_ID);
    pid_t main_thread_id = getpid ();
    g_autoptr (GArray) stacks = g_array_new (FALSE, FALSE, sizeof (PerfcStackBounds));
    PerfcThreadList *threads = perfc_thread_registry_lock ();
    for (guint i = 0; i < threads->len; i++) {
        const PerfcThread *thread = threads->pdata[i];
        if (thread->id != main_thread_id && thread->info)
            g_array_append_vals (stacks,
                                 (PerfcStackBounds[]){ perfc_thread_info_get_stack_bounds (thread->info) }, 1);
    }
    perfc_thread_registry_unlock (threads);
    bytes = 0;
    for (guint i = 0; i < stacks->len; i++)
        bytes += measure_stack (g_array_index (stacks, PerfcStackBounds, i));
    int64_t cost_ns = perfc_clock_ns (CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns;
    due_ns = perfc_now_ns () + MAX (cost_ns * STACK_COST_DIVISOR, PERFC_SECOND);
    return bytes;
}

/* Sets the metric to as much of @bytes as @remaining has, and returns the rest. */
static int64_t
assign_part (PerfcMetric metric, int64_t bytes, int64_t remaining)
{
    int64_t part = MIN (bytes, perfc_known_or (remaining, INT64_MAX));
    perfc_metric_set (metric, part);
    return perfc_excess (remaining, part);
}

void
perfc_resident_memory_split (PerfcResidentMemory memory)
{
    /* Committed pages become resident when they are first allocated from. */
    int64_t managed_bytes =
        MIN (perfc_metric_get (PERFC_METRIC_GC_HEAP_COMMITTED_BYTES),
             perfc_known_or (perfc_metric_get (PERFC_METRIC_GC_ALLOCATED_BYTES), INT64_MAX));
    int64_t remaining =
        assign_part (PERFC_METRIC_PROCESS_RSS_STACK_BYTES,
                     perfc_sum (memory.main_stack_bytes, get_thread_stack_bytes ()), memory.anonymous_bytes);
    remaining =
        assign_part (PERFC_METRIC_PROCESS_RSS_CODE_BYTES, perfc_stat_get (PERFC_STAT_CODE_BYTES), remaining);
    remaining = assign_part (PERFC_METRIC_PROCESS_RSS_MANAGED_BYTES, managed_bytes, remaining);
    perfc_metric_set (PERFC_METRIC_PROCESS_RSS_MALLOC_BYTES, remaining);
    perfc_metric_set (PERFC_METRIC_PROCESS_RSS_MAPPED_BYTES,
                      perfc_excess (memory.total_bytes, memory.anonymous_bytes));
}
