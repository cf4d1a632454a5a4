/* Figures as people read them: "12,345", "12.4 MB", "3.10 ms", and "-" for unknown. Free of locale. */
#pragma once

#include "counters/base/basics.h"

typedef enum {
    PERFC_UNIT_COUNT,
    PERFC_UNIT_BYTES,
    PERFC_UNIT_NS,
    PERFC_UNIT_PERCENT,
    PERFC_UNIT_ID, /* a number that names something, and is never added up */
} PerfcUnit;

/* Returned by value, so that perfc_bytes (n).text can stand in a call to printf. */
typedef struct {
    char text[32];
} PerfcLabel;

PerfcLabel perfc_label (int64_t value, PerfcUnit unit);

/* @part as a percentage of @whole. */
PerfcLabel perfc_percentage (int64_t part, int64_t whole);

/* How much of @amount falls to one second of @ns; unknown if that cannot be said. */
int64_t perfc_per_second (int64_t amount, int64_t ns);

static inline PerfcLabel
perfc_count (int64_t value)
{
    return perfc_label (value, PERFC_UNIT_COUNT);
}

static inline PerfcLabel
perfc_bytes (int64_t value)
{
    return perfc_label (value, PERFC_UNIT_BYTES);
}

static inline PerfcLabel
perfc_duration (int64_t ns)
{
    return perfc_label (ns, PERFC_UNIT_NS);
}
