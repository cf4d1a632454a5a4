#pragma once

#include "cli/heap/graph.h"

/* For each node, its immediate dominator with respect to the entry node: the last node that every path to it
 * passes through. PERFC_NO_NODE for the entry node and for those that it does not reach.
 *
 * It reads only node_count, first_edges and targets. It takes O(edges * log nodes) time and does not recurse.
 */
uint32_t *perfc_heap_find_dominators (const PerfcHeapGraph *graph);
