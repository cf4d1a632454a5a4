/* Allocation samples: the objects that points fall into, laid along each thread's bytes with random gaps, so
 * that a periodic program does not alias. A point stands for one mean gap. That grows with the total, so that a
 * small program has enough samples and a large one pays little.
 *
 * At the exact level, Mono raises an event for every object. At the sampled level, code that was compiled
 * earlier raises one only when its thread takes a new buffer. The thread's position then comes from SGen's own
 * counts, and a trap makes the object under the next point leave the fast path. */
#include "mono-profiler/engines/alloc.h"

#include <unistd.h>

#include "counters/base/file.h"
#include "counters/base/random.h"
#include "mono-profiler/engines/engine.h"
#include "mono-profiler/engines/type-totals.h"
#include "mono-profiler/runtime/internal/allocated.h"
#include "mono-profiler/runtime/internal/allocation-events.h"
#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/object-size.h"

/* More than the deepest path through the callback needs. */
constexpr uintptr_t STACK_MARGIN = 8 << 10;

typedef struct {
    uint32_t epoch;
    uintptr_t stack_limit;
    void *info;
    bool has_cursor; /* Boehm has no count, and raises an event for every object */
    PerfcAllocationCursor cursor;
    int64_t until_point;
    int64_t mean_gap;
    uint64_t random_state;
    int64_t forced_count; /* of the next objects, which are sampled apart from the points */
} ThreadState;

static thread_local ThreadState thread_state;

static MonoProfilerHandle handle;
static bool is_exact, is_suspended;
static uint32_t epoch; /* changes when the threads' states are out of date */
static int64_t sampled_bytes;

static int64_t
choose_mean_gap (void)
{
    return perfc_get_mean_allocation_gap (perfc_load (&sampled_bytes));
}

static int64_t
draw_gap (ThreadState *state)
{
    return 1 + perfc_random_below (&state->random_state, 2 * state->mean_gap - 1);
}

[[gnu::noinline]] static void
reset_state (ThreadState *state)
{
    void *info = mono.thread_info_current_unchecked ();
    bool has_bounds = info && perfc_thread_info_is_located ();
    *state = (ThreadState){
        .epoch = perfc_observe (&epoch),
        .stack_limit = has_bounds ? perfc_thread_info_get_stack_bounds (info).start : 0,
        .info = info,
        .has_cursor = !is_exact && perfc_is_known (perfc_allocated_read (info)),
        .mean_gap = choose_mean_gap (),
        .random_state = (uint64_t) perfc_now_ns (),
        .forced_count = state->forced_count,
    };
    if (state->has_cursor)
        perfc_allocated_advance (&state->cursor, info, nullptr, &(bool){});
    /* The lesser of two gaps is distributed as the distance from a byte in the middle of a long run, so a
     * thread that allocates little gets its fair share. */
    int64_t first = draw_gap (state), second = draw_gap (state);
    state->until_point = MIN (first, second);
}

[[gnu::noinline]] static void
record_sample (MonoObject *object, PerfcAmount amount)
{
    PerfcRawEvent *raw = perfc_recorder_reserve_event (PERFC_PROFILE_ALLOC, gettid (), amount);
    if (!raw)
        return;
    raw->type = perfc_class_of (object);
    raw->live_object = perfc_live_object_track (object);
    /* Before the runtime is up, no managed code has run. */
    raw->stack.size = 0;
    const void *info = mono.thread_info_current_unchecked ();
    raw->has_stack =
        !info || !perfc_thread_info_is_located () || perfc_stack_copy_in_native_code (&raw->stack, info);
    perfc_recorder_record_event (raw);
}

[[gnu::noinline]] static void
take_sample (ThreadState *state, MonoObject *object)
{
    int64_t bytes = 0, size = perfc_object_get_heap_size (object);
    while (state->until_point <= 0) {
        bytes += state->mean_gap;
        perfc_add (&sampled_bytes, state->mean_gap);
        state->mean_gap = choose_mean_gap ();
        state->until_point += draw_gap (state);
    }
    /* Rounded up or down at random, so that sums are right. */
    int64_t count = (bytes + perfc_random_below (&state->random_state, size)) / size;
    record_sample (object, (PerfcAmount){ bytes, count });
}

