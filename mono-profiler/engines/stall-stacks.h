/* The stacks of the threads in a stall. No thread is signalled, so one that is running has no stack. */
#pragma once

#include "counters/model/stalls.h"

/* In a recorder task. Fills the zeroed @groups, and returns false if the stall is over. */
bool perfc_stall_capture_stacks (PerfcStallKind kind, PerfcStallGroup groups[static PERFC_MAX_STALL_GROUPS]);
