/* Visits: work that calls Mono and must overlap neither another visit nor the runtime's shutdown.
 *
 * A thread waits for a visit in Mono's GC-safe state, so
 * it does not keep the world from stopping. */
#pragma once

#include "counters/base/basics.h"

/* Runs @work, unless the last visit has been made. A thread that the runtime does not know becomes a tools
 * thread, which has no managed object, raises no event and is never waited for. It must then never end, unless
 * @work detaches it. */
bool perfc_visit (void (*work) (void));

/* Waits for a visit that is under way, runs @work unless it is null, and bars any more. */
void perfc_visit_last (void (*work) (void));
