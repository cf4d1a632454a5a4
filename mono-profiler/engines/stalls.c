/* Detects stalls on ticks, and has the recorder thread capture their stacks. */
#include <string.h>

#include "mono-profiler/core/family.h"
#include "mono-profiler/engines/engines.h"
#include "mono-profiler/engines/stall-stacks.h"
#include "mono-profiler/metrics/finalizers.h"
#include "mono-profiler/metrics/stall-threads.h"
#include "mono-profiler/recorder/recorder.h"

constexpr int64_t MIN_CHECK_INTERVAL_NS = 200 * PERFC_MS;
/* A condition is a stall once it has held for this long, at this many checks. The count keeps a process that
 * was stopped or paused from having one. A deadlock is verified, and needs neither. */
constexpr int64_t MIN_DURATION_NS = 2 * PERFC_SECOND;
constexpr int MIN_CHECK_COUNT = 5;
/* A stall ends when it is absent from this many checks in a row: a collection wakes the waiters. */
constexpr int MAX_MISS_COUNT = 2;
constexpr int64_t MAX_CAPTURE_INTERVAL_NS = 30 * PERFC_SECOND;

typedef struct {
    int64_t thread_count; /* 0 if the condition does not hold */
    int64_t backlog;
    uintptr_t identity; /* of the monitor or the finalizer call; a change begins another episode */
} Observation;

typedef struct {
    uintptr_t identity;
    int64_t start_ns, last_check_ns, capture_due_ns;
    int64_t check_count; /* 0 if there is no episode */
    int64_t unpublished_ns;
    int miss_count;
    bool is_stall;
} Episode;

/* Refreshes are serialized. */
static Episode episodes[PERFC_N_STALL_KINDS];

/* Makes one writer of the segment's stalls. */
static GMutex lock;
static bool has_pending_capture[PERFC_N_STALL_KINDS];

static PerfcStall
load_stall (PerfcStallKind kind)
{
    return *perfc_latch_peek (&perfc_record.segment->stalls[kind]);
}

static void
copy_stall (void *copy, const void *stall)
{
    memcpy (copy, stall, sizeof (PerfcStall));
}

static void
store_stall (PerfcStallKind kind, const PerfcStall *stall)
{
    perfc_latch_update (&perfc_record.segment->stalls[kind], copy_stall, stall);
}

/* On the recorder thread. */
static void
run_capture (PerfcStoreWriter *, void *data)
{
    PerfcStallKind kind = (PerfcStallKind) GPOINTER_TO_UINT (data);
    PerfcStallGroup groups[PERFC_MAX_STALL_GROUPS] = {};
    if (perfc_is_counting () && perfc_stall_capture_stacks (kind, groups)) {
        g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
        PerfcStall stall = load_stall (kind);
        memcpy (stall.groups, groups, sizeof groups);
        if (stall.is_ongoing && perfc_is_counting ())
            store_stall (kind, &stall);
    }
    perfc_publish (&has_pending_capture[kind], false);
}

/* The stacks are renewed at growing intervals. */
static void
request_capture (PerfcStallKind kind, int64_t now_ns)
{
    Episode *episode = &episodes[kind];
    if (now_ns < episode->capture_due_ns || !perfc_is_counting () || perfc_observe (&has_pending_capture[kind]))
        return;
    episode->capture_due_ns = now_ns + MIN ((now_ns - episode->start_ns) / 2, MAX_CAPTURE_INTERVAL_NS);
    if (!perfc_engines_start_recorder (nullptr))
        return;
    perfc_store (&has_pending_capture[kind], true);
    perfc_recorder_post_task (run_capture, GUINT_TO_POINTER (kind));
}

static void
publish_episode (PerfcStallKind kind, const Observation *observation, int64_t now_ns)
{
    Episode *episode = &episodes[kind];
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    PerfcStall stall = load_stall (kind);
    if (!episode->is_stall)
        stall = (PerfcStall){ stall.episode_count + 1, stall.total_ns, episode->start_ns, .is_ongoing = true,
                              .backlog = PERFC_UNKNOWN };
    stall.total_ns += episode->unpublished_ns;
    stall.duration_ns = now_ns - episode->start_ns;
    stall.thread_count = MAX (stall.thread_count, observation->thread_count);
    stall.backlog = MAX (stall.backlog, observation->backlog);
    store_stall (kind, &stall);
    episode->is_stall = true;
    episode->unpublished_ns = 0;
}

static void
end_episode (PerfcStallKind kind)
{
    if (episodes[kind].is_stall) {
        g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
        PerfcStall stall = load_stall (kind);
        stall.is_ongoing = false;
        store_stall (kind, &stall);
    }
    episodes[kind] = (Episode){};
}

