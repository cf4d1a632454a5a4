/* Collections. Mono holds the GC lock in each callback here, which guards all of this state. */
#include "mono-profiler/metrics/gc.h"

#include "counters/model/classifier.h"
#include "mono-profiler/core/family.h"
#include "mono-profiler/core/timeline.h"
#include "mono-profiler/engines/heap-snapshot.h"
#include "mono-profiler/metrics/finalizers.h"
#include "mono-profiler/metrics/gc-details.h"
#include "mono-profiler/metrics/heap.h"
#include "mono-profiler/metrics/induced.h"
#include "mono-profiler/metrics/live-heap.h"
#include "mono-profiler/metrics/log-tap.h"

static PerfcClassifier classifier;
static bool boehm;
static int64_t previous_stop_end_ns;

static PerfcPauseClock pause_clock;

static bool log_promised;  /* set from any thread */
static bool expecting_log; /* for this stop */
static PerfcStop *unpublished;

static void
apply_stop (void *ledger, const void *stop)
{
    perfc_ledger_add_stop (ledger, stop);
}

static void
copy_pause_clock (void *copy, const void *source)
{
    *(PerfcPauseClock *) copy = *(const PerfcPauseClock *) source;
}

static void
start_pause_clock (int64_t now_ns)
{
    pause_clock.since_ns = now_ns;
    pause_clock.is_counted = !perfc_census_is_caller ();
    perfc_latch_update (&perfc_record.segment->pause_clock, copy_pause_clock, &pause_clock);
}

static void
stop_pause_clock (int64_t now_ns)
{
    int64_t total_ns = perfc_pause_clock_get_total_ns (&pause_clock, now_ns);
    pause_clock =
        (PerfcPauseClock){ .total_ns = MAX (total_ns, classifier.total_pause_ns), .last_end_ns = now_ns };
    perfc_latch_update (&perfc_record.segment->pause_clock, copy_pause_clock, &pause_clock);
}

static void
set_metric (PerfcMetric metric, int64_t value, [[maybe_unused]] void *data)
{
    if (metric == PERFC_METRIC_GC_PAUSE_TOTAL_NS) /* Ticks raise it too, during a pause. */
        perfc_raise (&perfc_record.segment->metrics.values[metric], value);
    else
        perfc_metric_set (metric, value);
}

static void
export_metrics (void)
{
    perfc_ledger_export (perfc_latch_peek (&perfc_record.segment->ledger), set_metric, nullptr);
    perfc_live_heap_update_metric ();
}

static void
note_last_collection (PerfcStop *stop)
{
    int64_t end_ns = stop->start_ns + stop->duration_ns;
    perfc_heap_note_stop (stop, expecting_log);
    perfc_finalizers_end_collection ();
    perfc_metric_set (PERFC_METRIC_GC_LAST_PERCENT,
                      100 * stop->duration_ns / MAX (end_ns - previous_stop_end_ns, 1));
    previous_stop_end_ns = end_ns;
}

static void
record_interval (const PerfcStop *stop)
{
    PerfcPause pause = perfc_stop_describe (stop);
    PerfcTimedInterval interval = { pause.start_ns, pause.duration_ns, pause.index };
    g_strlcpy (interval.name, perfc_kind_name ((PerfcKind) pause.kind), sizeof interval.name);
    perfc_timeline_record_interval (PERFC_INTERVAL_PAUSE, &interval);
}

/* A stop does not wait for its log lines, which never come if the program has replaced the log handler. */
static void
publish_stop (void)
{
    PerfcStop *stop = g_steal_pointer (&unpublished);
    if (stop->n_shares > 0)
        note_last_collection (stop);
    perfc_latch_update (&perfc_record.segment->ledger, apply_stop, stop);
    record_interval (stop);
    export_metrics ();
    perfc_gc_details_note_stop (stop, expecting_log);
}

/* For a collection's line, on the collecting thread after the world has restarted. */
bool
perfc_gc_read_log (const char *text)
{
    PerfcLogLine line;
    if (!perfc_gc_log_parse (text, &line))
        return false;
    if (perfc_is_counting () && expecting_log)
        perfc_gc_details_read_line (&line);
    return true;
}

void
perfc_gc_expect_log (void)
{
    if (!boehm && !perfc_exchange (&log_promised, true))
        perfc_heap_expect_log (perfc_metric_get (PERFC_METRIC_GC_PAUSE_COUNT) == 0 && !perfc_record.partial);
}

bool
perfc_gc_take_log (void)
{
    bool taken = !boehm && perfc_log_tap_install (perfc_gc_read_log);
    if (taken)
        perfc_gc_expect_log ();
    return taken;
}

