/* Applies symbol files to the profiles of a snapshot. */
#pragma once

#include "counters/segment/snapshot.h"

#define PERFC_LINES_OPTION(flag)                                                                               \
    { "lines", 0, 0, G_OPTION_ARG_NONE, flag, "End each frame's name in its source file and line", nullptr }

/* Names the native frames that have only their image's name, in every process of @snapshot. With @adds_lines,
 * also splits each frame by source line. Weights are unchanged, and a second call changes nothing more. */
void perfc_symbolize_snapshot (PerfcSnapshot *snapshot, bool adds_lines);
