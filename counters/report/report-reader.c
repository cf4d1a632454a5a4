#include <obstack.h>
#include <string.h>

#include "counters/base/file.h"
#include "counters/model/members.h"
#include "counters/report/report.h"

constexpr int MAX_OTHERS = 4096;
constexpr int ARENA_CHUNK_SIZE = 64 << 10;

typedef struct {
    PerfcSnapshot *snapshot;
    const char *wrong; /* the first key whose value cannot be right */
} Reader;

static void
expect (Reader *reader, bool sound, const char *key)
{
    if (!sound && !reader->wrong)
        reader->wrong = key;
}

/* Null if it is missing or null. */
static json_t *
get (Reader *reader, const json_t *object, const char *key, json_type type)
{
    json_t *value = json_object_get (object, key);
    if (!value || json_is_null (value))
        return nullptr;
    expect (reader, json_typeof (value) == type, key);
    return json_typeof (value) == type ? value : nullptr;
}

static void
read_figure (Reader *reader, const json_t *object, const char *key, int64_t *figure)
{
    expect (reader, perfc_figure_from_json (json_object_get (object, key), figure), key);
}

static void
read_signed (Reader *reader, const json_t *object, const char *key, int64_t *number)
{
    const json_t *value = get (reader, object, key, JSON_INTEGER);
    *number = value ? json_integer_value (value) : PERFC_UNKNOWN;
}

static void
read_record (Reader *reader, const PerfcMember *members, const json_t *object, void *record)
{
    const char *wrong = object ? perfc_members_from_json (members, object, record) : nullptr;
    expect (reader, !wrong, wrong);
}

static void
read_process (Reader *reader, const json_t *process)
{
    read_record (reader, perfc_process_members, process, &reader->snapshot->process);
    read_figure (reader, process, "exit_status", &reader->snapshot->exit_status);
    read_figure (reader, process, "lost_others", &reader->snapshot->n_lost);
    const json_t *command = get (reader, process, "command", JSON_ARRAY);
    g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
    for (size_t i = 0; i < json_array_size (command); i++) {
        const char *argument = json_string_value (json_array_get (command, i));
        expect (reader, argument != nullptr, "command");
        g_strv_builder_add (arguments, argument ? argument : "");
    }
    g_strfreev (reader->snapshot->command);
    reader->snapshot->command = g_strv_builder_end (arguments);
}

static void
read_histogram (Reader *reader, const json_t *object, PerfcHistogram *histogram)
{
    read_record (reader, perfc_histogram_members, object, histogram);
    json_t *buckets = get (reader, object, "buckets", JSON_OBJECT);
    for (void *at = json_object_iter (buckets); at; at = json_object_iter_next (buckets, at)) {
        gint64 start_ns = 0;
        int64_t count = json_integer_value (json_object_iter_value (at));
        expect (reader,
                count > 0 &&
                    g_ascii_string_to_signed (json_object_iter_key (at), 10, 0, INT64_MAX, &start_ns, nullptr),
                "buckets");
        histogram->buckets[perfc_histogram_bucket (start_ns)] = count;
    }
}

static void
read_counts (PerfcSnapshot *snapshot, size_t n_recent)
{
    const int64_t *metrics = snapshot->metrics;
    PerfcLedger *ledger = &snapshot->gc;
    int64_t total = 0;
    for (PerfcKind kind = PERFC_KIND_EPHEMERAL; kind < PERFC_N_KINDS; kind++) {
        ledger->counts[kind] = MAX (perfc_snapshot_collections (snapshot, kind), 0);
        total = perfc_sum (total, ledger->counts[kind]);
    }
    ledger->counts[PERFC_KIND_ANY] = MAX (total, (int64_t) n_recent);
    ledger->induced = MAX (metrics[PERFC_METRIC_GC_INDUCED_COUNT], 0);
    ledger->concurrent_ns = MAX (metrics[PERFC_METRIC_GC_CONCURRENT_NS], 0);
}

static void
read_gc (Reader *reader, const json_t *gc)
{
    PerfcLedger *ledger = &reader->snapshot->gc;
    const json_t *last = get (reader, gc, "last", JSON_OBJECT),
                 *pauses = get (reader, gc, "pauses", JSON_OBJECT);
    const json_t *recent = get (reader, gc, "recent", JSON_ARRAY),
                 *worst = get (reader, gc, "worst_pauses", JSON_ARRAY);
    expect (reader, json_array_size (recent) <= PERFC_N_RECENT, "recent");
    expect (reader, json_array_size (worst) <= PERFC_N_WORST, "worst_pauses");
    if (reader->wrong)
        return;

    read_counts (reader->snapshot, json_array_size (recent));
    read_figure (reader, gc, "paused_since_ns", &reader->snapshot->paused_since_ns);
    read_record (reader, perfc_collection_members, get (reader, gc, "open_background", JSON_OBJECT),
                 &ledger->open_background);
    for (PerfcKind kind = 0; kind < PERFC_N_KINDS; kind++)
        read_record (reader, perfc_collection_members, get (reader, last, perfc_kind_name (kind), JSON_OBJECT),
                     &ledger->last[kind]);
    size_t first = (size_t) ledger->counts[PERFC_KIND_ANY] - json_array_size (recent);
    for (size_t i = 0; i < json_array_size (recent); i++)
        read_record (reader, perfc_collection_members, json_array_get (recent, i),
                     &ledger->recent[(first + i) % PERFC_N_RECENT]);
    for (size_t i = 0; i < json_array_size (worst); i++)
        read_record (reader, perfc_pause_members, json_array_get (worst, i), &ledger->worst[i]);
    for (PerfcKind kind = 0; kind < PERFC_N_PAUSE_KINDS; kind++)
        read_histogram (reader, get (reader, pauses, perfc_kind_name (kind), JSON_OBJECT),
                        &ledger->pauses[kind]);
}

