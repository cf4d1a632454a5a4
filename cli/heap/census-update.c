#include "cli/heap/census-update.h"

#include <string.h>

#include "cli/heap/path-text.h"

static const char other_types[] = "(other)";

static PerfcStoredCensusType *
get_row (GHashTable *rows, const char *name)
{
    PerfcStoredCensusType added = {};
    memcpy (added.name, name, strnlen (name, sizeof added.name - 1));
    PerfcStoredCensusType *row = g_hash_table_lookup (rows, added.name);
    if (!row) {
        row = g_memdup2 (&added, sizeof added);
        g_hash_table_insert (rows, row->name, row);
    }
    return row;
}

static void
add_to_row (PerfcStoredCensusType *row, const PerfcStoredCensusType *amounts)
{
    row->live = perfc_amount_sum (row->live, amounts->live);
    row->previous = perfc_amount_sum (row->previous, amounts->previous);
    row->first = perfc_amount_sum (row->first, amounts->first);
    /* The sum would count an object twice if one of the merged types retains another. */
    row->retained_bytes = amounts->live.count == 0                 ? row->retained_bytes
                          : row->live.count == amounts->live.count ? amounts->retained_bytes
                                                                   : PERFC_UNKNOWN;
}

static int
compare_rows (const void *first, const void *second)
{
    const PerfcStoredCensusType *a = first, *b = second;
    int64_t a_bytes = MAX (a->live.weight, MAX (a->previous.weight, a->first.weight));
    int64_t b_bytes = MAX (b->live.weight, MAX (b->previous.weight, b->first.weight));
    return (a_bytes < b_bytes) - (a_bytes > b_bytes) ?: strcmp (a->name, b->name);
}

static void
store_types (PerfcStoredCensus *census, const PerfcHeapAnalysis *analysis, const PerfcStoredCensus *previous)
{
    g_autoptr (GHashTable) rows = g_hash_table_new_full (g_str_hash, g_str_equal, nullptr, g_free);
    for (guint i = 0; i < analysis->graph->type_names.strings->len; i++) {
        const PerfcHeapTypeTotal *type = &analysis->types[i];
        PerfcAmount live = { .weight = type->bytes, .count = type->count };
        if (live.count > 0)
            add_to_row (get_row (rows, perfc_string_table_get (&analysis->graph->type_names, i)),
                        &(PerfcStoredCensusType){ .live = live,
                                                  .first = previous ? (PerfcAmount){} : live,
                                                  .retained_bytes = type->retained_bytes });
    }
    for (int64_t i = 0; previous && i < MIN (previous->type_count, PERFC_CENSUS_TYPES); i++) {
        const PerfcStoredCensusType *type = &previous->types[i];
        if (type->live.count > 0 || type->first.count > 0)
            add_to_row (get_row (rows, type->name),
                        &(PerfcStoredCensusType){ .previous = type->live, .first = type->first });
    }

    g_autoptr (GList) sorted = g_list_sort (g_hash_table_get_values (rows), compare_rows);
    PerfcStoredCensusType other = {};
    for (const GList *link = sorted; link; link = link->next) {
        const PerfcStoredCensusType *row = link->data;
        if (census->type_count < PERFC_CENSUS_TYPES - 1 && strcmp (row->name, other_types) != 0)
            census->types[census->type_count++] = *row;
        else
            add_to_row (&other, row);
    }
    memcpy (other.name, other_types, sizeof other_types);
    if (other.live.count > 0 || other.previous.count > 0 || other.first.count > 0)
        census->types[census->type_count++] = other;
}

/* FNV-1a, with the terminator. */
static uint64_t
extend_hash (uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (uint8_t) *text) * UINT64_C (0x100000001b3);
    while (*text++);
    return hash;
}

