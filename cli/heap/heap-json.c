#include "cli/heap/census-update.h"
#include "cli/heap/heap-formats.h"
#include "cli/heap/path-text.h"
#include "counters/model/members.h"

constexpr guint MAX_LIST_LENGTH = 1000;

static json_t *
create_optional_string (const char *text)
{
    return *text ? json_string (text) : json_null ();
}

static json_t *
create_string_list (const GPtrArray *strings)
{
    json_t *list = json_array ();
    for (guint i = 0; i < strings->len; i++)
        json_array_append_new (list, json_string (strings->pdata[i]));
    return list;
}

static json_t *
describe_path (const PerfcHeapAnalysis *analysis, uint32_t index, int64_t count, int64_t bytes)
{
    const PerfcHeapRoot *root = perfc_heap_get_path_root (analysis, index);
    g_autoptr (GArray) steps = perfc_heap_list_steps (analysis, index);
    json_t *list = json_array ();
    for (guint i = 0; i < steps->len; i++) {
        const PerfcHeapStep *step = &g_array_index (steps, PerfcHeapStep, i);
        json_array_append_new (list, json_pack ("{s:s, s:o, s:b}", "type", step->type, "field",
                                                create_optional_string (step->field), "recursive",
                                                step->is_recursive));
    }
    g_autofree char *label = perfc_heap_format_path (analysis, index);
    return json_pack ("{s:s, s:s, s:s, s:o, s:o, s:o, s:I, s:I}", "label", label, "root_kind",
                      perfc_heap_root_kind_get_name (root->kind), "root", root->name, "domain",
                      create_optional_string (root->domain), "threads", create_string_list (root->threads),
                      "path", list, "count", (json_int_t) count, "bytes", (json_int_t) bytes);
}

static json_t *
list_roots (const PerfcHeapAnalysis *analysis)
{
    g_autoptr (GArray) roots = perfc_heap_rank_roots (analysis);
    json_t *list = json_array ();
    for (guint i = 0; i < MIN (roots->len, MAX_LIST_LENGTH); i++) {
        uint32_t index = g_array_index (roots, uint32_t, i), other = analysis->other_roots[index];
        const PerfcHeapPath *root = perfc_heap_get_path (analysis, index);
        json_t *row = describe_path (analysis, perfc_heap_find_main_path (analysis, index), root->total_count,
                                     root->total_slot_bytes);
        g_autofree char *other_root =
            other == PERFC_NO_PATH ? nullptr : perfc_heap_format_root (analysis, other);
        json_object_set_new (row, "retained_bytes",
                             json_integer (root->total_slot_bytes - root->total_shared_slot_bytes));
        json_object_set_new (row, "shared_with", other_root ? json_string (other_root) : json_null ());
        json_array_append_new (list, row);
    }
    return list;
}

static json_t *
list_grown_paths (const PerfcHeapReport *report)
{
    json_t *list = report->grown_paths ? json_array () : json_null ();
    for (guint i = 0; report->grown_paths && i < MIN (report->grown_paths->len, MAX_LIST_LENGTH); i++) {
        const PerfcPathGrowth *growth = &g_array_index (report->grown_paths, PerfcPathGrowth, i);
        const PerfcHeapPath *path = perfc_heap_get_path (report->analysis, growth->path);
        json_t *row = describe_path (report->analysis, growth->path, path->count, path->bytes);
        json_object_set_new (row, "previous_count", json_integer (path->count - growth->count));
        json_object_set_new (row, "previous_bytes", json_integer (path->bytes - growth->bytes));
        json_array_append_new (list, row);
    }
    return list;
}

static json_t *
list_retention (const PerfcHeapReport *report)
{
    json_t *list = json_array ();
    for (guint i = 0; i < report->retention->len; i++) {
        uint32_t index = g_array_index (report->retention, uint32_t, i);
        const PerfcHeapPath *path = perfc_heap_get_path (report->analysis, index);
        json_t *row = describe_path (report->analysis, index, path->count, path->bytes);
        json_object_set_new (row, "retained_bytes", json_integer (path->retained_bytes));
        json_array_append_new (list, row);
    }
    return list;
}

json_t *
perfc_heap_to_json (const PerfcHeapReport *report)
{
    const PerfcHeapAnalysis *analysis = report->analysis;
    json_t *json = json_pack ("{s:s, s:i, s:o}", "format", "perfc-census", "version", 1, "process",
                              perfc_members_to_json (perfc_process_members, &report->snapshot->process));
    /* A dump does not say how its process stands now. */
    if (report->is_from_file)
        json_object_set_new (json_object_get (json, "process"), "state", json_null ());
    json_object_update_new (json, perfc_census_to_json (&report->snapshot->census));
    json_object_update_new (json, json_pack ("{s:{s:I, s:I}, s:o, s:o, s:o}", "awaiting_finalizers", "count",
                                             (json_int_t) analysis->awaiting_finalizers.count, "bytes",
                                             (json_int_t) analysis->awaiting_finalizers.bytes, "roots",
                                             list_roots (analysis), "grown_paths", list_grown_paths (report),
                                             "warnings", create_string_list (analysis->graph->warnings)));
    if (report->retention)
        json_object_set_new (json, "retention", list_retention (report));
    return json;
}
