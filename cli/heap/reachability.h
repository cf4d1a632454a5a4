#pragma once

#include "cli/heap/graph.h"

/* Makes the edges those that retain. It adds an edge from the key to the value of each ephemeron whose table is
 * reachable, and removes each edge from garbage in the finalizer queue to a live object. */
void perfc_heap_resolve_conditional_edges (PerfcHeapGraph *graph);
