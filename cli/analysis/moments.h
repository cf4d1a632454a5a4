/* When things happened to a process. */
#pragma once

#include "counters/base/units.h"
#include "counters/segment/snapshot.h"

/* In the local time zone: "18:04:59", "18:04:59.123" and "2027-01-02 18:04:59.123 +0100". */
PerfcLabel perfc_time_of_day (int64_t unix_ns);
PerfcLabel perfc_exact_time_of_day (int64_t unix_ns);
PerfcLabel perfc_date_and_time (int64_t unix_ns);

/* The second of those, for a time of the monotonic clock. */
PerfcLabel perfc_format_clock_time (const PerfcSnapshot *snapshot, int64_t ns);

/* The Unix time of the last sign of life: a refresh, the end of a collection or the start of a pause. */
int64_t perfc_last_seen (const PerfcSnapshot *snapshot);

/* How far into the run that was. */
int64_t perfc_run_until_last_seen (const PerfcSnapshot *snapshot);

/* What holds up a running process at this moment, such as "in a pause for 1.20 s", or null. The snapshot must
 * be fresh from a segment. */
char *perfc_describe_holdup (const PerfcSnapshot *snapshot);
