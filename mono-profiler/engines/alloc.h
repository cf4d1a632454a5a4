/* What other parts of the module ask of the allocation engine. */
#pragma once

#include "counters/base/basics.h"

/* Makes a sample of each of the calling thread's next @object_count objects, with its own size as the weight.
 * Returns the count that this replaces; or does nothing and returns unknown, unless the level is exact. */
int64_t perfc_alloc_force_samples (int64_t object_count);
