/* Builds a thread dump of this process. */
#pragma once

#include "counters/model/thread-dump.h"

/* In a recorder task. */
PerfcThreadDump *perfc_dump_build (void);

/* On any thread: all but the stacks and the monitors' types, which need calls to Mono. */
PerfcThreadDump *perfc_dump_build_without_stacks (const char *reason);
