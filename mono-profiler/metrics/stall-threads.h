/* Which threads are in each kind of stall at this instant. Nothing here calls Mono or stops a thread. */
#pragma once

#include "counters/model/stalls.h"
#include "mono-profiler/runtime/wait-graph.h"

/* Returns a GArray of int indexes into @threads, which is empty if there is no such stall. The registry is
 * locked. @graph is of @threads; null means that no thread waits for a monitor. */
GArray *perfc_stall_find_threads (PerfcStallKind kind, const PerfcThreadList *threads,
                                  const PerfcWaitGraph *graph);
