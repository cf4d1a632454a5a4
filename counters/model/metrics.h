/* The metric table, from which slots, reports and the reference page are made. */
#pragma once

#include "counters/base/units.h"

typedef enum {
#define PERFC_METRIC(id, ...) PERFC_METRIC_##id,
#include "counters/model/metric-list.h"
#undef PERFC_METRIC
    PERFC_N_METRICS,
    PERFC_METRIC_NONE = PERFC_N_METRICS,
} PerfcMetric;

typedef struct {
    const char *name;
    const char *help;
    PerfcUnit unit;
    bool is_counter; /* only ever grows; otherwise a gauge */
    bool repeatable; /* steady enough from run to run to gate on */
} PerfcMetricInfo;

extern const PerfcMetricInfo perfc_metrics[PERFC_N_METRICS];

/* PERFC_METRIC_NONE if there is no such metric. */
PerfcMetric perfc_metric_find (const char *name);
const char *perfc_unit_name (PerfcUnit unit);
