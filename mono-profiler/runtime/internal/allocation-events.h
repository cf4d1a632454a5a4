/* Mono's switch for allocation events, which its API refuses to set once the runtime has started. While it is
 * on, code that is already compiled raises an event only when it leaves the allocator's fast path. Code that is
 * compiled meanwhile raises one for each object, for good. */
#pragma once

#include "counters/base/basics.h"

/* One caller at a time. */
bool perfc_allocation_events_enable (GError **error);

/* Does nothing if the switch was on from the start. */
void perfc_allocation_events_disable (void);
