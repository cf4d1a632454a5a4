#include "cli/formats/prometheus/export.h"

#include "cli/formats/prometheus/lists.h"
#include "cli/formats/prometheus/names.h"

/* Bounds are powers of two of nanoseconds, from 131 us to 8.6 s. Each is also an edge of perfc's own buckets,
 * so the counts are exact. */
constexpr int FIRST_BOUND_BITS = 17;
constexpr int LAST_BOUND_BITS = 33;

static void
add_gauge (PerfcExposition *page, const char *name, const char *help, const char *labels, int64_t value,
           PerfcUnit unit)
{
    perfc_exposition_add (page, perfc_exposition_family (page, name, "gauge", help), "", labels, value, unit);
}

/* The start time keeps apart equal pids, from different containers or from different days. */
static bool
begin_process (PerfcExposition *page, const PerfcProcess *process)
{
    g_autoptr (GString) labels = g_string_new (nullptr);
    perfc_labels_add (labels, "name", process->name);
    perfc_labels_add_figure (labels, "pid", process->pid, PERFC_UNIT_ID);
    perfc_labels_add_figure (labels, "started", process->start_unix_ns, PERFC_UNIT_NS);
    return perfc_exposition_begin_subject (page, labels->str);
}

static void
add_status (PerfcExposition *page, const PerfcProcess *process)
{
    g_autoptr (GString) labels = g_string_new (nullptr);
    perfc_labels_add (labels, "runtime", process->runtime);
    perfc_labels_add (labels, "gc", process->gc);
    add_gauge (page, "mono_process_info", "The runtime's version and its collector", labels->str, 1,
               PERFC_UNIT_COUNT);
    for (PerfcState state = 0; state < PERFC_N_STATES; state++) {
        perfc_labels_add (g_string_truncate (labels, 0), "state", perfc_state_name (state));
        add_gauge (page, "mono_process_state", "1 for the state that the process is in, and 0 for the rest",
                   labels->str, process->state == state, PERFC_UNIT_COUNT);
    }
    add_gauge (page, "mono_process_start_time_seconds", "When the module started, as Unix time", "",
               process->start_unix_ns, PERFC_UNIT_NS);
    add_gauge (page, "mono_process_last_seen_time_seconds",
               "When the process last refreshed its figures, as Unix time", "", process->seen_unix_ns,
               PERFC_UNIT_NS);
}

static void
add_metrics (PerfcExposition *page, const PerfcSnapshot *snapshot, bool gauges)
{
    for (const PerfcSeriesName *name = perfc_series_names (); name->family; name++) {
        const PerfcMetricInfo *info = &perfc_metrics[name->metric];
        if (gauges || info->is_counter)
            perfc_exposition_add (page, perfc_exposition_family (page, name->family, name->type, name->help),
                                  "", name->labels, snapshot->metrics[name->metric], info->unit);
    }
}

static void
add_pause_in_progress (PerfcExposition *page, const PerfcSnapshot *snapshot)
{
    const PerfcProcess *process = &snapshot->process;
    int64_t since_ns =
        perfc_sum (process->start_unix_ns, perfc_excess (snapshot->paused_since_ns, process->start_ns));
    add_gauge (page, "mono_gc_pause_start_time_seconds",
               "When the pause in progress began, as Unix time; absent while the program runs", "", since_ns,
               PERFC_UNIT_NS);
}

static void
add_stalls (PerfcExposition *page, const PerfcSnapshot *snapshot, bool gauges)
{
    /* A report of a release that did not detect stalls lacks this metric too. */
    if (!perfc_is_known (snapshot->metrics[PERFC_METRIC_LOCKS_WAITING_THREADS]))
        return;
    for (PerfcStallKind kind = 0; kind < PERFC_N_STALL_KINDS; kind++) {
        g_autoptr (GString) labels = g_string_new (nullptr);
        perfc_labels_add (labels, "kind", perfc_stall_kind_get_name (kind));
        perfc_exposition_add (
            page, perfc_exposition_family (page, "mono_stalls_total", "counter", "Stalls that began, by kind"),
            "", labels->str, snapshot->stalls[kind].episode_count, PERFC_UNIT_COUNT);
        if (gauges)
            add_gauge (page, "mono_stalled", "1 while a stall of this kind lasts, and otherwise 0", labels->str,
                       snapshot->stalls[kind].is_ongoing != 0, PERFC_UNIT_COUNT);
    }
}

static void
add_pauses (PerfcExposition *page, const PerfcHistogram *pauses, PerfcKind kind)
{
    PerfcFamilyLines *family =
        perfc_exposition_family (page, "mono_gc_pause_seconds", "histogram",
                                 "Pauses, by the kind of collection that they are charged to");
    g_autoptr (GString) labels = g_string_new (nullptr);
    perfc_labels_add (labels, "kind", perfc_kind_name (kind));
    size_t kind_length = labels->len;
    int64_t below = 0;
    for (int bits = FIRST_BOUND_BITS, bucket = 0; bits <= LAST_BOUND_BITS; bits++) {
        int64_t bound_ns = INT64_C (1) << bits;
        for (int end = perfc_histogram_bucket (bound_ns); bucket < end; bucket++)
            below += MIN (pauses->buckets[bucket], pauses->count - below);
        perfc_labels_add_figure (labels, "le", bound_ns, PERFC_UNIT_NS);
        perfc_exposition_add (page, family, "_bucket", labels->str, below, PERFC_UNIT_COUNT);
        g_string_truncate (labels, kind_length);
    }
    perfc_labels_add (labels, "le", "+Inf");
    perfc_exposition_add (page, family, "_bucket", labels->str, pauses->count, PERFC_UNIT_COUNT);
    g_string_truncate (labels, kind_length);
    perfc_exposition_add (page, family, "_sum", labels->str, pauses->total_ns, PERFC_UNIT_NS);
    perfc_exposition_add (page, family, "_count", labels->str, pauses->count, PERFC_UNIT_COUNT);
}

void
perfc_export_process (PerfcExposition *page, const PerfcSnapshot *snapshot, bool gauges)
{
    if (!begin_process (page, &snapshot->process))
        return;
    add_status (page, &snapshot->process);
    add_metrics (page, snapshot, gauges);
    add_stalls (page, snapshot, gauges);
    if (gauges)
        add_pause_in_progress (page, snapshot);
    for (PerfcKind kind = PERFC_KIND_EPHEMERAL; kind < PERFC_N_PAUSE_KINDS; kind++)
        if (perfc_is_known (snapshot->metrics[PERFC_METRIC_GC_PAUSE_COUNT]) &&
            snapshot->gc.pauses[kind].count >= 0)
            add_pauses (page, &snapshot->gc.pauses[kind], kind);
    perfc_export_lists (page, snapshot, gauges);
}
