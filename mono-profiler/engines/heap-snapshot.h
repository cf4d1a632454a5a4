/* A heap snapshot: a nursery collection, which makes Mono report its roots, and a fork before the world
 * restarts. The child walks the heap while the program runs on. The dump therefore includes garbage, which the
 * command drops. No managed code runs, so it also works when the program's threads or its finalizer are stuck.
 */
#pragma once

#include "counters/segment/request.h"

/* Writes a dump, without its checksum, to the non-blocking @output_fd. It begins after the @discarded_bytes
 * that failed attempts wrote, and has @dump_bytes. It stops once @request is cancelled.
 *
 * One caller at a time, on a thread that the runtime does not know. */
bool perfc_heap_snapshot_write (const PerfcPendingRequest *request, int output_fd, int64_t *discarded_bytes,
                                int64_t *dump_bytes, GError **error);

/* Whether the calling thread is making a snapshot's collection. Safe with the world stopped. */
bool perfc_census_is_caller (void);