static void
update_episode (PerfcStallKind kind, const Observation *observation, int64_t now_ns)
{
    Episode *episode = &episodes[kind];
    if (episode->check_count > 0 &&
        (observation->thread_count == 0 || observation->identity != episode->identity)) {
        if (episode->is_stall && ++episode->miss_count < MAX_MISS_COUNT && perfc_is_counting ())
            return;
        end_episode (kind);
    }
    if (observation->thread_count == 0)
        return;
    if (episode->check_count++ == 0)
        *episode = (Episode){ observation->identity, now_ns, now_ns, .check_count = 1 };
    bool is_monitor_wait = kind == PERFC_STALL_DEADLOCK || kind == PERFC_STALL_CONVOY;
    episode->unpublished_ns +=
        (now_ns - episode->last_check_ns) * (is_monitor_wait ? observation->thread_count : 1);
    episode->last_check_ns = now_ns;
    episode->miss_count = 0;
    if (kind == PERFC_STALL_DEADLOCK ||
        (now_ns - episode->start_ns >= MIN_DURATION_NS && episode->check_count >= MIN_CHECK_COUNT)) {
        publish_episode (kind, observation, now_ns);
        request_capture (kind, now_ns);
    }
}

/* Whether more items are queued than were dequeued since the last check, so that each waits longer than that.
 */
static bool
check_queue_backlog (void)
{
    static int64_t previous_dequeued_count;
    int64_t length = perfc_metric_get (PERFC_METRIC_THREADPOOL_QUEUE_LENGTH);
    int64_t dequeued_count = perfc_excess (perfc_metric_get (PERFC_METRIC_THREADPOOL_WORK_ITEMS), length);
    int64_t recent_count = perfc_excess (dequeued_count, previous_dequeued_count);
    previous_dequeued_count = dequeued_count;
    return perfc_is_known (recent_count) && length > recent_count;
}

static void
observe_conditions (Observation observations[static PERFC_N_STALL_KINDS])
{
    /* After a late load, the metric lacks the waits that are older than the module. */
    bool has_waiters = perfc_metric_get (PERFC_METRIC_LOCKS_WAITING_THREADS) >= 2 || perfc_record.partial;
    PerfcFinalizerCall call = perfc_finalizers_get_current_call ();
    const bool is_possible[PERFC_N_STALL_KINDS] = {
        [PERFC_STALL_DEADLOCK] = has_waiters,
        [PERFC_STALL_CONVOY] = has_waiters,
        [PERFC_STALL_STARVATION] = check_queue_backlog (),
        [PERFC_STALL_FINALIZER] = call.vtable != nullptr,
    };
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    g_autoptr (PerfcWaitGraph) graph = has_waiters ? perfc_wait_graph_new (threads) : nullptr;
    for (PerfcStallKind kind = 0; kind < PERFC_N_STALL_KINDS; kind++) {
        g_autoptr (GArray) indexes =
            is_possible[kind] ? perfc_stall_find_threads (kind, threads, graph) : nullptr;
        observations[kind] = (Observation){ indexes ? indexes->len : 0, PERFC_UNKNOWN };
        if (kind == PERFC_STALL_CONVOY && graph && observations[kind].thread_count > 0)
            observations[kind].identity = (uintptr_t) graph->monitors[g_array_index (indexes, int, 0)];
    }
    observations[PERFC_STALL_STARVATION].backlog = perfc_metric_get (PERFC_METRIC_THREADPOOL_QUEUE_LENGTH);
    observations[PERFC_STALL_FINALIZER].backlog = perfc_metric_get (PERFC_METRIC_GC_PENDING_FINALIZERS);
    observations[PERFC_STALL_FINALIZER].identity = (uintptr_t) call.number;
}

static void
refresh (void)
{
    static int64_t last_check_ns;
    int64_t now_ns = perfc_now_ns ();
    PerfcPauseClock clock;
    if ((now_ns - last_check_ns < MIN_CHECK_INTERVAL_NS && perfc_is_counting ()) ||
        !perfc_latch_read (&perfc_record.segment->pause_clock, &clock) || clock.since_ns > 0)
        return;
    last_check_ns = now_ns;
    Observation observations[PERFC_N_STALL_KINDS];
    observe_conditions (observations);
    for (PerfcStallKind kind = 0; kind < PERFC_N_STALL_KINDS; kind++)
        update_episode (kind, &observations[kind], now_ns);
}

const PerfcFamily perfc_stalls_family = { .refresh = refresh };
