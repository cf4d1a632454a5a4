#include "counters/segment/snapshot.h"

#include <string.h>

#include "counters/base/file.h"
#include "counters/model/members.h"
#include "counters/segment/liveness.h"
#include "counters/segment/refresh-request.h"
#include "counters/segment/store-reader.h"

PerfcSnapshot *
perfc_snapshot_new (void)
{
    PerfcSnapshot *self = g_new0 (PerfcSnapshot, 1);
    self->command = g_new0 (char *, 1);
    self->exit_status = self->n_lost = PERFC_UNKNOWN;
    self->paused_since_ns = PERFC_UNKNOWN;
    perfc_phases_init (&self->phases);
    perfc_timeline_init (&self->timeline);
    perfc_profiles_init (&self->profiles);
    perfc_census_init (&self->census);
    for (PerfcMetric metric = 0; metric < PERFC_N_METRICS; metric++)
        self->metrics[metric] = PERFC_UNKNOWN;
    for (PerfcField field = 0; field < PERFC_N_FIELDS; field++)
        self->block[field] = PERFC_UNKNOWN;
    for (PerfcTableId table = 0; table < PERFC_N_TABLES; table++)
        self->tables[table] = perfc_rows_new ();
    self->others = g_ptr_array_new_with_free_func ((GDestroyNotify) perfc_snapshot_free);
    return self;
}

void
perfc_snapshot_free (PerfcSnapshot *self)
{
    if (!self)
        return;
    g_strfreev (self->command);
    json_decref (self->settings);
    for (PerfcTableId table = 0; table < PERFC_N_TABLES; table++)
        g_array_unref (self->tables[table]);
    perfc_phases_clear (&self->phases);
    perfc_timeline_clear (&self->timeline);
    perfc_profiles_clear (&self->profiles);
    perfc_census_clear (&self->census);
    g_ptr_array_unref (self->others);
    g_free (self);
}

int64_t
perfc_snapshot_collections (const PerfcSnapshot *self, PerfcKind kind)
{
    int64_t ephemeral = self->metrics[PERFC_METRIC_GC_EPHEMERAL_COUNT],
            full = self->metrics[PERFC_METRIC_GC_FULL_BLOCKING_COUNT],
            background = self->metrics[PERFC_METRIC_GC_BACKGROUND_COUNT];
    return kind == PERFC_KIND_EPHEMERAL       ? ephemeral
           : kind == PERFC_KIND_FULL_BLOCKING ? full
           : kind == PERFC_KIND_BACKGROUND    ? background
                                              : perfc_sum (ephemeral, perfc_sum (full, background));
}

static GStrv
read_command (const PerfcSegment *segment)
{
    g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
    size_t length = MIN ((size_t) perfc_load (&segment->command_length), sizeof segment->command);
    for (size_t at = 0; at < length;) {
        size_t argument_length = strnlen (segment->command + at, length - at);
        g_autofree char *argument = g_utf8_make_valid (segment->command + at, (gssize) argument_length);
        g_strv_builder_add (arguments, argument);
        at += argument_length + 1;
    }
    return g_strv_builder_end (arguments);
}

static bool
are_figures (const int64_t *values, size_t count, bool may_be_unknown)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] < 0 && (!may_be_unknown || perfc_is_known (values[i])))
            return false;
    return true;
}

static bool
vet_ledger (PerfcLedger *ledger)
{
    bool sound = are_figures (ledger->counts, PERFC_N_KINDS, false) &&
                 perfc_members_vet (perfc_collection_members, &ledger->open_background);
    for (PerfcKind kind = 0; kind < PERFC_N_KINDS; kind++)
        sound = sound && perfc_members_vet (perfc_collection_members, &ledger->last[kind]);
    for (int i = 0; i < perfc_ledger_n_recent (ledger); i++)
        sound = sound && perfc_members_vet (perfc_collection_members, &ledger->recent[i]);
    for (int i = 0; i < PERFC_N_WORST; i++)
        sound = sound && perfc_members_vet (perfc_pause_members, &ledger->worst[i]);
    for (PerfcKind kind = 0; kind < PERFC_N_PAUSE_KINDS; kind++)
        sound = sound && perfc_members_vet (perfc_histogram_members, &ledger->pauses[kind]) &&
                are_figures (ledger->pauses[kind].buckets, PERFC_N_BUCKETS, false);
    return sound;
}

