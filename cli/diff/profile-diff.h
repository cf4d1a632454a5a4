/* Compares one kind of profile between two sets of processes. */
#pragma once

#include "cli/diff/diff.h"
#include "counters/segment/snapshot.h"

/* Whether @snapshot or another process of its run recorded @kind. */
bool perfc_run_has_profile (const PerfcSnapshot *snapshot, PerfcProfileKind kind);

/* Whether the run is known to have had no event of @kind. A profile that is on by default begins with its first
 * event, so such a run lacks it. */
bool perfc_run_has_no_events (const PerfcSnapshot *snapshot, PerfcProfileKind kind);

/* Each side is the sum of the processes of its run. */
PerfcDiff *perfc_diff_compare_profiles (const PerfcSnapshot *const runs[PERFC_N_SIDES], PerfcProfileKind kind);
