/* Applies symbol files to a thread dump. */
#pragma once

#include "counters/model/thread-dump.h"

/* Each frame whose line is found gets a method whose name ends in that line. */
void perfc_thread_dump_add_lines (PerfcThreadDump *dump);
