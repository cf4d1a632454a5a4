/* The tree of paths from the roots. Each reachable object is counted under one path: the shortest from a root
 * of the first kind that reaches it. Paths with the same types and fields are one. */
#pragma once

#include "cli/heap/graph.h"

constexpr uint32_t PERFC_NO_PATH = UINT32_MAX;

/* The first paths are those of the roots, in their order. Each other comes after its parent. */
typedef struct {
    uint32_t parent; /* PERFC_NO_PATH for a root's */
    uint32_t field;  /* of the parent's type */
    uint32_t type;
    uint32_t root;
    uint32_t depth;
    bool is_recursive; /* it also stands for longer paths that come back to its type, as in a linked list */

    /* Of the objects at the end of the path. Slot bytes include the padding of each object in the heap. */
    int64_t count, bytes, slot_bytes;
    int64_t shared_count, shared_slot_bytes; /* of those that another root also reaches */
    int64_t retained_bytes;

    /* Of this path and those that extend it. */
    int64_t total_count, total_slot_bytes, total_shared_slot_bytes;
    uint32_t largest_child;
} PerfcHeapPath;

/* Returns an array of PerfcHeapPath with no amounts yet, and stores the path of each node, or PERFC_NO_PATH, in
 * @node_paths. */
GArray *perfc_heap_find_paths (PerfcHeapGraph *graph, uint32_t *node_paths);