static void
read_table (Reader *reader, const json_t *report, PerfcTableId table)
{
    const PerfcTableInfo *info = &perfc_tables[table];
    const json_t *list = get (reader, get (reader, report, info->family, JSON_OBJECT), info->key, JSON_ARRAY);
    for (size_t i = 0; i < json_array_size (list) && !reader->wrong; i++) {
        const json_t *object = json_array_get (list, i);
        const char *name = json_string_value (json_object_get (object, info->name_key));
        const char *detail = info->detail_key
                                 ? json_string_value (get (reader, object, info->detail_key, JSON_STRING))
                                 : nullptr;
        expect (reader, name != nullptr, info->name_key);
        PerfcRow *row =
            perfc_rows_append (reader->snapshot->tables[table], name ? name : "", detail ? detail : "");
        for (int column = 0; info->columns[column].key; column++)
            (info->is_signed ? read_signed : read_figure) (reader, object, info->columns[column].key,
                                                           &row->values[column]);
    }
    perfc_rows_rank (reader->snapshot->tables[table]);
}

static void
read_history (Reader *reader, const json_t *object)
{
    PerfcHistory *history = &reader->snapshot->history;
    for (int series = 0; series < PERFC_N_SERIES; series++) {
        const json_t *values =
            get (reader, object, perfc_metrics[perfc_history_series[series]].name, JSON_ARRAY);
        expect (reader, json_array_size (values) <= PERFC_N_SAMPLES, "history");
        if (series == 0)
            history->count = (int64_t) MIN (json_array_size (values), PERFC_N_SAMPLES);
        for (int64_t i = 0; i < history->count; i++)
            expect (reader,
                    perfc_figure_from_json (json_array_get (values, (size_t) i),
                                            &history->samples[i].values[series]),
                    "history");
    }
}

static PerfcSnapshot *
read_one_process (Reader *reader, const json_t *report)
{
    PerfcSnapshot *snapshot = reader->snapshot = perfc_snapshot_new ();
    const json_t *process = get (reader, report, "process", JSON_OBJECT),
                 *metrics = get (reader, report, "metrics", JSON_OBJECT);
    const json_t *block = get (reader, report, "block", JSON_OBJECT);
    expect (reader, process != nullptr, "process");
    expect (reader, metrics != nullptr, "metrics");

    read_process (reader, process);
    for (PerfcMetric metric = 0; metric < PERFC_N_METRICS; metric++)
        read_figure (reader, metrics, perfc_metrics[metric].name, &snapshot->metrics[metric]);
    for (PerfcField field = 0; field < PERFC_N_FIELDS; field++)
        read_signed (reader, block, perfc_fields[field].name, &snapshot->block[field]);
    read_gc (reader, get (reader, report, "gc", JSON_OBJECT));
    for (PerfcTableId table = 0; table < PERFC_N_TABLES; table++)
        read_table (reader, report, table);
    get (reader, report, "phases", JSON_OBJECT);
    get (reader, report, "phase_passes", JSON_ARRAY);
    const char *wrong = perfc_phases_from_json (&snapshot->phases, report);
    expect (reader, !wrong, wrong);
    wrong = perfc_profiles_from_json (&snapshot->profiles, report);
    expect (reader, !wrong, wrong);
    expect (reader, perfc_census_from_json (&snapshot->census, json_object_get (report, "census")), "census");
    expect (reader, perfc_stalls_from_json (snapshot->stalls, json_object_get (report, "stalls")), "stalls");
    read_history (reader, get (reader, report, "history", JSON_OBJECT));
    snapshot->settings = json_deep_copy (get (reader, report, "settings", JSON_OBJECT));
    expect (reader, !snapshot->settings || perfc_settings_validate_json (snapshot->settings), "settings");
    expect (reader,
            perfc_timeline_from_json (&snapshot->timeline, get (reader, report, "timeline", JSON_OBJECT)),
            "timeline");
    expect (reader,
            perfc_selection_from_json (&snapshot->selection, get (reader, report, "selection", JSON_OBJECT)),
            "selection");
    return snapshot;
}

