#pragma once

#include "counters/base/basics.h"

/* The bytes that this process can still use before the OOM killer runs: the minimum over the machine and each
 * enclosing cgroup. INT64_MAX if none can be read. */
int64_t perfc_get_available_memory (void);

/* Makes this process the OOM killer's first choice. It does not call malloc. */
void perfc_volunteer_for_oom_killer (void);
