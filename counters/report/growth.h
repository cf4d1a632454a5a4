/* The things that can grow in a process, and what its history says of them. Every format takes its findings on
 * growth from here. */
#pragma once

#include "counters/segment/snapshot.h"

typedef enum {
    PERFC_GROWTH_RESIDENT,
    PERFC_GROWTH_HEAP,
    PERFC_GROWTH_LARGE_OBJECTS,
    PERFC_GROWTH_CODE,
    PERFC_GROWTH_DYNAMIC_METHODS,
    PERFC_GROWTH_DYNAMIC_ASSEMBLIES,
    PERFC_N_GROWTH_SERIES,
} PerfcGrowthSubject;

typedef struct {
    const char *title;  /* as in the middle of a sentence */
    PerfcMetric metric; /* the one to display; one of perfc_history_series */
    int64_t gain;       /* the steady gain of its live part (steady-gain.h), or 0 */
} PerfcGrowthSeries;

PerfcGrowthSeries perfc_growth_get_series (const PerfcSnapshot *snapshot, PerfcGrowthSubject subject);

/* "resident memory +80.1 MB, live dynamic methods +5,000": the series that have a gain, or null. The
 * caller frees it. */
char *perfc_growth_list_steady (const PerfcSnapshot *snapshot);

/* The bytes by which the heap grew in the second half of the run, if they are enough to matter and no major
 * collection ran in that time; otherwise 0. They may be garbage or a leak. */
int64_t perfc_growth_get_unexamined_bytes (const PerfcHistory *history);

/* The last sample of the run's first half, which is mostly warm-up. There must be a sample. */
const PerfcSample *perfc_growth_midpoint (const PerfcHistory *history);

/* A sentence on how much resident memory grew since then and where, or null if it hardly did. The caller frees
 * it. */
char *perfc_growth_explain (const PerfcSnapshot *snapshot);
