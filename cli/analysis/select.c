#include "cli/analysis/select.h"

#include "cli/analysis/moments.h"
#include "cli/analysis/select-metrics.h"
#include "cli/analysis/select-profiles.h"
#include "counters/base/file.h"
#include "counters/base/text.h"

constexpr guint MAX_LISTED_NAMES = 20;

/* Events may be later than the last refresh. */
static int64_t
find_end (const PerfcSnapshot *snapshot)
{
    if (snapshot->selection.is_active)
        return snapshot->selection.to_ns;
    int64_t end_ns = perfc_sum (snapshot->process.start_ns, perfc_run_until_last_seen (snapshot));
    for (const PerfcProfile *profile = snapshot->profiles.kinds;
         profile < snapshot->profiles.kinds + PERFC_N_PROFILE_KINDS; profile++)
        if (profile->events->len > 0)
            end_ns = MAX (end_ns, perfc_profile_get_event (profile, profile->events->len - 1)->time_ns);
    for (const PerfcIntervals *intervals = snapshot->timeline.intervals;
         intervals < snapshot->timeline.intervals + PERFC_N_INTERVAL_KINDS; intervals++)
        for (guint i = 0; i < intervals->list->len; i++)
            end_ns = MAX (end_ns, perfc_interval_get_end (perfc_intervals_get (intervals, i)));
    for (guint i = 0; i < snapshot->phases.passes->len; i++) {
        const PerfcPass *pass = &g_array_index (snapshot->phases.passes, PerfcPass, i);
        end_ns = MAX (end_ns, perfc_sum (pass->start_ns, pass->duration_ns));
    }
    return end_ns;
}

static int64_t
find_start (const PerfcSnapshot *snapshot)
{
    return snapshot->selection.is_active ? snapshot->selection.from_ns : snapshot->process.start_ns;
}

static char *
describe_range (const PerfcSnapshot *snapshot, int64_t from_ns, int64_t to_ns)
{
    return g_strdup_printf ("from %s (%s) to %s (%s)", perfc_duration (perfc_into_run (snapshot, from_ns)).text,
                            perfc_format_clock_time (snapshot, from_ns).text,
                            perfc_duration (perfc_into_run (snapshot, to_ns)).text,
                            perfc_format_clock_time (snapshot, to_ns).text);
}

static bool
resolve_range (const GPtrArray *processes, const PerfcSelectionRequest *request, int64_t *from_ns,
               int64_t *to_ns, GError **error)
{
    const PerfcSnapshot *first = processes->pdata[0];
    int64_t start_ns = find_start (first), end_ns = PERFC_UNKNOWN;
    for (guint i = 0; i < processes->len; i++)
        end_ns = MAX (end_ns, find_end (processes->pdata[i]));
    if (start_ns < 0 || end_ns < start_ns)
        return perfc_fail (error, PERFC_ERROR_FAILED,
                           "cannot select: the report lacks process.start_ns or process.wall_ns");
    *from_ns =
        request->from.base ? perfc_time_spec_resolve (request->from, &first->process, start_ns, end_ns) : 0;
    *to_ns = request->to.base
                 ? perfc_time_spec_resolve (request->to, &first->process, MAX (start_ns, *from_ns), end_ns)
                 : INT64_MAX;
    if (*from_ns < 0 || *to_ns < 0)
        return perfc_fail (error, PERFC_ERROR_FAILED,
                           "cannot select a time of day: the report lacks process.start_unix_ns");
    if (*from_ns < *to_ns && *from_ns <= end_ns && *to_ns > start_ns)
        return true;
    g_autofree char *range = describe_range (first, start_ns, end_ns);
    return perfc_fail (error, PERFC_ERROR_USAGE, "%s; the run is recorded %s",
                       *from_ns >= *to_ns && request->from.base ? "--from is not before --to"
                       : *from_ns > end_ns                      ? "--from is after the end"
                                                                : "--to is before the start",
                       range);
}

