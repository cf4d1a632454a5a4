/* Who waits for whose monitor, and the deadlocks among them. It stops no thread and does not call Mono, so any
 * thread may build one, as the ticker does. It costs one system call for each waiting thread. */
#pragma once

#include "mono-profiler/runtime/thread-registry.h"

/* Indexes are those of the list of threads from which it was built. */
typedef struct {
    const void **monitors; /* the monitor that each thread is waiting to enter, or null */
    int *owner_indexes;    /* that monitor's owner, or -1 */
    GPtrArray *deadlocks;  /* of GArray of int indexes; each thread waits for the next, with no timeout */
} PerfcWaitGraph;

/* With the registry locked. */
PerfcWaitGraph *perfc_wait_graph_new (const PerfcThreadList *threads);
void perfc_wait_graph_free (PerfcWaitGraph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcWaitGraph, perfc_wait_graph_free)
