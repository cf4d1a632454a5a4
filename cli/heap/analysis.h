/* What a heap dump says: the amounts by type and by path, with retained sizes. */
#pragma once

#include "cli/heap/paths.h"

/* Of live objects. */
typedef struct {
    int64_t count, bytes;
    int64_t retained_bytes;
} PerfcHeapTypeTotal;

typedef struct {
    int64_t count, bytes, slot_bytes;
} PerfcHeapTotal;

/* A retained size is the slot bytes of some objects and of all that they dominate, each counted once. */
typedef struct {
    PerfcHeapGraph *graph;     /* its names and roots; the arrays of objects and edges have been freed */
    GArray *paths;             /* of PerfcHeapPath */
    PerfcHeapTypeTotal *types; /* for each type name */
    uint32_t *other_roots; /* for each root, another that reaches most of what it shares, or PERFC_NO_PATH */
    PerfcHeapTotal alive;
    PerfcHeapTotal awaiting_finalizers;
} PerfcHeapAnalysis;

/* Takes @graph. */
PerfcHeapAnalysis *perfc_heap_analyze (PerfcHeapGraph *graph);

/* Takes @dump, and frees it as soon as it has been parsed. @name is for the error. */
PerfcHeapAnalysis *perfc_heap_analyze_dump (GString *dump, const char *name, GError **error);

void perfc_heap_analysis_free (PerfcHeapAnalysis *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcHeapAnalysis, perfc_heap_analysis_free)

static inline const PerfcHeapPath *
perfc_heap_get_path (const PerfcHeapAnalysis *self, uint32_t index)
{
    return &g_array_index (self->paths, PerfcHeapPath, index);
}

static inline const PerfcHeapRoot *
perfc_heap_get_path_root (const PerfcHeapAnalysis *self, uint32_t index)
{
    return perfc_heap_graph_get_root (self->graph, perfc_heap_get_path (self, index)->root);
}

/* False for a path to garbage that waits for a finalizer. */
bool perfc_heap_is_path_alive (const PerfcHeapAnalysis *self, uint32_t path);

/* The indexes, as guint32, of the roots that hold any object, by total_slot_bytes. */
GArray *perfc_heap_rank_roots (const PerfcHeapAnalysis *self);

/* The path from the root @root_index to where most of its bytes are. */
uint32_t perfc_heap_find_main_path (const PerfcHeapAnalysis *self, uint32_t root_index);

/* The indexes of the paths to the objects of a type, by bytes. @type_name is a full name, or one without
 * namespaces. */
GArray *perfc_heap_find_paths_to_type (const PerfcHeapAnalysis *self, const char *type_name);

/* A few live types whose names contain @type_name, separated by commas; or null. */
char *perfc_heap_list_similar_types (const PerfcHeapAnalysis *self, const char *type_name);
