/* Managed threads: a row for each, and the sum of what they have allocated. */
#pragma once

#include "mono-profiler/runtime/thread-registry.h"

/* Brings gc.allocated_bytes up to date, and returns it. Any thread, but not with the world stopped. */
int64_t perfc_threads_count_allocated (void);

/* With no lock: the total as of the last count, but current for the calling thread. */
int64_t perfc_threads_estimate_allocated (void);

/* With no lock: what the calling thread has ever allocated, which is 0 if the runtime does not know it. */
int64_t perfc_threads_own_allocated (void);

/* With no lock, for the calling thread; or for any, with the registry locked. */
void perfc_threads_add_lock_wait (PerfcThread *thread, int64_t wait_ns);
