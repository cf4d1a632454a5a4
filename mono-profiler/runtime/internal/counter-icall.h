/* Replaces the internal call through which System.Diagnostics.PerformanceCounter opens a counter. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* What to open in place of the counter that the program named. */
typedef struct {
    const char *instance; /* ASCII; null keeps the program's */
    int counter_index;    /* for read_counter, below PERFC_MAX_COUNTER_OVERRIDES; -1 keeps Mono's value */
} PerfcCounterOverride;

constexpr int PERFC_MAX_COUNTER_OVERRIDES = 64;

/* Both run on a managed thread inside an internal call, and must not block. */
typedef struct {
    PerfcCounterOverride (*find_override) (const char *category, const char *counter, const char *instance);
    int64_t (*read_counter) (int counter_index); /* PERFC_UNKNOWN keeps Mono's value */
} PerfcCounterSource;

/* @klass is PerformanceCounter. Takes effect only if no counter has been opened yet. Does nothing if the
 * internal call is not the expected one. @source must stay valid. */
void perfc_counter_icall_install (MonoClass *klass, const PerfcCounterSource *source);