static bool
has_events_of_thread (const PerfcSnapshot *snapshot, int64_t thread_id)
{
    for (const PerfcProfile *profile = snapshot->profiles.kinds;
         profile < snapshot->profiles.kinds + PERFC_N_PROFILE_KINDS; profile++)
        for (guint i = 0; i < profile->events->len; i++)
            if (perfc_profile_get_event (profile, i)->thread_id == thread_id)
                return true;
    for (PerfcIntervalKind kind = PERFC_INTERVAL_WAIT; kind < PERFC_N_INTERVAL_KINDS; kind++)
        for (guint i = 0; i < snapshot->timeline.intervals[kind].list->len; i++)
            if (perfc_intervals_get (&snapshot->timeline.intervals[kind], i)->id == thread_id)
                return true;
    return false;
}

static GArray *
find_thread_ids (const PerfcSnapshot *snapshot, const char *name)
{
    GArray *ids = g_array_new (FALSE, FALSE, sizeof (int64_t));
    const GArray *rows = snapshot->tables[PERFC_TABLE_THREADS];
    for (guint i = 0; i < rows->len; i++)
        if (perfc_rows_at (rows, i)->values[PERFC_THREAD_ID] > 0 &&
            g_str_equal (perfc_rows_at (rows, i)->name, name))
            g_array_append_val (ids, perfc_rows_at (rows, i)->values[PERFC_THREAD_ID]);
    gint64 id;
    if (ids->len == 0 && g_ascii_string_to_signed (name, 10, 1, INT64_MAX, &id, nullptr) &&
        (perfc_find_thread_name (snapshot, id) || has_events_of_thread (snapshot, id)))
        g_array_append_val (ids, id);
    return ids;
}

static void
add_name (GPtrArray *names, const char *name)
{
    if (names->len <= MAX_LISTED_NAMES && !g_ptr_array_find_with_equal_func (names, name, g_str_equal, nullptr))
        g_ptr_array_add (names, (void *) (names->len == MAX_LISTED_NAMES ? "..." : name));
}

static bool
refuse_name (const char *subject, const char *name, GPtrArray *names, GError **error)
{
    g_ptr_array_add (names, nullptr);
    g_autofree char *list = g_strjoinv (", ", (char **) names->pdata);
    return perfc_fail (error, PERFC_ERROR_NOT_FOUND, "there is no %s \"%s\"; the %ss are: %s", subject, name,
                       subject, *list ? list : "none");
}

static bool
check_names (const GPtrArray *processes, const PerfcSelectionRequest *request, GError **error)
{
    g_autoptr (GPtrArray) thread_names = g_ptr_array_new (), phase_names = g_ptr_array_new ();
    bool has_thread = !request->thread, has_phase = !request->phase;
    for (guint i = 0; i < processes->len; i++) {
        const PerfcSnapshot *snapshot = processes->pdata[i];
        g_autoptr (GArray) ids = find_thread_ids (snapshot, has_thread ? "" : request->thread);
        has_thread = has_thread || (ids->len > 0 && *request->thread);
        has_phase = has_phase || perfc_phases_find (&snapshot->phases, request->phase);
        const GArray *rows = snapshot->tables[PERFC_TABLE_THREADS];
        for (guint row = 0; row < rows->len; row++)
            if (perfc_rows_at (rows, row)->values[PERFC_THREAD_ID] > 0)
                add_name (thread_names, perfc_rows_at (rows, row)->name);
        for (guint phase = 0; phase < snapshot->phases.totals->len; phase++)
            add_name (phase_names, g_array_index (snapshot->phases.totals, PerfcPhase, phase).name);
    }
    return (has_thread || refuse_name ("thread", request->thread, thread_names, error)) &&
           (has_phase || refuse_name ("phase", request->phase, phase_names, error));
}

/* Keeps the elements of @array, named by the pointer @element, for which @condition holds. */
#define KEEP_IF(array, Type, element, condition)                                                               \
    for (guint index = (array)->len; index-- > 0;) {                                                           \
        const Type *element = &g_array_index (array, Type, index);                                             \
        if (!(condition))                                                                                      \
            g_array_remove_index (array, index);                                                               \
    }

