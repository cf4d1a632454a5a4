/* The call trees, which the enter and leave hooks build. Each thread writes a tree of its own, with no lock and
 * no atomic instruction. When the thread ends, the next new thread continues its tree, so nothing is freed and
 * any thread may read the lists below while they grow. */
#pragma once

#include "counters/base/basics.h"
#include "mono-profiler/runtime/mono-api.h"

typedef struct PerfcCallTotals PerfcCallTotals;
typedef struct PerfcCallNode PerfcCallNode;

/* A method in one calling context. */
struct PerfcCallNode {
    /* For the tree's own thread. */
    MonoMethod *method;                        /* the last that was resolved to this node, in @epoch */
    PerfcCallNode *first_child, *next_sibling; /* only the first few children are linked */
    uint32_t epoch;
    int depth;

    int64_t count;
    PerfcCallTotals *totals; /* null for a root */
    PerfcCallNode *parent;   /* null for a root */
    PerfcCallNode *next;

    /* For the recorder thread alone. */
    uint32_t stack_id;
    uint32_t generation_number; /* of the store, in which @stack_id is valid */
    int64_t written_count;
};

/* A method in one tree. Times are in ticks. */
struct PerfcCallTotals {
    int row;
    int active_count; /* its frames on the stack */
    int64_t outermost_start;
    int64_t total;
    int64_t self;
    int64_t slowest;
    PerfcCallTotals *next;
    PerfcCallNode *orphan; /* counts the calls for whose callers there is no memory left */
};

typedef struct PerfcCallTree {
    struct PerfcCallTree *next;
    PerfcCallNode *nodes;
    PerfcCallTotals *totals;
    PerfcCallNode root;
    PerfcCallNode dropped_root; /* stands for callers that are not recorded */
    PerfcCallTotals *running;   /* the method of the innermost frame; only if calls are timed */
    int64_t running_since;
} PerfcCallTree;

/* Sets the enter and leave callbacks on @handle. */
void perfc_call_trees_install (MonoProfilerHandle handle, bool is_timed);
void perfc_call_trees_uninstall (MonoProfilerHandle handle);

PerfcCallTree *perfc_call_trees_get_first (void);
int64_t perfc_call_trees_count_nodes (void);

/* A counter of constant, unspecified frequency. clock_gettime would double the cost of a timed call. */
static inline int64_t
perfc_read_ticks (void)
{
#if defined(__x86_64__)
    return (int64_t) __builtin_ia32_rdtsc ();
#else
    return perfc_now_ns ();
#endif
}
