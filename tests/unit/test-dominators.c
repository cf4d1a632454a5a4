#include "cli/heap/dominators.h"
#include "tests/unit/suite.h"

constexpr uint32_t MAX_NODES = 40;
constexpr uint32_t MAX_DEGREE = 5;

static void
/* NOLINTNEXTLINE(misc-no-recursion): the graphs are small */
mark_reachable (const PerfcHeapGraph *graph, uint32_t node, uint32_t removed, bool *is_reachable)
{
    if (node == PERFC_NO_NODE || node == removed || is_reachable[node])
        return;
    is_reachable[node] = true;
    for (uint32_t edge = graph->first_edges[node]; edge < graph->first_edges[node + 1]; edge++)
        mark_reachable (graph, graph->targets[edge], removed, is_reachable);
}

/* By the definition: a node dominates those that its removal makes unreachable, and the immediate dominator is
 * the one that dominates the fewest. */
static void
find_dominators_naively (const PerfcHeapGraph *graph, uint32_t *dominators)
{
    uint32_t entry = perfc_heap_graph_get_entry (graph), fewest[MAX_NODES];
    bool is_reachable[MAX_NODES] = {};
    mark_reachable (graph, entry, PERFC_NO_NODE, is_reachable);
    for (uint32_t node = 0; node < graph->node_count; node++)
        dominators[node] = fewest[node] = PERFC_NO_NODE;
    for (uint32_t removed = 0; removed < graph->node_count; removed++) {
        bool remains[MAX_NODES] = {};
        mark_reachable (graph, entry, removed, remains);
        uint32_t lost_count = 0;
        for (uint32_t node = 0; node < graph->node_count; node++)
            lost_count += is_reachable[node] && !remains[node];
        for (uint32_t node = 0; node < graph->node_count; node++) {
            if (node != removed && is_reachable[node] && !remains[node] && lost_count < fewest[node]) {
                fewest[node] = lost_count;
                dominators[node] = removed;
            }
        }
    }
}

START_TEST (equal_those_of_the_naive_algorithm)
{
    g_autoptr (GRand) random = g_rand_new_with_seed (13);
    for (int round = 0; round < (g_getenv ("PERFC_STRESS") ? 500'000 : 10'000); round++) {
        uint32_t first_edges[MAX_NODES + 1], targets[MAX_NODES * MAX_DEGREE], edge_count = 0;
        PerfcHeapGraph graph = { .node_count = 1 + g_rand_int (random) % MAX_NODES,
                                 .first_edges = first_edges,
                                 .targets = targets };
        uint32_t max_degree = 1 + g_rand_int (random) % MAX_DEGREE, span = 3 + g_rand_int (random) % MAX_NODES;
        for (uint32_t node = 0; node < graph.node_count; node++) {
            first_edges[node] = edge_count;
            /* A short span makes deep graphs. */
            for (uint32_t degree = 1 + g_rand_int (random) % max_degree; degree > 0; degree--) {
                uint32_t target =
                    (node + MAX_NODES * graph.node_count + 1 - g_rand_int (random) % span) % graph.node_count;
                targets[edge_count++] = g_rand_int (random) % 16 == 0 ? PERFC_NO_NODE : target;
            }
        }
        first_edges[graph.node_count] = edge_count;

        uint32_t expected[MAX_NODES];
        find_dominators_naively (&graph, expected);
        g_autofree uint32_t *dominators = perfc_heap_find_dominators (&graph);
        if (memcmp (dominators, expected, graph.node_count * sizeof (uint32_t)) != 0)
            ck_abort_msg ("the dominators of round %d differ", round);
    }
}
END_TEST

/* Each node of a list also refers to an item that the entry node holds, which is quadratic for simpler
 * algorithms. */
START_TEST (take_neither_deep_recursion_nor_quadratic_time)
{
    constexpr uint32_t LENGTH = 1'000'000;
    constexpr uint32_t ENTRY = 2 * LENGTH;
    g_autofree uint32_t *first_edges = g_new (uint32_t, ENTRY + 2), *targets = g_new (uint32_t, 3 * LENGTH + 1);
    uint32_t edge_count = 0;
    for (uint32_t node = 0; node <= ENTRY; node++) {
        first_edges[node] = edge_count;
        if (node < LENGTH) {
            targets[edge_count++] = node + 1 < LENGTH ? node + 1 : 0;
            targets[edge_count++] = LENGTH + node;
        }
    }
    targets[edge_count++] = 0;
    for (uint32_t item = LENGTH; item < ENTRY; item++)
        targets[edge_count++] = item;
    first_edges[ENTRY + 1] = edge_count;

    g_autofree uint32_t *dominators = perfc_heap_find_dominators (
        &(PerfcHeapGraph){ .node_count = ENTRY + 1, .first_edges = first_edges, .targets = targets });
    ck_assert_uint_eq (dominators[LENGTH - 1], LENGTH - 2);
    ck_assert_uint_eq (dominators[ENTRY - 1], ENTRY);
}
END_TEST

PERFC_SUITE ("dominators", equal_those_of_the_naive_algorithm, take_neither_deep_recursion_nor_quadratic_time)
