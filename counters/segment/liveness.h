/* Determines the state of a process whose segment does not record its end. */
#pragma once

#include "counters/model/process.h"

/* The identity of process @pid, or of the caller for 0. Zeroed if /proc does not provide it. */
PerfcImageId perfc_liveness_read_image_id (int64_t pid);

/* Completes the state and ending of @process. @alive is whether its segment is locked. */
void perfc_liveness_resolve_state (PerfcProcess *process, bool alive);

/* Reads and resolves the process record of the segment file @path. */
bool perfc_liveness_read_process (const char *path, PerfcProcess *process, GError **error);

/* Stores the state and ending of @process in the segment file @path, whose writer must have terminated. Does
 * nothing if the file cannot be written. */
void perfc_liveness_write_process (const char *path, const PerfcProcess *process);
