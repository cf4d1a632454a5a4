/* What a phase keeps beside its totals: a histogram of its passes' wall time, and its worst passes. This lies
 * in a section of the segment, whose pages are committed for one phase at a time. It starts zeroed. */
#pragma once

#include "counters/base/latch.h"
#include "counters/model/histogram.h"
#include "counters/model/phases.h"

typedef struct {
    char name[PERFC_PHASE_NAME_SIZE];
    int64_t allocating_count;                  /* of the passes that allocated */
    int64_t thresholds[PERFC_N_PASS_RANKINGS]; /* what a pass must exceed to be ranked */
    int64_t buckets[PERFC_N_BUCKETS];
    PERFC_LATCHED (PerfcWorstPass) passes[PERFC_N_PASS_RANKINGS][PERFC_N_WORST_PASSES];
} PerfcPhaseDetail;

typedef struct {
    uint8_t is_open[PERFC_MAX_PHASES];
    PerfcPhaseDetail phases[PERFC_MAX_PHASES];
} PerfcPhaseDetailStore;

/* Counts a pass, and returns whether it ranks among the worst. Any thread, with no lock. */
bool perfc_phase_detail_count_pass (PerfcPhaseDetail *self, const int64_t gains[PERFC_N_PHASE_METRICS]);

/* Enters a pass for which that was true. Takes a lock. */
void perfc_phase_detail_rank_pass (PerfcPhaseDetail *self, const PerfcWorstPass *pass);

/* An array of PerfcWorstPass, from a store that is not trusted and may be changing. A pass's phase is its index
 * in the store. */
GArray *perfc_phase_details_copy_passes (const PerfcPhaseDetailStore *store);

/* Adds the percentiles and worst passes to @phases, which has its totals. False if @store is corrupt. */
bool perfc_phase_details_read (PerfcPhases *phases, const PerfcPhaseDetailStore *store);
