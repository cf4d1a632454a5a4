/* An idle process refreshes its sampled metrics only once a second, so a reader asks for a refresh. */
#pragma once

#include "counters/segment/segment.h"

/* A busy process refreshes at this period, and an idle one when it is woken at least this long after. */
constexpr int64_t PERFC_REFRESH_PERIOD_NS = 250 * PERFC_MS;

/* If the ticker has slowed down and the last refresh is older than that, wakes it and waits briefly. */
void perfc_segment_request_refresh (const PerfcSegment *segment);
