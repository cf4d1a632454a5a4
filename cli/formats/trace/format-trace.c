/* A snapshot as a timeline, in Chrome's trace format. */
#include "cli/analysis/moments.h"
#include "cli/analysis/select.h"
#include "cli/analysis/time-filter.h"
#include "cli/analysis/timeline.h"
#include "cli/formats/format.h"
#include "cli/formats/trace/bulk-events.h"
#include "cli/formats/trace/track.h"
#include "counters/model/members.h"

enum {
    RANK_RUN,
    RANK_PAUSES,
    RANK_BACKGROUND,
    RANK_THREADS,
};

static void
write_run (PerfcTrace *trace, const PerfcSnapshot *snapshot)
{
    const PerfcProcess *process = &snapshot->process;
    g_autoptr (PerfcTrack) track = perfc_track_new ("Run", PERFC_UNKNOWN);
    const PerfcSelection *selection = &snapshot->selection;
    int64_t start_ns = selection->is_active ? selection->from_ns : process->start_ns;
    int64_t end_ns =
        selection->is_active ? selection->to_ns : perfc_sum (start_ns, perfc_run_until_last_seen (snapshot));
    g_autofree char *extent = selection->is_active ? perfc_selection_describe (snapshot)
                                                   : g_strdup (perfc_state_name ((PerfcState) process->state));
    g_autofree char *name = g_strdup_printf ("%s (%s)", process->name, extent);
    perfc_track_add (track, "process", name, start_ns, end_ns,
                     perfc_members_to_json (perfc_process_members, process));
    perfc_track_add (track, "process", "only the worst pauses are kept", start_ns,
                     MIN (perfc_timeline_complete_since (snapshot), end_ns), nullptr);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        const PerfcProfile *profile = &snapshot->profiles.kinds[kind];
        g_autofree char *gap =
            g_strdup_printf ("only notable %s samples are kept", perfc_profile_kinds[kind].name);
        if (profile->is_recorded && profile->events_since_ns > profile->settings.start_ns)
            perfc_track_add (track, "process", gap, start_ns, MIN (profile->events_since_ns, end_ns), nullptr);
    }
    perfc_track_write (track, trace, RANK_RUN);
}

static json_t *
collection_args (const PerfcCollection *collection)
{
    return perfc_members_to_json (perfc_collection_members, collection);
}

/* A stop that served several collections has a slice for each inside its own. */
static void
add_stop (PerfcTrack *track, const PerfcTimelineStop *stop)
{
    const PerfcPause *pause = &stop->pause;
    bool whole = stop->n_shares == 1 && stop->shares[0].duration_ns == pause->duration_ns;
    json_t *args = whole ? collection_args (stop->shares[0].collection)
                         : perfc_members_to_json (perfc_pause_members, pause);
    json_object_set_new (args, "duration_ns", json_integer (pause->duration_ns));
    perfc_track_add (track, "gc.pause", perfc_kind_label ((PerfcKind) pause->kind), pause->start_ns,
                     pause->start_ns + pause->duration_ns, args);
    for (int i = 0; !whole && i < stop->n_shares; i++) {
        const PerfcTimelineShare *share = &stop->shares[i];
        perfc_track_add (track, "gc.share", perfc_kind_label ((PerfcKind) share->collection->kind),
                         share->start_ns, share->start_ns + share->duration_ns,
                         collection_args (share->collection));
    }
}

static void
write_pauses (PerfcTrace *trace, const PerfcSnapshot *snapshot)
{
    g_autoptr (PerfcTrack) track = perfc_track_new ("Pauses", PERFC_UNKNOWN);
    g_autoptr (GArray) stops = perfc_timeline_stops (snapshot);
    for (guint i = 0; i < stops->len; i++)
        add_stop (track, &g_array_index (stops, PerfcTimelineStop, i));
    perfc_track_add (track, "gc.pause", "pause in progress", snapshot->paused_since_ns, PERFC_NOT_ENDED,
                     nullptr);
    perfc_track_write (track, trace, RANK_PAUSES);
}

static void
add_background (PerfcTrack *track, const PerfcCollection *collection, int64_t end_ns)
{
    if (collection->index > 0 && collection->kind == PERFC_KIND_BACKGROUND)
        perfc_track_add (track, "gc.background", "background collection", collection->start_ns, end_ns,
                         collection_args (collection));
}

static void
write_background (PerfcTrace *trace, const PerfcLedger *ledger)
{
    g_autoptr (PerfcTrack) track = perfc_track_new ("Background collections", PERFC_UNKNOWN);
    for (int i = 0; i < perfc_ledger_n_recent (ledger); i++)
        add_background (track, perfc_ledger_recent (ledger, i), perfc_ledger_recent (ledger, i)->end_ns);
    add_background (track, &ledger->open_background, PERFC_NOT_ENDED);
    perfc_track_write (track, trace, RANK_BACKGROUND);
}

typedef struct {
    GHashTable *by_id;
    GPtrArray *tracks;
    const PerfcSnapshot *snapshot;
} Threads;

static PerfcTrack *
thread_track (Threads *threads, const int64_t *tid)
{
    PerfcTrack *track = g_hash_table_lookup (threads->by_id, tid);
    if (!track) {
        const char *name = perfc_find_thread_name (threads->snapshot, *tid);
        track = perfc_track_new (name ? name : "Thread", *tid);
        g_hash_table_insert (threads->by_id, g_memdup2 (tid, sizeof *tid), track);
        g_ptr_array_add (threads->tracks, track);
    }
    return track;
}

