#include "counters/model/metrics.h"

#include <string.h>

enum {
    GAUGE,
    COUNTER
};
enum {
    VARIES,
    REPEATS
};

const PerfcMetricInfo perfc_metrics[PERFC_N_METRICS] = {
#define PERFC_METRIC(id, name, unit, type, repeatability, help)                                                \
    { name, help, PERFC_UNIT_##unit, type, repeatability },
#include "counters/model/metric-list.h"
#undef PERFC_METRIC
};

PerfcMetric
perfc_metric_find (const char *name)
{
    PerfcMetric metric = 0;
    while (metric < PERFC_N_METRICS && strcmp (perfc_metrics[metric].name, name) != 0)
        metric++;
    return metric;
}

const char *
perfc_unit_name (PerfcUnit unit)
{
    static const char *const names[] = { "count", "bytes", "ns", "percent", "id" };
    return names[unit];
}
