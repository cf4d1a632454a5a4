/* The metrics that are compared with no configuration, and the least growth of each that can be a regression.
 */
#pragma once

#include "counters/model/metrics.h"

/* Growth must pass both. */
typedef struct {
    PerfcMetric metric;
    double share;
    int64_t amount;
} PerfcFloor;

/* Every repeatable metric, then the times. PERFC_METRIC_NONE ends the list. */
extern const PerfcFloor perfc_floors[];