/* For each path, a hash of its root, fields and types. */
static uint64_t *
hash_paths (const PerfcHeapAnalysis *analysis)
{
    const PerfcHeapGraph *graph = analysis->graph;
    uint64_t *hashes = g_new0 (uint64_t, analysis->paths->len);
    for (guint i = 0; i < analysis->paths->len; i++) {
        const PerfcHeapPath *path = perfc_heap_get_path (analysis, i);
        g_autofree char *root = path->parent == PERFC_NO_PATH ? perfc_heap_format_root (analysis, i) : nullptr;
        uint64_t hash = root ? extend_hash (UINT64_C (0xcbf29ce484222325), root)
                             : extend_hash (hashes[path->parent],
                                            perfc_string_table_get (&graph->field_names, path->field));
        hashes[i] = extend_hash (hash, perfc_string_table_get (&graph->type_names, path->type));
    }
    return hashes;
}

static int
compare_growth (const void *first, const void *second)
{
    int64_t a = ((const PerfcPathGrowth *) first)->bytes, b = ((const PerfcPathGrowth *) second)->bytes;
    return (a < b) - (a > b);
}

GArray *
perfc_census_find_grown_paths (const PerfcHeapAnalysis *analysis, const PerfcStoredCensus *previous)
{
    g_autoptr (GHashTable) stored_paths = g_hash_table_new (g_int64_hash, g_int64_equal);
    int64_t stored_count = previous ? CLAMP (previous->path_count, 0, PERFC_CENSUS_PATHS) : 0;
    for (int64_t i = 0; i < stored_count; i++)
        g_hash_table_insert (stored_paths, (void *) &previous->paths[i].hash,
                             (void *) &previous->paths[i].live);
    /* A path that found no room was no larger than the last one stored. */
    int64_t unstored_limit =
        stored_count == PERFC_CENSUS_PATHS ? previous->paths[stored_count - 1].live.weight : 0;

    g_autofree uint64_t *hashes = hash_paths (analysis);
    GArray *grown = g_array_new (FALSE, FALSE, sizeof (PerfcPathGrowth));
    for (guint i = 0; i < analysis->paths->len; i++) {
        const PerfcHeapPath *path = perfc_heap_get_path (analysis, i);
        const PerfcAmount *stored = g_hash_table_lookup (stored_paths, &hashes[i]);
        PerfcPathGrowth growth = { i, path->count - (stored ? MAX (stored->count, 0) : 0),
                                   path->bytes - (stored ? MAX (stored->weight, 0) : 0) };
        if (growth.bytes > (stored ? 0 : MAX (unstored_limit, 0)))
            g_array_append_val (grown, growth);
    }
    g_array_sort (grown, compare_growth);
    return grown;
}

static void
store_paths (PerfcStoredCensus *census, const PerfcHeapAnalysis *analysis)
{
    g_autofree uint64_t *hashes = hash_paths (analysis);
    g_autoptr (GArray) largest = perfc_census_find_grown_paths (analysis, nullptr);
    for (guint i = 0; i < MIN (largest->len, (guint) PERFC_CENSUS_PATHS); i++) {
        const PerfcPathGrowth *path = &g_array_index (largest, PerfcPathGrowth, i);
        census->paths[census->path_count++] =
            (PerfcStoredCensusPath){ hashes[path->path], { .weight = path->bytes, .count = path->count } };
    }
}

PerfcStoredCensus *
perfc_census_build (const PerfcHeapAnalysis *analysis, const PerfcStoredCensus *previous)
{
    PerfcStoredCensus *census = g_new0 (PerfcStoredCensus, 1);
    census->sequence = 2;
    census->head =
        (PerfcCensusHead){ previous ? MIN (previous->head.number, INT64_MAX - 1) + 1 : 1,
                           analysis->graph->start_unix_ns,
                           previous ? previous->head.start_unix_ns : PERFC_UNKNOWN, analysis->graph->pause_ns };
    store_types (census, analysis, previous);
    store_paths (census, analysis);
    return census;
}
