#include "counters/model/members.h"
#include "counters/report/findings.h"
#include "counters/report/report.h"

static void
put (json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck (object, key, value);
}

static json_t *
process_to_json (const PerfcSnapshot *snapshot)
{
    json_t *process = perfc_members_to_json (perfc_process_members, &snapshot->process);
    json_t *command = json_array ();
    for (char **argument = snapshot->command; *argument; argument++)
        json_array_append_new (command, json_string (*argument));
    put (process, "command", command);
    put (process, "exit_status", perfc_figure_to_json (snapshot->exit_status));
    put (process, "lost_others", perfc_figure_to_json (snapshot->n_lost));
    return process;
}

static json_t *
collection_to_json (const PerfcCollection *collection)
{
    return collection->index > 0 ? perfc_members_to_json (perfc_collection_members, collection) : json_null ();
}

static json_t *
histogram_to_json (const PerfcHistogram *histogram)
{
    json_t *object = perfc_members_to_json (perfc_histogram_members, histogram);
    put (object, "p50_ns", perfc_figure_to_json (perfc_histogram_percentile (histogram, 50)));
    put (object, "p99_ns", perfc_figure_to_json (perfc_histogram_percentile (histogram, 99)));
    json_t *buckets = json_object ();
    for (int bucket = 0; bucket < PERFC_N_BUCKETS; bucket++) {
        if (histogram->buckets[bucket] > 0) {
            char start[24];
            g_snprintf (start, sizeof start, "%" G_GINT64_FORMAT, perfc_histogram_bucket_start (bucket));
            put (buckets, start, json_integer (histogram->buckets[bucket]));
        }
    }
    put (object, "buckets", buckets);
    return object;
}

static json_t *
gc_to_json (const PerfcSnapshot *snapshot)
{
    const PerfcLedger *ledger = &snapshot->gc;
    json_t *last = json_object (), *recent = json_array (), *worst = json_array (), *pauses = json_object ();
    for (PerfcKind kind = 0; kind < PERFC_N_KINDS; kind++)
        put (last, perfc_kind_name (kind), collection_to_json (&ledger->last[kind]));
    for (int i = 0; i < perfc_ledger_n_recent (ledger); i++)
        if (perfc_ledger_recent (ledger, i)->index > 0)
            json_array_append_new (recent, collection_to_json (perfc_ledger_recent (ledger, i)));
    for (int i = 0; i < PERFC_N_WORST && ledger->worst[i].duration_ns > 0; i++)
        json_array_append_new (worst, perfc_members_to_json (perfc_pause_members, &ledger->worst[i]));
    for (PerfcKind kind = 0; kind < PERFC_N_PAUSE_KINDS; kind++)
        put (pauses, perfc_kind_name (kind), histogram_to_json (&ledger->pauses[kind]));

    json_t *gc = json_object ();
    put (gc, "last", last);
    put (gc, "open_background", collection_to_json (&ledger->open_background));
    put (gc, "paused_since_ns", perfc_figure_to_json (snapshot->paused_since_ns));
    put (gc, "recent", recent);
    put (gc, "worst_pauses", worst);
    put (gc, "pauses", pauses);
    return gc;
}

static json_t *
table_to_json (const PerfcTableInfo *info, const GArray *rows)
{
    json_t *list = json_array ();
    for (guint i = 0; i < rows->len; i++) {
        const PerfcRow *row = perfc_rows_at (rows, i);
        json_t *object = json_object ();
        put (object, info->name_key, json_string (row->name));
        if (info->detail_key)
            put (object, info->detail_key, *row->detail ? json_string (row->detail) : json_null ());
        for (int column = 0; info->columns[column].key; column++)
            put (object, info->columns[column].key, perfc_figure_to_json (row->values[column]));
        json_array_append_new (list, object);
    }
    return list;
}

static json_t *
history_to_json (const PerfcHistory *history)
{
    json_t *object = json_object ();
    for (int series = 0; series < PERFC_N_SERIES; series++) {
        json_t *values = json_array ();
        for (int64_t i = 0; i < history->count; i++)
            json_array_append_new (values, perfc_figure_to_json (history->samples[i].values[series]));
        put (object, perfc_metrics[perfc_history_series[series]].name, values);
    }
    return object;
}

static json_t *
one_process_to_json (const PerfcSnapshot *snapshot)
{
    json_t *report = json_object (), *metrics = json_object (), *block = json_object ();
    for (PerfcMetric metric = 0; metric < PERFC_N_METRICS; metric++)
        put (metrics, perfc_metrics[metric].name, perfc_figure_to_json (snapshot->metrics[metric]));
    for (PerfcField field = 0; field < PERFC_N_FIELDS; field++)
        put (block, perfc_fields[field].name, perfc_figure_to_json (snapshot->block[field]));

    put (report, "format", json_string (PERFC_REPORT_FORMAT));
    put (report, "version", json_integer (PERFC_REPORT_VERSION));
    put (report, "process", process_to_json (snapshot));
    put (report, "findings", perfc_findings_to_json (snapshot));
    put (report, "metrics", metrics);
    put (report, "block", block);
    put (report, "gc", gc_to_json (snapshot));
    for (PerfcTableId table = 0; table < PERFC_N_TABLES; table++) {
        const PerfcTableInfo *info = &perfc_tables[table];
        if (!json_object_get (report, info->family))
            put (report, info->family, json_object ());
        put (json_object_get (report, info->family), info->key, table_to_json (info, snapshot->tables[table]));
    }
    perfc_phases_to_json (&snapshot->phases, report);
    perfc_profiles_to_json (&snapshot->profiles, report);
    put (report, "stalls", perfc_stalls_to_json (snapshot->stalls));
    put (report, "census", perfc_census_to_json (&snapshot->census));
    put (report, "history", history_to_json (&snapshot->history));
    put (report, "settings", snapshot->settings ? json_deep_copy (snapshot->settings) : json_null ());
    put (report, "timeline", perfc_timeline_to_json (&snapshot->timeline));
    put (report, "selection", perfc_selection_to_json (&snapshot->selection));
    return report;
}

/* Leaves the object and its list "others" open. */
static void
open_process (PerfcJsonWriter *writer, const PerfcSnapshot *snapshot)
{
    g_autoptr (json_t) members = one_process_to_json (snapshot);
    perfc_json_writer_open (writer, '{');
    perfc_json_writer_add_members (writer, members);
    perfc_json_writer_begin_item (writer, "others");
    perfc_json_writer_open (writer, '[');
}

static void
close_process (PerfcJsonWriter *writer)
{
    perfc_json_writer_close (writer, ']');
    perfc_json_writer_close (writer, '}');
}

/* Only one process at a time is held as JSON values, which take several times the memory of their text. */
static void
write_report (PerfcJsonWriter *writer, const PerfcSnapshot *snapshot)
{
    open_process (writer, snapshot);
    for (guint i = 0; i < snapshot->others->len; i++) {
        perfc_json_writer_begin_item (writer, nullptr);
        open_process (writer, snapshot->others->pdata[i]);
        close_process (writer);
    }
    close_process (writer);
}

void
perfc_report_append (GString *out, const PerfcSnapshot *snapshot)
{
    write_report (&(PerfcJsonWriter){ out }, snapshot);
    g_string_append_c (out, '\n');
}

void
perfc_report_append_compact (GString *out, const PerfcSnapshot *snapshot)
{
    write_report (&(PerfcJsonWriter){ out, .is_compact = true }, snapshot);
}
