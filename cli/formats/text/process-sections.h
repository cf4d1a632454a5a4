/* The parts of the text report that tell how a run went over time. Each starts with an empty line, and appends
 * nothing if it has nothing to tell. */
#pragma once

#include "counters/segment/snapshot.h"

/* For a process that has not exited: when it was last seen and, if it died, what it was doing. */
void perfc_post_mortem_append (GString *out, const PerfcSnapshot *snapshot);

void perfc_last_collections_append (GString *out, const PerfcSnapshot *snapshot);

/* The kinds of memory side by side, from the start of the run to its end. */
void perfc_growth_append (GString *out, const PerfcSnapshot *snapshot);

/* The stacks of the latest stall of each kind. */
void perfc_stalls_append (GString *out, const PerfcSnapshot *snapshot);