static bool
vet (PerfcSnapshot *self)
{
    bool sound = perfc_members_vet (perfc_process_members, &self->process) && vet_ledger (&self->gc) &&
                 are_figures (self->metrics, PERFC_N_METRICS, true) && self->history.count >= 0 &&
                 self->history.count <= PERFC_N_SAMPLES;
    for (int64_t i = 0; sound && i < self->history.count; i++)
        sound = are_figures (self->history.samples[i].values, PERFC_N_SERIES, true);
    for (PerfcTableId table = 0; table < PERFC_N_TABLES; table++)
        for (guint i = 0; !perfc_tables[table].is_signed && i < self->tables[table]->len; i++)
            sound =
                sound && are_figures (perfc_rows_at (self->tables[table], i)->values, PERFC_N_COLUMNS, true);
    return sound;
}

static void
derive_live_counts (GArray *rows)
{
    for (guint i = 0; i < rows->len; i++) {
        int64_t *values = perfc_rows_at (rows, i)->values;
        values[PERFC_DYNAMIC_LIVE] = perfc_excess (values[PERFC_DYNAMIC_CREATED], values[PERFC_DYNAMIC_FREED]);
        values[PERFC_DYNAMIC_SURVIVED] = MIN (values[PERFC_DYNAMIC_SURVIVED], values[PERFC_DYNAMIC_LIVE]);
    }
}

/* A hook adds to a row and to a slot one after the other, and may be killed in between. Taking the metric from
 * the rows makes the two agree always. */
static void
derive_totals (PerfcSnapshot *self)
{
    static const struct {
        PerfcMetric metric;
        PerfcTableId table;
        int column;
    } totals[] = {
        { PERFC_METRIC_JIT_METHODS, PERFC_TABLE_JIT_ASSEMBLIES, PERFC_JIT_METHODS },
        { PERFC_METRIC_JIT_NATIVE_BYTES, PERFC_TABLE_JIT_ASSEMBLIES, PERFC_JIT_NATIVE_BYTES },
        { PERFC_METRIC_DYNAMIC_CREATED, PERFC_TABLE_DYNAMIC_SITES, PERFC_DYNAMIC_CREATED },
        { PERFC_METRIC_DYNAMIC_FREED, PERFC_TABLE_DYNAMIC_SITES, PERFC_DYNAMIC_FREED },
        { PERFC_METRIC_DYNAMIC_LIVE, PERFC_TABLE_DYNAMIC_SITES, PERFC_DYNAMIC_LIVE },
        { PERFC_METRIC_EXCEPTIONS_THROWN, PERFC_TABLE_EXCEPTIONS, PERFC_TALLY_COUNT },
    };
    for (size_t i = 0; i < G_N_ELEMENTS (totals); i++) {
        const GArray *rows = self->tables[totals[i].table];
        int64_t *total = &self->metrics[totals[i].metric];
        if (perfc_is_known (*total))
            *total = 0;
        for (guint row = 0; row < rows->len; row++)
            *total = perfc_sum (*total, perfc_rows_at (rows, row)->values[totals[i].column]);
    }
}

static void
set_metric (PerfcMetric metric, int64_t value, void *data)
{
    int64_t *slot = &((PerfcSnapshot *) data)->metrics[metric];
    if (perfc_is_known (*slot))
        *slot = value;
}

