#include "cli/heap/analysis.h"

#include "cli/heap/dominators.h"
#include "cli/heap/dump-reader.h"
#include "cli/heap/reachability.h"
#include "cli/heap/type-names.h"

/* A main path goes on while one child has at least this share of the root's bytes. */
constexpr int64_t MAIN_PATH_PERCENT = 15;
constexpr guint MAX_SUGGESTIONS = 5;

typedef struct {
    PerfcHeapAnalysis *analysis;
    const PerfcHeapGraph *graph;
    const uint32_t *dominators, *node_paths;
    int64_t *retained_bytes;               /* for each node */
    uint32_t *open_by_type, *open_by_path; /* how many dominators of the current object have each */
    bool is_shared;                        /* the current object has no root among its dominators */
} Traversal;

static PerfcHeapPath *
get_path (PerfcHeapAnalysis *self, uint32_t index)
{
    return &g_array_index (self->paths, PerfcHeapPath, index);
}

bool
perfc_heap_is_path_alive (const PerfcHeapAnalysis *self, uint32_t path)
{
    return perfc_heap_get_path_root (self, path)->kind != PERFC_HEAP_ROOT_FINALIZER_QUEUE;
}

static void
enter_node (Traversal *self, uint32_t node)
{
    const PerfcHeapGraph *graph = self->graph;
    if (self->dominators[node] == perfc_heap_graph_get_entry (graph))
        self->is_shared = node < graph->object_count;
    if (node >= graph->object_count)
        return;
    PerfcHeapPath *path = get_path (self->analysis, self->node_paths[node]);
    int64_t slot_size = self->retained_bytes[node] = perfc_heap_graph_get_slot_size (graph, node);
    path->count++;
    path->bytes += perfc_heap_graph_get_size (graph, node);
    path->slot_bytes += slot_size;
    path->shared_count += self->is_shared;
    path->shared_slot_bytes += self->is_shared ? slot_size : 0;
    self->open_by_type[path->type]++;
    self->open_by_path[self->node_paths[node]]++;
}

static void
leave_node (Traversal *self, uint32_t node)
{
    int64_t retained = self->retained_bytes[node];
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a dominator is a node of the graph */
    self->retained_bytes[self->dominators[node]] += retained;
    if (node >= self->graph->object_count)
        return;
    uint32_t path_index = self->node_paths[node];
    PerfcHeapPath *path = get_path (self->analysis, path_index);
    if (--self->open_by_path[path_index] == 0)
        path->retained_bytes += retained;
    if (--self->open_by_type[path->type] == 0 && perfc_heap_is_path_alive (self->analysis, path_index))
        self->analysis->types[path->type].retained_bytes += retained;
}

static void
traverse_dominator_tree (Traversal *self)
{
    uint32_t node_count = self->graph->node_count, entry = perfc_heap_graph_get_entry (self->graph);
    g_autofree uint32_t *next_children = g_new (uint32_t, node_count), *siblings = g_new (uint32_t, node_count);
    for (uint32_t node = 0; node < node_count; node++)
        next_children[node] = PERFC_NO_NODE;
    for (uint32_t node = node_count; node-- > 0;) {
        if (self->dominators[node] != PERFC_NO_NODE) {
            siblings[node] = next_children[self->dominators[node]];
            next_children[self->dominators[node]] = node;
        }
    }
    for (uint32_t node = entry; node != entry || next_children[entry] != PERFC_NO_NODE;) {
        uint32_t child = next_children[node];
        if (child == PERFC_NO_NODE) {
            leave_node (self, node);
            node = self->dominators[node];
        } else {
            next_children[node] = siblings[child];
            enter_node (self, node = child);
        }
    }
}

/* For each root, follows the reference from under another root to the object that retains the most. */
static void
find_other_roots (const Traversal *self)
{
    PerfcHeapAnalysis *analysis = self->analysis;
    const PerfcHeapGraph *graph = self->graph;
    uint32_t entry = perfc_heap_graph_get_entry (graph);
    g_autofree int64_t *largest = g_new0 (int64_t, graph->roots->len);
    for (guint i = 0; i < graph->roots->len; i++)
        analysis->other_roots[i] = PERFC_NO_PATH;
    for (uint32_t node = 0; node < entry; node++) {
        if (self->node_paths[node] == PERFC_NO_PATH)
            continue;
        for (uint32_t edge = graph->first_edges[node]; edge < graph->first_edges[node + 1]; edge++) {
            uint32_t target = graph->targets[edge];
            if (target == PERFC_NO_NODE || self->dominators[target] != entry)
                continue;
            uint32_t root = get_path (analysis, self->node_paths[target])->root;
            uint32_t other_root = get_path (analysis, self->node_paths[node])->root;
            if (other_root != root && self->retained_bytes[target] > largest[root]) {
                largest[root] = self->retained_bytes[target];
                analysis->other_roots[root] = other_root;
            }
        }
    }
}

static void
sum_paths (PerfcHeapAnalysis *self)
{
    for (uint32_t i = self->paths->len; i-- > 0;) {
        PerfcHeapPath *path = get_path (self, i);
        PerfcHeapTotal *total = perfc_heap_is_path_alive (self, i) ? &self->alive : &self->awaiting_finalizers;
        *total = (PerfcHeapTotal){ total->count + path->count, total->bytes + path->bytes,
                                   total->slot_bytes + path->slot_bytes };
        if (perfc_heap_is_path_alive (self, i)) {
            self->types[path->type].count += path->count;
            self->types[path->type].bytes += path->bytes;
        }
        path->total_count += path->count;
        path->total_slot_bytes += path->slot_bytes;
        path->total_shared_slot_bytes += path->shared_slot_bytes;
        if (path->parent == PERFC_NO_PATH)
            continue;
        PerfcHeapPath *parent = get_path (self, path->parent);
        parent->total_count += path->total_count;
        parent->total_slot_bytes += path->total_slot_bytes;
        parent->total_shared_slot_bytes += path->total_shared_slot_bytes;
        if (parent->largest_child == PERFC_NO_PATH ||
            path->total_slot_bytes >= get_path (self, parent->largest_child)->total_slot_bytes)
            parent->largest_child = i;
    }
}

