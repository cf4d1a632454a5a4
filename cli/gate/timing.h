/* Judges the times of interleaved runs. One has regressed if its growth is both significant and large. */
#pragma once

#include "cli/gate/verdict.h"

typedef struct {
    PerfcFinding *finding; /* with its bound set */
    const GArray *before;
    const GArray *after;
} PerfcTiming;

/* Completes the findings of @timings, as one family of tests at the level @alpha. Returns false if more runs
 * might well show a regression. */
bool perfc_timings_judge (const GArray *timings, double alpha);

/* Whether the runs show, at the level 1%, that each time's growth is within its bound. */
bool perfc_timings_are_within_bounds (const GArray *timings);
