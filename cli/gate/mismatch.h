/* Compares the settings (counters/model/settings.h) of two sets of runs. */
#pragma once

#include "cli/gate/runs.h"

/* Returns the differing settings that can change @metric, as in "locale (C, now de_DE.UTF-8)", or null if there
 * are none or either side's are unknown. PERFC_METRIC_NONE selects all of them. The caller frees the result. */
char *perfc_mismatch_describe (const PerfcRuns *before, const PerfcRuns *after, PerfcMetric metric);
