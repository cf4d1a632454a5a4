/* What perfc's metrics are called in Prometheus. */
#pragma once

#include "counters/model/metrics.h"

typedef struct {
    PerfcMetric metric;
    const char *family;
    const char *labels;
    const char *help;
    const char *type; /* "counter", "gauge" or "untyped" */
} PerfcSeriesName;

/* The series of all metrics; a metric may have none or several. The list ends with PERFC_METRIC_NONE and is
 * never freed. */
const PerfcSeriesName *perfc_series_names (void);

/* One for each of perfc_phase_metrics, in that order. All are counters, and leave their type null. */
const PerfcSeriesName *perfc_phase_series_names (void);
