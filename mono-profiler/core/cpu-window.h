/* A thread's recent CPU use counts from the older of two readings, so it covers the last one to two seconds. */
#pragma once

#include "counters/base/basics.h"

typedef struct {
    int64_t time_ns, cpu_ns;
} PerfcCpuReading;

typedef struct {
    PerfcCpuReading older, newer;
} PerfcCpuWindow;

static inline PerfcCpuWindow
perfc_cpu_window_start (PerfcCpuReading first)
{
    return (PerfcCpuWindow) { first, first };
}

static inline bool
perfc_cpu_window_needs_reading (const PerfcCpuWindow *self, int64_t now_ns)
{
    return now_ns - self->newer.time_ns >= PERFC_SECOND;
}

static inline void
perfc_cpu_window_add_reading (PerfcCpuWindow *self, PerfcCpuReading reading)
{
    *self = (PerfcCpuWindow) { self->newer, reading };
}
