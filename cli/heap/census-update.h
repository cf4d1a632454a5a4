/* Makes the census that the segment keeps, so that reports show it and the next snapshot can tell what grew. */
#pragma once

#include "cli/heap/analysis.h"
#include "counters/model/census.h"

typedef struct {
    uint32_t path;
    int64_t count, bytes; /* the growth */
} PerfcPathGrowth;

/* @previous is null for a first census. It comes from the segment, and perfc_census_read_stored has accepted
 * it. */
PerfcStoredCensus *perfc_census_build (const PerfcHeapAnalysis *analysis, const PerfcStoredCensus *previous);

/* The PerfcPathGrowth of each path that has more bytes than in @previous, largest first. */
GArray *perfc_census_find_grown_paths (const PerfcHeapAnalysis *analysis, const PerfcStoredCensus *previous);
