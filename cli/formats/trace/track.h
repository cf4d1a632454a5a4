/* A row of slices in a trace. The format demands that the slices of a thread nest, so those that would cross
 * go to further rows, named "NAME (2)" and so on. */
#pragma once

#include "cli/formats/trace/events.h"

constexpr int64_t PERFC_NOT_ENDED = INT64_MAX;

typedef struct PerfcTrack PerfcTrack;

/* @tid is unknown for a track that is not a thread. */
PerfcTrack *perfc_track_new (const char *name, int64_t tid);
void perfc_track_free (PerfcTrack *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcTrack, perfc_track_free)

/* Takes @args, which may be null. @category must outlive the track. A slice with an unknown time is left out.
 */
void perfc_track_add (PerfcTrack *self, const char *category, const char *name, int64_t start_ns,
                      int64_t end_ns, json_t *args);

/* Viewers show a process's tracks in order of @rank. An empty track is left out, unless it is a thread, which
 * may have samples. */
void perfc_track_write (PerfcTrack *self, PerfcTrace *trace, int rank);
