/* Counts the objects that SGen queues for finalization. */
#pragma once

#include <stdint.h>

/* From now on, *@queued_count is incremented, with the world stopped, for each object that is queued. Call it
 * before the runtime starts. False if this runtime, whose version is @runtime_version, cannot report them. */
bool perfc_finalizer_queue_install (const char *runtime_version, int64_t *queued_count);