bool
perfc_json_check_format (const json_t *json, const char *format, int version, const char *path, GError **error)
{
    json_int_t found = json_integer_value (json_object_get (json, "version"));
    if (g_strcmp0 (json_string_value (json_object_get (json, "format")), format) != 0)
        return perfc_fail (error, PERFC_ERROR_FOREIGN, "%s is not a perfc report: its \"format\" is not \"%s\"",
                           path, format);
    if (found < 1)
        return perfc_fail (error, PERFC_ERROR_CORRUPT, "%s is corrupt: \"version\" is missing or wrong", path);
    if (found > version)
        return perfc_fail (
            error, PERFC_ERROR_TOO_NEW,
            "%s is too new: it has format version %lld, and this perfc reads up to %d; use a newer perfc", path,
            found, version);
    return true;
}

PerfcSnapshot *
perfc_report_from_json (const json_t *json, const char *path, GError **error)
{
    if (!perfc_json_check_format (json, PERFC_REPORT_FORMAT, PERFC_REPORT_VERSION, path, error))
        return nullptr;
    Reader reader = { nullptr, nullptr };
    g_autoptr (PerfcSnapshot) snapshot = read_one_process (&reader, json);
    const json_t *others = get (&reader, json, "others", JSON_ARRAY);
    if (json_array_size (others) > MAX_OTHERS) {
        perfc_fail (error, PERFC_ERROR_FAILED, "%s has more than the limit of %d other processes", path,
                    MAX_OTHERS);
        return nullptr;
    }
    for (size_t i = 0; i < json_array_size (others) && !reader.wrong; i++)
        g_ptr_array_add (snapshot->others, read_one_process (&reader, json_array_get (others, i)));
    if (reader.wrong) {
        perfc_fail (error, PERFC_ERROR_CORRUPT, "%s is corrupt: \"%s\" is missing or wrong", path,
                    reader.wrong);
        return nullptr;
    }
    return g_steal_pointer (&snapshot);
}

/* Never too few. Jansson needs 230 bytes for "{}", so a limit on the text's size does not bound memory. */
static size_t
count_values (const GString *text)
{
    size_t count = 0;
    for (size_t i = 0; i < text->len; i++)
        count += text->str[i] == ',' || text->str[i] == '{' || text->str[i] == '[';
    return count;
}

json_t *
perfc_json_parse (const GString *text, const char *path, GError **error)
{
    if (text->len > PERFC_REPORT_VALUE_LIMIT && count_values (text) > PERFC_REPORT_VALUE_LIMIT) {
        perfc_fail (error, PERFC_ERROR_FAILED, "%s has more than the limit of %d values", path,
                    PERFC_REPORT_VALUE_LIMIT);
        return nullptr;
    }
    json_error_t problem;
    json_t *json = json_loadb (text->str, text->len, 0, &problem);
    if (json)
        return json;
    size_t start = strspn (text->str, " \t\r\n");
    if (start == text->len)
        perfc_fail (error, PERFC_ERROR_TRUNCATED, "%s is empty", path);
    else if (text->str[start] != '{')
        perfc_fail (error, PERFC_ERROR_FOREIGN, "%s is not a perfc report: it is not a JSON object in UTF-8",
                    path);
    else if (json_error_code (&problem) == json_error_premature_end_of_input ||
             ((size_t) problem.position >= text->len && text->str[text->len - 1] != '}'))
        perfc_fail (error, PERFC_ERROR_TRUNCATED, "%s is truncated: it ends in the middle, at line %d", path,
                    problem.line);
    else
        perfc_fail (error, PERFC_ERROR_CORRUPT, "%s is corrupt: line %d: %s", path, problem.line, problem.text);
    return nullptr;
}

json_t *
perfc_json_load (const char *path, GError **error)
{
    g_autoptr (GString) text = perfc_file_read (path, PERFC_REPORT_SIZE_LIMIT, error);
    return text ? perfc_json_parse (text, path, error) : nullptr;
}

/* Holds the values of the report that is being loaded. There may be millions, and malloc and free are slow
 * for that many. */
static struct obstack arena;

static void *
allocate_in_arena (size_t size)
{
    return obstack_alloc (&arena, (int) size);
}

static void
keep_in_arena ([[maybe_unused]] void *block)
{
}

PerfcSnapshot *
perfc_report_load (const char *path, GError **error)
{
    json_malloc_t allocate;
    json_free_t release;
    json_get_alloc_funcs (&allocate, &release);
    obstack_specify_allocation (&arena, ARENA_CHUNK_SIZE, alignof (json_int_t), allocate, release);
    json_set_alloc_funcs (allocate_in_arena, keep_in_arena);
    const json_t *json = perfc_json_load (path, error);
    json_set_alloc_funcs (allocate, release);
    PerfcSnapshot *snapshot = json ? perfc_report_from_json (json, path, error) : nullptr;
    obstack_free (&arena, nullptr);
    return snapshot;
}
