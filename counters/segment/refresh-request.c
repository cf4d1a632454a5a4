#include "counters/segment/refresh-request.h"

#include "counters/base/futex.h"
#include "counters/base/ordering.h"

constexpr int64_t TIMEOUT_NS = 50 * PERFC_MS;
constexpr int64_t POLL_INTERVAL_NS = 200 * PERFC_US;
/* A ticker that is later than this is stopped, and would not answer. */
constexpr int64_t MAX_AGE_NS = 2 * PERFC_SECOND;

void
perfc_segment_request_refresh (const PerfcSegment *segment)
{
    int64_t tick_ns = perfc_observe (&segment->idle_tick_ns), now_ns = perfc_now_ns ();
    if (tick_ns <= 0 || now_ns - tick_ns < PERFC_REFRESH_PERIOD_NS || now_ns - tick_ns > MAX_AGE_NS)
        return;
    perfc_futex_wake (&segment->wake_sequence);
    while (perfc_observe (&segment->idle_tick_ns) == tick_ns && perfc_now_ns () < now_ns + TIMEOUT_NS)
        g_usleep (POLL_INTERVAL_NS / PERFC_US);
}