int64_t
perfc_alloc_force_samples (int64_t object_count)
{
    if (!perfc_load (&is_exact))
        return PERFC_UNKNOWN;
    int64_t previous_count = thread_state.forced_count;
    thread_state.forced_count = object_count;
    return previous_count;
}

/* Returns the bytes that the thread has allocated since its last event. */
static int64_t
advance_position (ThreadState *state, MonoObject *object)
{
    bool is_included = false;
    int64_t bytes =
        state->has_cursor ? perfc_allocated_advance (&state->cursor, state->info, object, &is_included) : 0;
    return is_included ? bytes : bytes + perfc_object_get_heap_size (object);
}

/* Mono turns a stack overflow into an exception only if it happens in managed code. With a callback set, each
 * allocation calls native code, which would overflow first. So the callback is removed until the next tick. */
[[gnu::noinline]] static void
suspend_events (void)
{
    mono.profiler_set_gc_allocation_callback (handle, nullptr);
    perfc_publish (&is_suspended, true);
}

/* On the allocating thread. */
static void
on_allocation (MonoProfiler *, MonoObject *object)
{
    if (!perfc_is_counting ())
        return;
    ThreadState *state = &thread_state;
    if (G_UNLIKELY (state->epoch != perfc_load (&epoch) ||
                    (!is_exact && state->info != mono.thread_info_current_unchecked ())))
        reset_state (state);
    if (G_UNLIKELY ((uintptr_t) __builtin_frame_address (0) - state->stack_limit < STACK_MARGIN))
        suspend_events ();
    if (G_UNLIKELY (state->forced_count > 0)) {
        state->forced_count--;
        record_sample (object, (PerfcAmount){ perfc_type_totals_add (object), 1 });
        return;
    }
    state->until_point -= is_exact ? perfc_type_totals_add (object) : advance_position (state, object);
    if (G_UNLIKELY (state->until_point <= 0))
        take_sample (state, object);
    if (state->has_cursor)
        perfc_allocated_set_trap (state->info, state->until_point);
}

static void
resume_events (void)
{
    perfc_add (&epoch, 1);
    mono.profiler_set_gc_allocation_callback (handle, on_allocation);
}

static bool
start (int64_t level, PerfcProfileSettings *settings, GError **error)
{
    bool needs_exact = level == PERFC_ALLOC_EXACT && !is_exact;
    if (needs_exact && mono.get_root_domain ())
        return perfc_fail (
            error, PERFC_ERROR_FAILED,
            "exact counts need the module to be loaded before the runtime starts; use alloc=sampled");
    if ((needs_exact && !perfc_type_totals_install (error)) || !perfc_allocation_events_enable (error))
        return false;
    if (!handle)
        handle = perfc_mono_create_handle ();
    is_exact |= needs_exact;
    settings->types_estimated = !is_exact;
    perfc_store (&sampled_bytes, 0);
    resume_events ();
    return true;
}

static void
stop (void)
{
    perfc_allocation_events_disable ();
    mono.profiler_set_gc_allocation_callback (handle, nullptr);
}

static void
refresh (void)
{
    /* The first refresh comes when the runtime is up, and the threads' stacks and counts can be found. */
    static bool has_refreshed;
    if (perfc_exchange (&is_suspended, false) || !perfc_exchange (&has_refreshed, true))
        resume_events ();
    perfc_type_totals_record ();
}

const PerfcEngine perfc_alloc_engine = {
    PERFC_PROFILE_ALLOC,
    .starts_early = true,
    .start = start,
    .stop = stop,
    .refresh = refresh,
    .prepare_for_unload = perfc_type_totals_record,
    .forget_domain = perfc_type_totals_forget_domain,
};
