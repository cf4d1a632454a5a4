/* How perfc's threads and waits get along with the collector. */
#pragma once

#include "counters/base/basics.h"

/* Makes the calling thread a tools thread, unless the runtime knows it. It may then call Mono, has no managed
 * object, raises no event, and is never waited for. It must detach before it ends. */
void perfc_tools_thread_attach (void);

/* Calls @wait, which blocks and touches no managed object, so that the thread does not hold up a collection. */
void perfc_wait_gc_safe (void (*wait) (void *data), void *data);

/* For a mutex under which Mono is called. */
GMutexLocker *perfc_lock_gc_safe (GMutex *mutex);
