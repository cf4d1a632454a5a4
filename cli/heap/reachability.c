#include "cli/heap/reachability.h"

/* The most edges to search for the field that holds a ConditionalWeakTable. */
constexpr uint32_t MAX_HOLDER_EDGES = 256;

typedef enum : uint8_t {
    UNREACHED,
    ALIVE,
    AWAITS_FINALIZER,
} State;

typedef struct {
    PerfcHeapGraph *graph;
    State *states, current_state;
    uint32_t *referrers; /* for each node that has been reached, the node that it was reached from */
    uint32_t *queue, queue_length, visited_count;
    GHashTable *tables; /* from a table to its first ephemeron */
    bool *is_table_type;
} Marker;

static void
follow_edge (Marker *self, uint32_t source, uint32_t edge)
{
    uint32_t target = self->graph->targets[edge];
    if (target == PERFC_NO_NODE)
        return;
    if (self->states[target] == UNREACHED) {
        self->states[target] = self->current_state;
        self->referrers[target] = source;
        self->queue[self->queue_length++] = target;
    } else if (self->states[source] == AWAITS_FINALIZER && self->states[target] == ALIVE) {
        self->graph->targets[edge] = PERFC_NO_NODE;
    }
}

/* The array of ephemerons is a member of the ConditionalWeakTable, and this names what refers to that. */
static char *
describe_table (const Marker *self, uint32_t table)
{
    const PerfcHeapGraph *graph = self->graph;
    uint32_t owner = self->referrers[table];
    uint32_t holder = owner < graph->object_count ? self->referrers[owner] : owner;
    if (holder >= graph->object_count)
        return g_strdup_printf ("[ConditionalWeakTable %s]",
                                perfc_heap_graph_get_root (graph, holder - graph->object_count)->name);
    uint32_t first = graph->first_edges[holder],
             end = MIN (graph->first_edges[holder + 1], first + MAX_HOLDER_EDGES);
    for (uint32_t edge = first; edge < end; edge++) {
        const char *field = perfc_string_table_get (&graph->field_names, graph->fields[edge]);
        if (graph->targets[edge] == owner && *field && *field != '[')
            return g_strdup_printf ("[ConditionalWeakTable %s.%s]",
                                    perfc_string_table_get (&graph->type_names, graph->types[holder]), field);
    }
    return g_strdup ("[ConditionalWeakTable]");
}

static void
enable_ephemerons (Marker *self, uint32_t table)
{
    PerfcHeapGraph *graph = self->graph;
    const PerfcEphemeron *ephemeron = g_hash_table_lookup (self->tables, GUINT_TO_POINTER (table));
    if (!ephemeron)
        return;
    g_autofree char *description = describe_table (self, table);
    uint32_t field = perfc_string_table_intern (&graph->field_names, description);
    const PerfcEphemeron *end = &g_array_index (graph->ephemerons, PerfcEphemeron, graph->ephemerons->len);
    for (; ephemeron < end && ephemeron->table == table; ephemeron++) {
        /* A live key does not keep its value alive once the table is garbage. */
        if (self->current_state == AWAITS_FINALIZER && self->states[ephemeron->key] == ALIVE)
            continue;
        graph->targets[ephemeron->edge] = ephemeron->value;
        graph->fields[ephemeron->edge] = field;
        if (self->states[ephemeron->key] != UNREACHED)
            follow_edge (self, ephemeron->key, ephemeron->edge);
    }
}

static void
mark_from_roots (Marker *self, State state)
{
    const PerfcHeapGraph *graph = self->graph;
    self->current_state = state;
    for (guint i = 0; i < graph->roots->len; i++) {
        bool is_queue = perfc_heap_graph_get_root (graph, i)->kind == PERFC_HEAP_ROOT_FINALIZER_QUEUE;
        if (is_queue == (state == AWAITS_FINALIZER)) {
            self->states[graph->object_count + i] = state;
            self->queue[self->queue_length++] = graph->object_count + i;
        }
    }
    while (self->visited_count < self->queue_length) {
        uint32_t node = self->queue[self->visited_count++];
        for (uint32_t edge = graph->first_edges[node]; edge < graph->first_edges[node + 1]; edge++)
            follow_edge (self, node, edge);
        if (node < graph->object_count && self->is_table_type[graph->types[node]])
            enable_ephemerons (self, node);
    }
}

static int
compare_tables (const void *first, const void *second)
{
    uint32_t a = ((const PerfcEphemeron *) first)->table, b = ((const PerfcEphemeron *) second)->table;
    return (a > b) - (a < b);
}

void
perfc_heap_resolve_conditional_edges (PerfcHeapGraph *graph)
{
    g_autofree State *states = g_new0 (State, graph->node_count);
    g_autofree uint32_t *referrers = g_new (uint32_t, graph->node_count);
    g_autofree uint32_t *queue = g_new (uint32_t, graph->node_count);
    g_autofree bool *is_table_type = g_new0 (bool, graph->type_names.strings->len);
    g_autoptr (GHashTable) tables = g_hash_table_new (nullptr, nullptr);
    g_array_sort (graph->ephemerons, compare_tables);
    for (guint i = graph->ephemerons->len; i-- > 0;) {
        PerfcEphemeron *ephemeron = &g_array_index (graph->ephemerons, PerfcEphemeron, i);
        is_table_type[graph->types[ephemeron->table]] = true;
        g_hash_table_insert (tables, GUINT_TO_POINTER (ephemeron->table), ephemeron);
    }
    Marker marker = { graph,          states,           .referrers = referrers,
                      .queue = queue, .tables = tables, .is_table_type = is_table_type };
    mark_from_roots (&marker, ALIVE);
    mark_from_roots (&marker, AWAITS_FINALIZER);
}