static void
add_compiles (Threads *threads, const GArray *rows)
{
    for (guint i = 0; i < MIN (rows->len, (guint) perfc_table_capacity (PERFC_TABLE_JIT_SLOWEST)); i++) {
        const PerfcRow *row = perfc_rows_at (rows, i);
        int64_t start_ns = row->values[PERFC_SLOWEST_START_NS], time_ns = row->values[PERFC_SLOWEST_TIME_NS];
        g_autofree char *name = g_strconcat ("JIT ", row->name, nullptr);
        perfc_track_add (thread_track (threads, &row->values[PERFC_SLOWEST_THREAD]), "jit", name, start_ns,
                         perfc_sum (start_ns, time_ns),
                         json_pack ("{ss so so}", "assembly", row->detail, "duration_ns",
                                    perfc_figure_to_json (time_ns), "native_bytes",
                                    perfc_figure_to_json (row->values[PERFC_SLOWEST_NATIVE_BYTES])));
    }
}

static bool
is_among_slowest (const GArray *rows, const PerfcTimedInterval *compile)
{
    for (guint i = 0; i < MIN (rows->len, (guint) perfc_table_capacity (PERFC_TABLE_JIT_SLOWEST)); i++)
        if (perfc_rows_at (rows, i)->values[PERFC_SLOWEST_START_NS] == compile->start_ns)
            return true;
    return false;
}

static void
add_intervals (Threads *threads, PerfcIntervalKind kind)
{
    const PerfcIntervals *intervals = &threads->snapshot->timeline.intervals[kind];
    bool is_wait = kind == PERFC_INTERVAL_WAIT;
    for (guint i = 0; i < intervals->list->len; i++) {
        const PerfcTimedInterval *interval = perfc_intervals_get (intervals, i);
        g_autofree char *name = g_strconcat (is_wait ? "lock wait" : "JIT ", interval->name, nullptr);
        if (is_wait || !is_among_slowest (threads->snapshot->tables[PERFC_TABLE_JIT_SLOWEST], interval))
            perfc_track_add (thread_track (threads, &interval->id), is_wait ? "wait" : "jit", name,
                             interval->start_ns, perfc_interval_get_end (interval),
                             json_pack ("{sI}", "duration_ns", (json_int_t) interval->duration_ns));
    }
}

static void
add_passes (Threads *threads, const PerfcPhases *phases, const GArray *passes)
{
    for (guint i = 0; i < passes->len; i++) {
        const PerfcPass *pass = &g_array_index (passes, PerfcPass, i);
        perfc_track_add (thread_track (threads, &pass->thread), "phase",
                         g_array_index (phases->totals, PerfcPhase, pass->phase).name, pass->start_ns,
                         perfc_sum (pass->start_ns, pass->duration_ns),
                         json_pack ("{sI}", "duration_ns", (json_int_t) pass->duration_ns));
    }
}

static void
add_sampled_threads (Threads *threads, const PerfcProfile *profile)
{
    for (guint i = 0; i < profile->events->len; i++)
        if (perfc_profile_get_event (profile, i)->thread_id > 0)
            thread_track (threads, &perfc_profile_get_event (profile, i)->thread_id);
}

static void
write_threads (PerfcTrace *trace, const PerfcSnapshot *snapshot)
{
    g_autoptr (GHashTable) by_id = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, nullptr);
    g_autoptr (GPtrArray) tracks = g_ptr_array_new_with_free_func ((GDestroyNotify) perfc_track_free);
    Threads threads = { by_id, tracks, snapshot };
    for (guint phase = 0; phase < snapshot->phases.totals->len; phase++) {
        g_autoptr (GArray) passes = perfc_list_known_passes (&snapshot->phases, phase);
        add_passes (&threads, &snapshot->phases, passes);
    }
    add_compiles (&threads, snapshot->tables[PERFC_TABLE_JIT_SLOWEST]);
    add_intervals (&threads, PERFC_INTERVAL_COMPILE);
    add_intervals (&threads, PERFC_INTERVAL_WAIT);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        add_sampled_threads (&threads, &snapshot->profiles.kinds[kind]);
    for (guint i = 0; i < tracks->len; i++)
        perfc_track_write (tracks->pdata[i], trace, RANK_THREADS);
    perfc_trace_write_samples (trace, &snapshot->profiles);
}

/* Processes in different containers, or far apart in a long run, can share a pid. */
static void
write_process (PerfcTrace *trace, const PerfcSnapshot *snapshot, GHashTable *pids)
{
    const int64_t *pid = &snapshot->process.pid;
    trace->pid = *pid > 0 && g_hash_table_add (pids, (void *) pid) ? *pid : perfc_trace_make_up_id (trace);
    perfc_trace_describe (trace, trace->pid, "process_name", "name", json_string (snapshot->process.name));
    write_run (trace, snapshot);
    write_pauses (trace, snapshot);
    write_background (trace, &snapshot->gc);
    write_threads (trace, snapshot);
    perfc_trace_write_counters (trace, snapshot);
}

static bool
append (GString *out, const PerfcSnapshot *snapshot, GError **)
{
    PerfcTrace trace;
    g_autoptr (GHashTable) pids = g_hash_table_new (g_int64_hash, g_int64_equal);
    perfc_trace_open (&trace, out);
    write_process (&trace, snapshot, pids);
    for (guint i = 0; i < snapshot->others->len; i++)
        write_process (&trace, snapshot->others->pdata[i], pids);
    perfc_trace_close (&trace);
    return true;
}

const PerfcFormat perfc_trace_format = { "trace", append };
