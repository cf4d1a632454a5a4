/* The thread pool's backlog: its queued items and its busy workers. */
#pragma once

#include "mono-profiler/runtime/thread-registry.h"

/* Whether @thread is a worker that is running work items. False for one that was doing so before a late load.
 */
bool perfc_threadpool_is_busy_worker (PerfcThread *thread);
