/* The metrics, history and pauses of a selection. */
#pragma once

#include "cli/analysis/time-filter.h"

/* @snapshot has its selection set, and nothing else has been narrowed yet. */
void perfc_select_metrics (PerfcSnapshot *snapshot, const PerfcTimeFilter *filter);