static void
begin_stop (void)
{
    if (unpublished) /* Boehm raises no END for a stop that it abandons. */
        publish_stop ();
    if (perfc_gc_details_flush ()) { /* The log handler has been replaced. */
        perfc_store (&log_promised, false);
        perfc_heap_lose_log ();
    }
    expecting_log = perfc_observe (&log_promised);
    int64_t unix_ns = perfc_clock_ns (CLOCK_REALTIME), now_ns = perfc_now_ns ();
    perfc_classifier_stop_begins (&classifier, now_ns, unix_ns);
    start_pause_clock (now_ns);
}

static void
end_stop (void)
{
    int64_t now_ns = perfc_now_ns ();
    unpublished = perfc_classifier_stop_ends (&classifier, now_ns);
    stop_pause_clock (now_ns);
}

static void
after_stop (bool serial)
{
    if (!unpublished)
        return;
    perfc_induced_note_stop (unpublished, serial);
    publish_stop ();
}

/* On START and END, the flag that Mono calls is_serial means the opposite: a concurrent collection. */
static PerfcKind
kind_of (uint32_t generation, bool concurrent)
{
    return generation == 0 ? PERFC_KIND_EPHEMERAL
           : concurrent    ? PERFC_KIND_BACKGROUND
                           : PERFC_KIND_FULL_BLOCKING;
}

/* Boehm calls every collection generation 0, and raises START and END outside the stop. */
static void
on_boehm_event (MonoProfilerGCEvent event)
{
    if (event == MONO_GC_EVENT_POST_STOP_WORLD)
        perfc_classifier_collection_starts (&classifier, PERFC_KIND_FULL_BLOCKING);
    else if (event == MONO_GC_EVENT_PRE_START_WORLD)
        perfc_classifier_collection_ends (&classifier, PERFC_KIND_FULL_BLOCKING, perfc_now_ns ());
    else if (event == MONO_GC_EVENT_END)
        after_stop (true);
}

static void
on_sgen_event (MonoProfilerGCEvent event, uint32_t generation, bool flag)
{
    if (event == MONO_GC_EVENT_START)
        perfc_classifier_collection_starts (&classifier, kind_of (generation, flag));
    else if (event == MONO_GC_EVENT_END)
        perfc_classifier_collection_ends (&classifier, kind_of (generation, flag), perfc_now_ns ());
    else if (event == MONO_GC_EVENT_POST_START_WORLD_UNLOCKED)
        after_stop (flag);
}

/* A census is not the program's doing. All that counts of its stop is the finish of a background collection
 * that was open, which comes first. */
static void
on_census_event (MonoProfilerGCEvent event, PerfcKind kind)
{
    if (event == MONO_GC_EVENT_END && kind == PERFC_KIND_BACKGROUND) {
        perfc_classifier_collection_ends (&classifier, kind, perfc_now_ns ());
        unpublished = perfc_classifier_stop_ends (&classifier, perfc_now_ns ());
    } else if (event == MONO_GC_EVENT_POST_START_WORLD_UNLOCKED) {
        stop_pause_clock (perfc_now_ns ());
        if (unpublished)
            publish_stop ();
        else
            perfc_heap_note_stop (&(PerfcStop){}, expecting_log);
    }
}

/* On the collecting thread. Between begin_stop and after_stop the world may be stopped: no lock, allocation,
 * thread-local variable or call to Mono. */
static void
on_gc_event (MonoProfiler *, MonoProfilerGCEvent event, uint32_t generation, mono_bool flag)
{
    if (!perfc_is_counting ()) {
        if (event == MONO_GC_EVENT_POST_START_WORLD && pause_clock.since_ns != 0 && perfc_record_is_open ())
            stop_pause_clock (perfc_now_ns ());
        return;
    }
    if (event == MONO_GC_EVENT_PRE_STOP_WORLD) {
        begin_stop ();
    } else if (event == MONO_GC_EVENT_POST_STOP_WORLD) {
        perfc_classifier_threads_stopped (&classifier, perfc_now_ns ());
        perfc_finalizers_begin_pause ();
    } else if (perfc_census_is_caller ()) {
        on_census_event (event, kind_of (generation, flag));
        return;
    } else if (event == MONO_GC_EVENT_POST_START_WORLD) {
        end_stop ();
    }

    if (boehm)
        on_boehm_event (event);
    else
        on_sgen_event (event, generation, flag);
}

static void
install (void)
{
    boehm = perfc_mono_is_boehm ();
    previous_stop_end_ns = perfc_now_ns ();
    export_metrics ();
    perfc_metrics_begin (PERFC_METRIC_GC_LAST_PERCENT);
    if (perfc_mono_is_launcher ())
        perfc_gc_take_log ();
    perfc_hook (gc_event, on_gc_event);
}

const PerfcFamily perfc_gc_family = { .install = install };
