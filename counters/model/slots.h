/* The values of the metrics, as they lie in the segment. */
#pragma once

#include "counters/base/lanes.h"
#include "counters/model/metrics.h"

/* The metrics that have lanes: those that a throw, a compile or a wait raises. perfc writes none of them to
 * Mono's block. Any change here raises PERFC_SEGMENT_VERSION. */
#define PERFC_LANE_METRICS(PERFC_LANE_METRIC)                                                                  \
    PERFC_LANE_METRIC (EXCEPTIONS_THROWN)                                                                      \
    PERFC_LANE_METRIC (JIT_METHODS)                                                                            \
    PERFC_LANE_METRIC (JIT_NATIVE_BYTES)                                                                       \
    PERFC_LANE_METRIC (JIT_TIME_NS)                                                                            \
    PERFC_LANE_METRIC (JIT_CPU_NS)                                                                             \
    PERFC_LANE_METRIC (DYNAMIC_CREATED)                                                                        \
    PERFC_LANE_METRIC (DYNAMIC_LIVE)                                                                           \
    PERFC_LANE_METRIC (DYNAMIC_NATIVE_BYTES)                                                                   \
    PERFC_LANE_METRIC (LOCKS_CONTENTIONS)                                                                      \
    PERFC_LANE_METRIC (LOCKS_WAIT_NS)

#define PERFC_LANE_ID(id) PERFC_LANE_##id,
#define PERFC_LANE_PLACE(id) [PERFC_METRIC_##id] = PERFC_LANE_##id,

typedef enum {
    PERFC_LANE_NONE,
    PERFC_LANE_METRICS (PERFC_LANE_ID) PERFC_LANE_END
} PerfcLaneMetric;

typedef struct {
    int64_t values[PERFC_N_METRICS];
    struct {
        alignas (PERFC_LANE_ALIGNMENT) int64_t values[PERFC_LANE_END];
    } lanes[PERFC_N_LANES];
} PerfcSlots;

static inline PerfcLaneMetric
perfc_lane_metric (PerfcMetric metric)
{
    static const uint8_t places[PERFC_N_METRICS] = { PERFC_LANE_METRICS (PERFC_LANE_PLACE) };
    return places[metric];
}

static inline int64_t
perfc_slots_get (const PerfcSlots *self, PerfcMetric metric)
{
    PerfcLaneMetric place = perfc_lane_metric (metric);
    if (place == PERFC_LANE_NONE)
        return perfc_load (&self->values[metric]);
    return perfc_lanes_sum (&self->values[metric], self->lanes, sizeof self->lanes[0], (size_t) place);
}