/* Unknown stays unknown. */
static void
raise_metric (PerfcSnapshot *self, PerfcMetric metric, int64_t value)
{
    if (value > self->metrics[metric])
        set_metric (metric, value, self);
}

/* Counts a pause in progress up to @now_ns, or up to the last tick of a process that died in it. The run's
 * length is sampled only on ticks, so it is extended to cover the pauses. */
static void
derive_paused_time (PerfcSnapshot *self, const PerfcPauseClock *pause_clock, int64_t now_ns)
{
    if (self->process.state == PERFC_STATE_EXITED)
        return;
    bool is_paused = pause_clock->since_ns > 0;
    self->paused_since_ns = is_paused ? pause_clock->since_ns : PERFC_UNKNOWN;
    int64_t until_ns = MAX (pause_clock->last_end_ns, pause_clock->since_ns);
    if (is_paused && self->process.state == PERFC_STATE_RUNNING)
        until_ns = MAX (until_ns, now_ns);
    raise_metric (self, PERFC_METRIC_PROCESS_WALL_NS, perfc_into_run (self, until_ns));
    if (self->process.state != PERFC_STATE_RUNNING)
        until_ns = perfc_sum (self->process.start_ns, self->metrics[PERFC_METRIC_PROCESS_WALL_NS]);
    raise_metric (self, PERFC_METRIC_GC_PAUSE_TOTAL_NS, perfc_pause_clock_get_total_ns (pause_clock, until_ns));
    raise_metric (self, PERFC_METRIC_GC_PAUSE_MAX_NS, perfc_pause_clock_get_current_ns (pause_clock, until_ns));
}

static void
derive_block (PerfcSnapshot *self, const PerfcSegment *segment)
{
    const MonoPerfCounters *monos = perfc_observe (&segment->has_monos_block) ? &segment->monos_block : nullptr;
    bool boehm = strcmp (self->process.gc, "boehm") == 0;
    for (PerfcField field = 0; field < PERFC_N_FIELDS; field++) {
        PerfcMetric metric = perfc_fields[field].metric;
        self->block[field] = perfc_block_report (
            field, boehm, monos, metric == PERFC_METRIC_NONE ? PERFC_UNKNOWN : self->metrics[metric]);
    }
}

static bool
read_tables (PerfcSnapshot *self, const PerfcSegment *segment)
{
    for (PerfcTableId table = 0; table < PERFC_N_TABLES; table++)
        if (!perfc_table_read (&segment->tables, table, self->tables[table]))
            return false;
    return true;
}

PerfcSnapshot *
perfc_snapshot_take (const PerfcSegment *segment, bool alive, GError **error)
{
    if (perfc_load (&segment->version) != PERFC_SEGMENT_VERSION) {
        perfc_fail (error, PERFC_ERROR_TRUNCATED, "the segment's file was truncated, and its values are lost");
        return nullptr;
    }
    g_autoptr (PerfcSnapshot) self = perfc_snapshot_new ();
    /* The time is read first, so that a pause that ends meanwhile is not counted past its end. */
    int64_t now_ns = perfc_now_ns ();
    PerfcPauseClock pause_clock;
    if (!perfc_latch_read (&segment->process, &self->process) ||
        !perfc_latch_read (&segment->ledger, &self->gc) ||
        !perfc_latch_read (&segment->pause_clock, &pause_clock) ||
        !perfc_latch_read (&segment->history, &self->history) || !read_tables (self, segment)) {
        perfc_fail (error, PERFC_ERROR_FAILED, "the segment changes faster than it can be read");
        return nullptr;
    }
    perfc_liveness_resolve_state (&self->process, alive);
    self->settings = perfc_settings_to_json (&segment->settings);
    g_strfreev (self->command);
    self->command = read_command (segment);
    for (PerfcMetric metric = 0; metric < PERFC_N_METRICS; metric++)
        self->metrics[metric] = perfc_slots_get (&segment->metrics, metric);
    if (!perfc_phases_read (&self->phases, &segment->phases) ||
        !perfc_stalls_read (self->stalls, segment->stalls) || !vet (self)) {
        perfc_fail (error, PERFC_ERROR_CORRUPT, "the segment is corrupt: it holds a value that cannot be");
        return nullptr;
    }

    perfc_intervals_read_early (self->timeline.intervals, &segment->early_intervals, self->process.start_ns);
    derive_live_counts (self->tables[PERFC_TABLE_DYNAMIC_SITES]);
    derive_live_counts (self->tables[PERFC_TABLE_DYNAMIC_ASSEMBLIES]);
    derive_totals (self);
    perfc_ledger_export (&self->gc, set_metric, self);
    derive_paused_time (self, &pause_clock, now_ns);
    derive_block (self, segment);
    for (PerfcTableId table = 0; table < PERFC_N_TABLES; table++)
        perfc_rows_rank (self->tables[table]);
    return g_steal_pointer (&self);
}

