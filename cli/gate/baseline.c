#include "cli/gate/baseline.h"

#include <stdlib.h>
#include <string.h>

#include "cli/gate/breakdown.h"
#include "cli/gate/statistics.h"
#include "counters/base/file.h"
#include "counters/model/members.h"

constexpr int MAX_FIGURES = 16384;

/* Takes @value. Jansson would give each number of a list a line, so the outer layout is made here. */
static void
append_json (GString *out, json_t *value, size_t flags)
{
    char *text = json_dumps (value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_SORT_KEYS | flags);
    g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
    g_autofree char *indented = g_strjoinv ("\n ", lines);
    g_string_append (out, indented);
    free (text);
    json_decref (value);
}

static void
append_member (GString *out, const char *before, const char *key, json_t *value, size_t flags)
{
    append_json (g_string_append (out, before), json_string (key), 0);
    append_json (g_string_append (out, ": "), value, flags);
}

/* One number stands for runs that all agree. Runs in which the figure was unknown come last. */
static json_t *
sample_to_json (const GArray *sample, guint n_runs)
{
    if (sample->len == n_runs && perfc_sample_least (sample) == perfc_sample_most (sample))
        return json_integer (perfc_sample_at (sample, 0));
    json_t *list = json_array ();
    for (guint i = 0; i < n_runs; i++)
        json_array_append_new (list,
                               i < sample->len ? json_integer (perfc_sample_at (sample, i)) : json_null ());
    return list;
}

/* @run_count is 0 for auxiliary samples, each of which has its own length. */
static void
append_samples (GString *out, const char *key, GHashTable *samples, guint run_count)
{
    g_string_append_printf (out, ",\n \"%s\": {", key);
    g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (samples), (GCompareFunc) strcmp);
    for (const GList *name = names; name; name = name->next) {
        const GArray *sample = g_hash_table_lookup (samples, name->data);
        append_member (out, name->prev ? ",\n  " : "\n  ", name->data,
                       sample_to_json (sample, run_count ? run_count : sample->len), 0);
    }
    g_string_append (out, "\n }");
}

static void
append_calls (GString *out, const PerfcCallCounts *calls)
{
    g_autoptr (json_t) header = json_object ();
    g_autoptr (json_t) methods = perfc_call_counts_to_json (calls, header);
    g_string_append (out, ",\n \"calls\": {");
    const char *key;
    json_t *value;
    json_object_foreach (header, key, value)
    {
        append_member (out, "\n  ", key, json_incref (value), 0);
        g_string_append_c (out, ',');
    }
    g_string_append (out, "\n  \"methods\": {");
    g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (calls->methods), (GCompareFunc) strcmp);
    const char *separator = "\n   ";
    for (const GList *name = names; name; name = name->next) {
        value = json_object_get (methods, name->data);
        if (value) {
            append_member (out, separator, name->data, json_incref (value), 0);
            separator = ",\n   ";
        }
    }
    g_string_append (out, "\n  }\n }");
}

void
perfc_baseline_append (GString *out, const PerfcRuns *runs)
{
    append_member (out, "{\n ", "format", json_string (PERFC_BASELINE_FORMAT), 0);
    append_member (out, ",\n ", "version", json_integer (PERFC_BASELINE_VERSION), 0);
    append_member (out, ",\n ", "command", json_string (runs->command), 0);
    append_member (out, ",\n ", "runtime", json_string (runs->runtime), 0);
    append_member (out, ",\n ", "gc", json_string (runs->gc), 0);
    append_member (out, ",\n ", "runs", json_integer (runs->count), 0);
    append_member (out, ",\n ", "unexamined_dynamic_methods", json_integer (runs->unexamined), 0);
    if (runs->settings)
        append_member (out, ",\n ", "settings", json_incref (runs->settings), JSON_INDENT (1));
    append_samples (out, "metrics", runs->samples, runs->count);
    append_samples (out, "auxiliary", runs->auxiliary_samples, 0);
    if (runs->calls)
        append_calls (out, runs->calls);
    append_member (out, ",\n ", "breakdowns", perfc_runs_breakdowns (runs), JSON_INDENT (1));
    g_string_append (out, "\n}\n");
}

