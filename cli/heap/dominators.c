/* The algorithm of Lengauer and Tarjan, with path compression. Semi-NCA would be shorter, but is quadratic on a
 * linked list whose items an array also holds.
 *
 * A vertex is a node's number in depth-first preorder, from 1; 0 stands for none. */
#include "cli/heap/dominators.h"

typedef struct {
    uint32_t ancestor; /* the parent in the search tree, until compression moves it */
    uint32_t semidominator;
    uint32_t label; /* the vertex of least semidominator between this one and its ancestor */
} Vertex;

typedef struct {
    uint32_t count;
    uint32_t *nodes; /* of each vertex */
    Vertex *vertices;
    uint32_t *first_predecessors, *predecessors;
} Search;

/* The parent links serve as the stack, and each label holds the vertex's next edge meanwhile. */
static void
number_vertices (Search *self, const PerfcHeapGraph *graph, uint32_t *numbers)
{
    uint32_t entry = perfc_heap_graph_get_entry (graph);
    self->count = numbers[entry] = 1;
    self->nodes[1] = entry;
    self->vertices[1] = (Vertex){ 0, 1, graph->first_edges[entry] };
    for (uint32_t current = 1; current != 0;) {
        Vertex *vertex = &self->vertices[current];
        if (vertex->label == graph->first_edges[self->nodes[current] + 1]) {
            vertex->label = current;
            current = vertex->ancestor;
            continue;
        }
        uint32_t target = graph->targets[vertex->label++];
        if (target == PERFC_NO_NODE || numbers[target] != 0)
            continue;
        numbers[target] = ++self->count;
        self->nodes[self->count] = target;
        self->vertices[self->count] = (Vertex){ current, self->count, graph->first_edges[target] };
        current = self->count;
    }
}

/* Counts each vertex's predecessors if self->predecessors is null, and otherwise stores them. The parent is
 * left out, which is most of a heap's edges. */
static void
scan_predecessors (Search *self, const PerfcHeapGraph *graph, const uint32_t *numbers)
{
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t source = numbers[node];
        for (uint32_t edge = graph->first_edges[node]; source != 0 && edge < graph->first_edges[node + 1];
             edge++) {
            uint32_t target = graph->targets[edge] == PERFC_NO_NODE ? 0 : numbers[graph->targets[edge]];
            if (target == 0 || self->vertices[target].ancestor == source)
                continue;
            if (self->predecessors)
                self->predecessors[--self->first_predecessors[target]] = source;
            else
                self->first_predecessors[target]++;
        }
    }
}

static void
list_predecessors (Search *self, const PerfcHeapGraph *graph, const uint32_t *numbers)
{
    self->first_predecessors = g_new0 (uint32_t, (size_t) self->count + 2);
    scan_predecessors (self, graph, numbers);
    for (uint32_t vertex = 1; vertex <= self->count + 1; vertex++)
        self->first_predecessors[vertex] += self->first_predecessors[vertex - 1];
    self->predecessors = g_new (uint32_t, (size_t) self->first_predecessors[self->count + 1] + 1);
    scan_predecessors (self, graph, numbers);
}

/* The vertex of least semidominator on the path from @start up through the vertices above @last_unlinked. The
 * ancestor links are reversed on the way up, so that the way down needs no stack. */
static uint32_t
evaluate (Vertex *vertices, uint32_t start, uint32_t last_unlinked)
{
    if (start <= last_unlinked)
        return start;
    uint32_t top = start, below = 0;
    while (vertices[top].ancestor > last_unlinked) {
        uint32_t next = vertices[top].ancestor;
        vertices[top].ancestor = below;
        below = top;
        top = next;
    }
    while (below != 0) {
        Vertex *vertex = &vertices[below];
        uint32_t next = vertex->ancestor;
        if (vertices[vertices[top].label].semidominator < vertices[vertex->label].semidominator)
            vertex->label = vertices[top].label;
        vertex->ancestor = vertices[top].ancestor;
        top = below;
        below = next;
    }
    return vertices[start].label;
}

/* Each element of the result is first the head of its vertex's bucket, then the link to the next vertex in its
 * semidominator's bucket, and last its dominator. */
static uint32_t *
find_vertex_dominators (const Search *self)
{
    Vertex *vertices = self->vertices;
    uint32_t *links = g_new0 (uint32_t, (size_t) self->count + 1);
    for (uint32_t current = self->count; current > 0; current--) {
        for (uint32_t member = links[current], next; member != 0; member = next) {
            next = links[member];
            uint32_t least = evaluate (vertices, member, current);
            links[member] = vertices[least].semidominator < current ? least : current;
        }
        uint32_t semidominator = vertices[current].ancestor;
        for (uint32_t i = self->first_predecessors[current]; i < self->first_predecessors[current + 1]; i++) {
            /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): first_predecessors bounds the index */
            uint32_t least = evaluate (vertices, self->predecessors[i], current);
            semidominator = MIN (semidominator, vertices[least].semidominator);
        }
        vertices[current].semidominator = semidominator;
        links[current] = links[semidominator];
        links[semidominator] = current;
    }
    for (uint32_t vertex = 2; vertex <= self->count; vertex++)
        if (links[vertex] != vertices[vertex].semidominator)
            links[vertex] = links[links[vertex]];
    return links;
}

uint32_t *
perfc_heap_find_dominators (const PerfcHeapGraph *graph)
{
    uint32_t *nodes = g_new (uint32_t, (size_t) graph->node_count + 1);
    Search search = { .nodes = nodes, .vertices = g_new0 (Vertex, (size_t) graph->node_count + 1) };
    uint32_t *numbers = g_new0 (uint32_t, graph->node_count);
    number_vertices (&search, graph, numbers);
    list_predecessors (&search, graph, numbers);
    g_free (numbers);

    uint32_t *vertex_dominators = find_vertex_dominators (&search);
    g_free (search.vertices);
    g_free (search.first_predecessors);
    g_free (search.predecessors);

    uint32_t *dominators = g_new (uint32_t, graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++)
        dominators[node] = PERFC_NO_NODE;
    for (uint32_t vertex = 2; vertex <= search.count; vertex++)
        dominators[nodes[vertex]] = nodes[vertex_dominators[vertex]];
    g_free (nodes);
    g_free (vertex_dominators);
    return dominators;
}