bool
perfc_snapshot_add_section (PerfcSnapshot *self, PerfcSectionId id, const void *section, GError **error)
{
    if (id == PERFC_SECTION_TIMELINE)
        return perfc_timeline_read (&self->timeline, section) ||
               perfc_fail (error, PERFC_ERROR_CORRUPT,
                           "the segment is corrupt: its timeline has an invalid value");
    if (id == PERFC_SECTION_PHASES)
        return perfc_phase_details_read (&self->phases, section) ||
               perfc_fail (error, PERFC_ERROR_CORRUPT, "the segment is corrupt: a phase has an invalid value");
    if (id == PERFC_SECTION_STORE)
        return perfc_store_read_profiles (section, &self->profiles, self->tables[PERFC_TABLE_ALLOCATION_TYPES],
                                          error);
    if (id == PERFC_SECTION_CALLS)
        return perfc_call_table_read (section, self->tables[PERFC_TABLE_CALLS]) ||
               perfc_fail (error, PERFC_ERROR_CORRUPT,
                           "the segment is corrupt: its call table has an invalid value");
    return perfc_census_read_stored (&self->census, section) ||
           perfc_fail (error, PERFC_ERROR_CORRUPT, "the segment is corrupt: its census has an invalid value");
}

static bool
read_sections (PerfcSnapshot *self, const PerfcSegment *segment, const char *path, unsigned section_mask,
               GError **error)
{
    GError *cause = nullptr;
    for (PerfcSectionId id = 0; !cause && id < PERFC_N_SECTIONS; id++) {
        const void *section =
            section_mask & 1U << id ? perfc_section_open (path, &segment->sections, id, &cause) : nullptr;
        if (!section)
            continue;
        if (!perfc_snapshot_add_section (self, id, section, &cause))
            g_prefix_error (&cause, "%s: ", path);
        perfc_section_unmap (section, id);
    }
    if (cause)
        g_propagate_error (error, cause);
    return !cause;
}

PerfcSnapshot *
perfc_snapshot_read_file (const char *path, unsigned section_mask, GError **error)
{
    bool alive;
    const PerfcSegment *segment = perfc_segment_open (path, &alive, error);
    if (!segment)
        return nullptr;
    if (alive)
        perfc_segment_request_refresh (segment);
    PerfcSnapshot *self = perfc_snapshot_take (segment, alive, error);
    if (!self)
        g_prefix_error (error, "%s: ", path);
    else if (!read_sections (self, segment, path, section_mask, error))
        g_clear_pointer (&self, perfc_snapshot_free);
    perfc_segment_unmap (segment);
    return self;
}

PerfcSnapshot *
perfc_snapshot_of_segment (const char *path, GError **error)
{
    return perfc_snapshot_read_file (path, UINT_MAX, error);
}

PerfcSnapshot *
perfc_snapshot_without_profiles (const char *path, GError **error)
{
    return perfc_snapshot_read_file (path, 0, error);
}