static bool
read_sample (PerfcRuns *runs, const char *name, const json_t *value)
{
    if (json_is_array (value) && json_array_size (value) != runs->count)
        return false;
    for (guint i = 0; i < runs->count; i++) {
        int64_t figure;
        if (!perfc_figure_from_json (json_is_array (value) ? json_array_get (value, i) : value, &figure))
            return false;
        perfc_runs_add_value (runs, name, figure);
    }
    return true;
}

static bool
read_auxiliary_samples (PerfcRuns *runs, json_t *samples)
{
    const char *name;
    json_t *values;
    json_object_foreach (samples, name, values)
    {
        size_t count = json_is_array (values) ? json_array_size (values) : 1;
        for (size_t i = 0; i < count; i++) {
            int64_t value;
            if (!perfc_figure_from_json (json_is_array (values) ? json_array_get (values, i) : values,
                                         &value) ||
                count > PERFC_MAX_RUNS + 1)
                return false;
            perfc_runs_add_auxiliary_value (runs, name, value);
        }
    }
    return !samples || json_is_object (samples);
}

static char *
copy_text (const json_t *json, const char *key)
{
    return g_strdup (json_string_value (json_object_get (json, key)));
}

/* Returns the key of what is wrong, or null. */
static const char *
read_runs (PerfcRuns *runs, const json_t *json)
{
    json_t *metrics = json_object_get (json, "metrics"), *breakdowns = json_object_get (json, "breakdowns"),
           *value;
    json_int_t count = json_integer_value (json_object_get (json, "runs"));
    runs->command = copy_text (json, "command");
    runs->runtime = copy_text (json, "runtime");
    runs->gc = copy_text (json, "gc");
    if (!runs->runtime || !runs->gc)
        return runs->gc ? "runtime" : "gc";
    if (count < 1 || count > PERFC_MAX_RUNS)
        return "runs";
    if (!json_is_object (metrics) || json_object_size (metrics) > MAX_FIGURES)
        return "metrics";
    if (breakdowns && !perfc_breakdowns_are_sound (breakdowns))
        return "breakdowns";
    runs->settings = json_incref (json_object_get (json, "settings"));
    if (runs->settings && !perfc_settings_validate_json (runs->settings))
        return "settings";
    if (!read_auxiliary_samples (runs, json_object_get (json, "auxiliary")))
        return "auxiliary";
    const json_t *calls = json_object_get (json, "calls");
    runs->calls = calls ? perfc_call_counts_from_json (calls) : nullptr;
    if (calls && !runs->calls)
        return "calls";

    runs->count = (guint) count;
    runs->unexamined = MAX (json_integer_value (json_object_get (json, "unexamined_dynamic_methods")), 0);
    runs->n_summed = 1;
    json_object_update (runs->breakdown_sums, breakdowns);
    const char *name;
    json_object_foreach (metrics, name, value)
    {
        if (!read_sample (runs, name, value))
            return name;
    }
    return nullptr;
}

PerfcRuns *
perfc_baseline_from_json (const json_t *json, const char *path, GError **error)
{
    g_autoptr (PerfcRuns) runs = perfc_runs_new ();
    if (g_strcmp0 (json_string_value (json_object_get (json, "format")), PERFC_BASELINE_FORMAT) != 0) {
        g_autoptr (PerfcSnapshot) snapshot = perfc_report_from_json (json, path, error);
        if (!snapshot)
            return nullptr;
        perfc_runs_add (runs, snapshot);
        if (perfc_runs_sample (runs, perfc_metrics[PERFC_METRIC_CALLS_COUNT].name))
            perfc_runs_add_calls (runs, snapshot, nullptr);
        return g_steal_pointer (&runs);
    }
    if (!perfc_json_check_format (json, PERFC_BASELINE_FORMAT, PERFC_BASELINE_VERSION, path, error))
        return nullptr;
    const char *wrong = read_runs (runs, json);
    if (wrong) {
        perfc_fail (error, PERFC_ERROR_CORRUPT, "%s is corrupt: \"%s\" is missing or wrong", path, wrong);
        return nullptr;
    }
    return g_steal_pointer (&runs);
}

PerfcRuns *
perfc_baseline_load (const char *path, GError **error)
{
    g_autoptr (json_t) json = perfc_json_load (path, error);
    return json ? perfc_baseline_from_json (json, path, error) : nullptr;
}