static bool
matches_pass (const PerfcTimeFilter *filter, int64_t thread_id, int64_t start_ns, int64_t duration_ns)
{
    return perfc_time_filter_matches (filter, thread_id, start_ns, perfc_sum (start_ns, duration_ns));
}

static PerfcTimeFilter
create_filter (const PerfcSnapshot *snapshot)
{
    const PerfcSelection *selection = &snapshot->selection;
    PerfcTimeFilter filter = { selection->from_ns, selection->to_ns,
                               *selection->thread ? find_thread_ids (snapshot, selection->thread) : nullptr };
    if (!*selection->phase)
        return filter;
    const PerfcPhase *phase = perfc_phases_find (&snapshot->phases, selection->phase);
    GArray *passes = perfc_list_known_passes (
        &snapshot->phases, phase ? phase - &g_array_index (snapshot->phases.totals, PerfcPhase, 0) : -1);
    KEEP_IF (passes, PerfcPass, pass, matches_pass (&filter, pass->thread, pass->start_ns, pass->duration_ns));
    filter.passes = passes;
    return filter;
}

/* Threads keep their rows, for their names. */
static void
select_tables (PerfcSnapshot *snapshot, const PerfcTimeFilter *filter)
{
    GArray *threads = snapshot->tables[PERFC_TABLE_THREADS],
           *compiles = snapshot->tables[PERFC_TABLE_JIT_SLOWEST];
    for (PerfcTableId table = 0; table < PERFC_N_TABLES; table++)
        if (snapshot->tables[table] != threads && snapshot->tables[table] != compiles)
            g_array_set_size (snapshot->tables[table], 0);
    KEEP_IF (compiles, PerfcRow, row,
             matches_pass (filter, row->values[PERFC_SLOWEST_THREAD], row->values[PERFC_SLOWEST_START_NS],
                           row->values[PERFC_SLOWEST_TIME_NS]));
    PerfcTimeFilter thread_filter = { 0, INT64_MAX, filter->thread_ids };
    KEEP_IF (threads, PerfcRow, row,
             row->values[PERFC_THREAD_ID] > 0 &&
                 matches_pass (&thread_filter, row->values[PERFC_THREAD_ID], 0, 0));
    for (guint i = 0; (snapshot->selection.is_range || filter->passes) && i < threads->len; i++)
        for (int column = 0; column < PERFC_N_COLUMNS; column++)
            if (column != PERFC_THREAD_ID && column != PERFC_THREAD_LIVE)
                perfc_rows_at (threads, i)->values[column] = PERFC_UNKNOWN;
}

static void
select_timed_lists (PerfcSnapshot *snapshot, const PerfcTimeFilter *filter)
{
    for (PerfcIntervalKind kind = 0; kind < PERFC_N_INTERVAL_KINDS; kind++)
        KEEP_IF (snapshot->timeline.intervals[kind].list, PerfcTimedInterval, interval,
                 perfc_time_filter_matches_interval (filter, kind, interval));
    KEEP_IF (snapshot->phases.passes, PerfcPass, pass,
             matches_pass (filter, pass->thread, pass->start_ns, pass->duration_ns));
    KEEP_IF (snapshot->phases.worst_passes, PerfcWorstPass, pass,
             matches_pass (filter, pass->thread_id, pass->start_ns, pass->gains[0]));
    perfc_census_clear (&snapshot->census);
    perfc_census_init (&snapshot->census);
}

static void
copy_name (char *buffer, size_t size, const char *name)
{
    if (name)
        g_strlcpy (buffer, name, size);
    perfc_text_repair_utf8 (buffer, size);
}