/* Each array is freed after its last use, which bounds the peak memory. */
PerfcHeapAnalysis *
perfc_heap_analyze (PerfcHeapGraph *graph)
{
    perfc_heap_resolve_conditional_edges (graph);
    g_autofree uint32_t *dominators = perfc_heap_find_dominators (graph);
    g_autofree uint32_t *node_paths = g_new (uint32_t, graph->node_count);
    guint type_count = graph->type_names.strings->len;
    PerfcHeapAnalysis *self = g_new (PerfcHeapAnalysis, 1);
    *self = (PerfcHeapAnalysis){ graph, perfc_heap_find_paths (graph, node_paths),
                                 g_new0 (PerfcHeapTypeTotal, type_count), g_new (uint32_t, graph->roots->len) };
    g_clear_pointer (&graph->types, g_free);
    g_clear_pointer (&graph->fields, g_free);

    g_autofree int64_t *retained_bytes = g_new0 (int64_t, graph->node_count);
    g_autofree uint32_t *open_by_type = g_new0 (uint32_t, type_count);
    g_autofree uint32_t *open_by_path = g_new0 (uint32_t, self->paths->len);
    Traversal traversal = { self, graph, dominators, node_paths, retained_bytes, open_by_type, open_by_path };
    traverse_dominator_tree (&traversal);
    find_other_roots (&traversal);
    sum_paths (self);
    g_clear_pointer (&graph->word_counts, g_free);
    g_clear_pointer (&graph->padding_word_counts, g_free);
    g_clear_pointer (&graph->first_edges, g_free);
    g_clear_pointer (&graph->targets, g_free);
    return self;
}

PerfcHeapAnalysis *
perfc_heap_analyze_dump (GString *dump, const char *name, GError **error)
{
    PerfcHeapGraph *graph = perfc_heap_dump_parse (dump, name, error);
    g_string_free (dump, TRUE);
    return graph ? perfc_heap_analyze (graph) : nullptr;
}

void
perfc_heap_analysis_free (PerfcHeapAnalysis *self)
{
    perfc_heap_graph_free (self->graph);
    g_array_unref (self->paths);
    g_free (self->types);
    g_free (self->other_roots);
    g_free (self);
}

static int
compare_total_slot_bytes (const void *first, const void *second, void *analysis)
{
    int64_t a = perfc_heap_get_path (analysis, *(const uint32_t *) first)->total_slot_bytes;
    int64_t b = perfc_heap_get_path (analysis, *(const uint32_t *) second)->total_slot_bytes;
    return (a < b) - (a > b);
}

GArray *
perfc_heap_rank_roots (const PerfcHeapAnalysis *self)
{
    GArray *roots = g_array_new (FALSE, FALSE, sizeof (uint32_t));
    for (uint32_t i = 0; i < self->graph->roots->len; i++)
        if (perfc_heap_get_path (self, i)->count > 0)
            g_array_append_val (roots, i);
    g_array_sort_with_data (roots, compare_total_slot_bytes, (void *) self);
    return roots;
}

uint32_t
perfc_heap_find_main_path (const PerfcHeapAnalysis *self, uint32_t root_index)
{
    int64_t threshold = perfc_heap_get_path (self, root_index)->total_slot_bytes * MAIN_PATH_PERCENT / 100;
    for (uint32_t index = root_index;;) {
        uint32_t child = perfc_heap_get_path (self, index)->largest_child;
        if (child == PERFC_NO_PATH || perfc_heap_get_path (self, child)->total_slot_bytes < threshold)
            return index;
        index = child;
    }
}

static int
compare_bytes (const void *first, const void *second, void *analysis)
{
    int64_t a = perfc_heap_get_path (analysis, *(const uint32_t *) first)->bytes;
    int64_t b = perfc_heap_get_path (analysis, *(const uint32_t *) second)->bytes;
    return (a < b) - (a > b);
}

char *
perfc_heap_list_similar_types (const PerfcHeapAnalysis *self, const char *type_name)
{
    GString *similar = g_string_new (nullptr);
    g_autofree char *needle = g_ascii_strdown (type_name, -1);
    for (guint i = 0, count = 0; i < self->graph->type_names.strings->len && count < MAX_SUGGESTIONS; i++) {
        const char *name = perfc_string_table_get (&self->graph->type_names, i);
        g_autofree char *lowercase = g_ascii_strdown (name, -1);
        if (self->types[i].count > 0 && strstr (lowercase, needle))
            g_string_append_printf (similar, "%s%s", count++ == 0 ? "" : ", ", name);
    }
    return g_string_free (similar, similar->len == 0);
}

GArray *
perfc_heap_find_paths_to_type (const PerfcHeapAnalysis *self, const char *type_name)
{
    g_autofree bool *matches = perfc_match_type_names (self->graph->type_names.strings, type_name);
    GArray *paths = g_array_new (FALSE, FALSE, sizeof (uint32_t));
    for (uint32_t i = 0; i < self->paths->len; i++)
        if (perfc_heap_get_path (self, i)->count > 0 && matches[perfc_heap_get_path (self, i)->type])
            g_array_append_val (paths, i);
    g_array_sort_with_data (paths, compare_bytes, (void *) self);
    return paths;
}
