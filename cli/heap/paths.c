#include "cli/heap/paths.h"

/* Beyond either limit, a path keeps only its root and its last type. */
constexpr uint32_t MAX_DEPTH = 48;
constexpr uint32_t MAX_STEPS = 200'000;

/* Where the references from one path through one field to one type lead. */
typedef struct {
    uint32_t parent, field, type;
    uint32_t path;
} Step;

typedef struct {
    PerfcHeapGraph *graph;
    GArray *paths;
    GHashTable *steps;
    Step recent_steps[256];
    uint32_t elided_field;
} Builder;

static guint
hash_step (const void *key)
{
    const Step *step = key;
    return (guint) perfc_scatter (((uint64_t) step->parent << 32 | step->type) * 31 + step->field, 32);
}

static gboolean
are_steps_equal (const void *first, const void *second)
{
    const Step *a = first, *b = second;
    return a->parent == b->parent && a->field == b->field && a->type == b->type;
}

static PerfcHeapPath *
get_path (const Builder *self, uint32_t index)
{
    return &g_array_index (self->paths, PerfcHeapPath, index);
}

/* The path that @step comes back to, or PERFC_NO_PATH. An array or a collection often holds another of its own
 * type for an unrelated purpose, so it takes a direct reference or a third occurrence to fold those. */
static uint32_t
find_recursion (const Builder *self, const Step *step)
{
    const char *name = perfc_string_table_get (&self->graph->type_names, step->type);
    bool is_container = g_str_has_suffix (name, "]") || g_str_has_prefix (name, "System.");
    uint32_t nearest = PERFC_NO_PATH;
    for (uint32_t index = step->parent; index != PERFC_NO_PATH; index = get_path (self, index)->parent) {
        if (get_path (self, index)->type != step->type)
            continue;
        if (nearest != PERFC_NO_PATH)
            return nearest;
        if (!is_container || index == step->parent)
            return index;
        nearest = index;
    }
    return PERFC_NO_PATH;
}

static uint32_t
add_path (Builder *self, const Step *step)
{
    const PerfcHeapPath *parent = get_path (self, step->parent);
    PerfcHeapPath path = { step->parent, step->field,       step->type,
                           parent->root, parent->depth + 1, .largest_child = PERFC_NO_PATH };
    g_array_append_val (self->paths, path);
    return self->paths->len - 1;
}

static uint32_t
resolve_step (Builder *self, Step step)
{
    const Step *known = g_hash_table_lookup (self->steps, &step);
    if (known)
        return known->path;
    bool has_room = g_hash_table_size (self->steps) < MAX_STEPS;
    step.path = find_recursion (self, &step);
    if (step.path != PERFC_NO_PATH) {
        get_path (self, step.path)->is_recursive = true;
    } else if (has_room && get_path (self, step.parent)->depth < MAX_DEPTH) {
        step.path = add_path (self, &step);
    } else {
        step = (Step){ get_path (self, step.parent)->root, self->elided_field, step.type };
        if ((known = g_hash_table_lookup (self->steps, &step)))
            return known->path;
        step.path = add_path (self, &step);
        has_room = true;
    }
    if (has_room)
        g_hash_table_add (self->steps, g_memdup2 (&step, sizeof step));
    return step.path;
}

static inline uint32_t
follow_step (Builder *self, Step step)
{
    Step *recent = &self->recent_steps[hash_step (&step) % G_N_ELEMENTS (self->recent_steps)];
    if (!are_steps_equal (recent, &step)) {
        step.path = resolve_step (self, step);
        *recent = step;
    }
    return recent->path;
}

/* From the @length root nodes in @queue. */
static void
search_breadth_first (Builder *self, uint32_t *queue, uint32_t length, uint32_t *node_paths)
{
    const PerfcHeapGraph *graph = self->graph;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t node = queue[i], path = node_paths[node];
        for (uint32_t edge = graph->first_edges[node]; edge < graph->first_edges[node + 1]; edge++) {
            uint32_t target = graph->targets[edge];
            if (target == PERFC_NO_NODE || node_paths[target] != PERFC_NO_PATH)
                continue;
            Step step = { path, graph->fields[edge], graph->types[target] };
            node_paths[target] = node < graph->object_count ? follow_step (self, step) : path;
            queue[length++] = target;
        }
    }
}

/* Statics and thread statics are searched together; each other kind after the one before it. */
static bool
starts_search (const PerfcHeapGraph *graph, uint32_t root_index)
{
    if (root_index == graph->roots->len)
        return true;
    PerfcHeapRootKind kind = perfc_heap_graph_get_root (graph, root_index)->kind;
    return kind > PERFC_HEAP_ROOT_THREAD_STATIC &&
           kind != perfc_heap_graph_get_root (graph, root_index - 1)->kind;
}

GArray *
perfc_heap_find_paths (PerfcHeapGraph *graph, uint32_t *node_paths)
{
    g_autoptr (GHashTable) steps = g_hash_table_new_full (hash_step, are_steps_equal, g_free, nullptr);
    Builder builder = { graph, g_array_new (FALSE, FALSE, sizeof (PerfcHeapPath)), steps,
                        .elided_field = perfc_string_table_intern (&graph->field_names, "[...]") };
    for (size_t i = 0; i < G_N_ELEMENTS (builder.recent_steps); i++)
        builder.recent_steps[i].parent = PERFC_NO_PATH;
    for (uint32_t node = 0; node < graph->node_count; node++)
        node_paths[node] = PERFC_NO_PATH;
    for (uint32_t i = 0; i < graph->roots->len; i++) {
        PerfcHeapPath path = { PERFC_NO_PATH, 0, perfc_heap_graph_get_root (graph, i)->type, i,
                               .largest_child = PERFC_NO_PATH };
        g_array_append_val (builder.paths, path);
        node_paths[graph->object_count + i] = i;
    }

    g_autofree uint32_t *queue = g_new (uint32_t, graph->node_count);
    for (uint32_t root = 0, length = 0; root < graph->roots->len; root++) {
        queue[length++] = graph->object_count + root;
        if (starts_search (graph, root + 1)) {
            search_breadth_first (&builder, queue, length, node_paths);
            length = 0;
        }
    }
    return builder.paths;
}
