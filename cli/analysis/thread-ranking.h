/* The order in which people see threads. */
#pragma once

#include "counters/segment/snapshot.h"

/* The rows of the thread table by recent CPU use, unless the process has exited, and then by total CPU time.
 * Their text belongs to @snapshot. */
GArray *perfc_rank_threads_by_cpu (const PerfcSnapshot *snapshot);
