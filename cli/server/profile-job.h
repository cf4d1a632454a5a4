/* A recording in a child process, "perfc record --format pprof", so that the server never blocks on it. */
#pragma once

#include "counters/base/basics.h"

typedef struct PerfcProfileJob PerfcProfileJob;

/* @kind_option is an option of "perfc record", such as "--cpu". The child gets @segment_path and no pid, so it
 * cannot attach. */
PerfcProfileJob *perfc_profile_job_start (const char *segment_path, const char *kind_option,
                                          int duration_seconds, GError **error);

/* Kills the child if it is running, which ends the recording. */
void perfc_profile_job_free (PerfcProfileJob *self);

/* Does not block. */
bool perfc_profile_job_is_finished (PerfcProfileJob *self);

/* The gzipped profile of a finished job. Fails with the child's message. */
GString *perfc_profile_job_read_profile (const PerfcProfileJob *self, GError **error);

/* The number of jobs not yet freed for @segment_path, or for all segments if it is null. */
int perfc_profile_job_count (const char *segment_path);
