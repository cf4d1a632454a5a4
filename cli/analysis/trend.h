/* Sparklines of samples over time. */
#pragma once

#include "counters/model/samples.h"

/* Appends a character for each of the @width steps that end with the last sample: the level of a gauge or the
 * rate of a counter, on a scale from zero, and a space where it is unknown. Returns the top of the scale. */
int64_t perfc_trend_append_sparkline (const PerfcTrend *self, GString *out, PerfcMetric metric, int width,
                                      int64_t step_ns);
