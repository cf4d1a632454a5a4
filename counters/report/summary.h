/* A snapshot as text for people. */
#pragma once

#include "counters/segment/snapshot.h"

/* One screen, with what matters most first. */
void perfc_summary_append (GString *out, const PerfcSnapshot *snapshot);
