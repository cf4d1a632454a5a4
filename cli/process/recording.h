/* Profiles a running process for a while, through the control channel. */
#pragma once

#include "counters/segment/snapshot.h"

typedef struct {
    int64_t duration_ns;
    int64_t levels[PERFC_N_PROFILE_KINDS]; /* of each kind's engine, or 0 */
    /* Called about 20 times a second, unless it is null. Returns false to end the recording early. */
    bool (*on_progress) (int64_t elapsed_ns, int64_t sample_count, void *data);
    void *data;
} PerfcRecordingOptions;

/* Returns a snapshot from the end of the recording, whose profiles cover that time alone. If the process ends
 * first, they hold what was recorded until then. */
PerfcSnapshot *perfc_recording_run (const char *segment_path, const PerfcRecordingOptions *options,
                                    GError **error);
