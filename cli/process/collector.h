/* Gathers the segments of all the Mono processes that one command starts. */
#pragma once

#include <sys/types.h>

#include "counters/segment/snapshot.h"

typedef struct PerfcCollector PerfcCollector;

/* If the segment folder cannot be used, this says so and uses a temporary one. */
PerfcCollector *perfc_collector_new (GError **error);
void perfc_collector_free (PerfcCollector *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcCollector, perfc_collector_free)

/* Adds to @environment, which it takes, what sends the segments here. */
GStrv perfc_collector_mark (const PerfcCollector *self, GStrv environment);

/* Takes in the processes that have ended, so that a long build does not fill the folder. */
void perfc_collector_poll (PerfcCollector *self);

/* The process @pid, or else the one that ran longest, with the rest as its others. Null if there was none.
 * @wait_status is that of @pid, and completes its ending. */
PerfcSnapshot *perfc_collector_finish (PerfcCollector *self, pid_t pid, int wait_status);

/* How many processes left a segment that could not be read. */
guint perfc_collector_n_lost (const PerfcCollector *self);