static void
select_process (PerfcSnapshot *snapshot, const PerfcSelectionRequest *request, int64_t from_ns, int64_t to_ns)
{
    PerfcSelection *selection = &snapshot->selection;
    int64_t start_ns = MAX (find_start (snapshot), 0), end_ns = MAX (find_end (snapshot), start_ns);
    selection->is_active = true;
    selection->is_range |= request->from.base || request->to.base;
    selection->from_ns = CLAMP (from_ns, start_ns, end_ns);
    selection->to_ns = CLAMP (to_ns, start_ns, end_ns);
    selection->metrics_from_ns = selection->metrics_to_ns = PERFC_UNKNOWN;
    copy_name (selection->thread, sizeof selection->thread, request->thread);
    copy_name (selection->phase, sizeof selection->phase, request->phase);

    g_auto (PerfcTimeFilter) filter = create_filter (snapshot);
    selection->pass_count = filter.passes ? (int64_t) filter.passes->len : PERFC_UNKNOWN;
    perfc_select_metrics (snapshot, &filter);
    select_tables (snapshot, &filter);
    select_timed_lists (snapshot, &filter);
    perfc_select_profiles (snapshot, &filter);
}

bool
perfc_snapshot_select (PerfcSnapshot *snapshot, const PerfcSelectionRequest *request, GError **error)
{
    if (!request->from.base && !request->to.base && !request->thread && !request->phase)
        return true;
    const PerfcSelection *earlier = &snapshot->selection;
    if ((request->thread && *earlier->thread && !g_str_equal (request->thread, earlier->thread)) ||
        (request->phase && *earlier->phase && !g_str_equal (request->phase, earlier->phase)))
        return perfc_fail (
            error, PERFC_ERROR_USAGE,
            "the report was saved with a different --thread or --phase; select from the original");
    g_autoptr (GPtrArray) processes = g_ptr_array_new ();
    g_ptr_array_add (processes, snapshot);
    g_ptr_array_extend (processes, snapshot->others, nullptr, nullptr);
    int64_t from_ns = 0, to_ns = 0;
    if (!check_names (processes, request, error) ||
        !resolve_range (processes, request, &from_ns, &to_ns, error))
        return false;
    for (guint i = 0; i < processes->len; i++)
        select_process (processes->pdata[i], request, from_ns, to_ns);
    return true;
}

char *
perfc_selection_describe (const PerfcSnapshot *snapshot)
{
    const PerfcSelection *selection = &snapshot->selection;
    g_autofree char *range = describe_range (snapshot, selection->from_ns, selection->to_ns);
    return g_strconcat (selection->is_range ? range : "the whole run", *selection->thread ? ", thread " : "",
                        selection->thread, *selection->phase ? ", phase " : "", selection->phase, nullptr);
}

GStrv
perfc_selection_list_gaps (const PerfcSnapshot *snapshot)
{
    const PerfcSelection *selection = &snapshot->selection;
    const PerfcPhase *phase = perfc_phases_find (&snapshot->phases, selection->phase);
    g_autoptr (GStrvBuilder) gaps = g_strv_builder_new ();
    for (PerfcProfileKind kind = 0; selection->is_active && kind < PERFC_N_PROFILE_KINDS; kind++) {
        const PerfcProfile *profile = &snapshot->profiles.kinds[kind];
        if (!profile->is_recorded ||
            profile->events_since_ns <= MAX (profile->settings.start_ns, selection->from_ns))
            continue;
        g_autofree char *gap =
            g_strdup_printf ("the %s profile has all its events only from %s into the run; before that, only "
                             "notable ones were kept",
                             perfc_profile_kinds[kind].name,
                             perfc_duration (perfc_into_run (snapshot, profile->events_since_ns)).text);
        g_strv_builder_add (gaps, gap);
    }
    if (*selection->phase && phase && selection->pass_count < phase->count) {
        g_autofree char *gap =
            g_strdup_printf ("profiles and events come from %s of the phase's %s passes; only the latest and "
                             "the worst have known times",
                             perfc_count (selection->pass_count).text, perfc_count (phase->count).text);
        g_strv_builder_add (gaps, gap);
    }
    return g_strv_builder_end (gaps);
}
