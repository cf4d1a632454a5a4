/* The output of "perfc stacks". docs/stacks.md describes both formats. */
#pragma once

#include "counters/model/thread-dump.h"

/* Lists at most @max_group_size threads of each group that has equal stacks. */
void perfc_thread_dump_append_text (GString *out, const PerfcThreadDump *dump, guint max_group_size);

void perfc_thread_dump_append_json (GString *out, const PerfcThreadDump *dump);
