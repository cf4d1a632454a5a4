/* When to probe the heap so as to find its peak live size with few major collections.
 *
 * The live heap cannot grow by more than is allocated. So after a probe has bounded it, no new probe is needed
 * until enough has been allocated to pass the known peak by PERFC_PEAK_ERROR_PERCENT. The true peak is then at
 * most that share, or the minimum interval, above the measured one. */
#pragma once

#include "counters/base/basics.h"

constexpr int PERFC_PEAK_ERROR_PERCENT = 5;

/* Grows with @allocated_bytes, which bounds the number of probes in a program with a small heap and much
 * garbage. */
static inline int64_t
perfc_peak_get_minimum_interval (int64_t allocated_bytes)
{
    return CLAMP (allocated_bytes / 2048, 8'000, 1'000'000);
}

/* Whether @bound_bytes, an upper bound on the live heap, is high enough to need a major collection. */
static inline bool
perfc_peak_needs_measurement (int64_t peak_bytes, int64_t bound_bytes)
{
    return bound_bytes - peak_bytes > peak_bytes * PERFC_PEAK_ERROR_PERCENT / 200;
}

/* The bytes that may be allocated before the next probe. */
static inline int64_t
perfc_peak_get_interval (int64_t peak_bytes, int64_t bound_bytes, int64_t allocated_bytes)
{
    return MAX (peak_bytes + peak_bytes * PERFC_PEAK_ERROR_PERCENT / 100 - bound_bytes,
                perfc_peak_get_minimum_interval (allocated_bytes));
}
