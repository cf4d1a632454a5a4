/* Phases: named stretches of a program, such as a frame or a request, and what happened within them. */
#pragma once

#include <jansson.h>

#include "counters/model/metrics.h"

constexpr int PERFC_MAX_PHASES = 64;      /* phase 0 is "(other)", and takes the names that do not fit */
constexpr int PERFC_PHASE_NAME_SIZE = 64; /* longer names are cut */
constexpr int PERFC_N_PHASE_METRICS = 13;
constexpr int PERFC_N_PASSES = 256;
constexpr int PERFC_N_WORST_PASSES = 8; /* in each ranking of a phase */
constexpr int PERFC_MAX_NESTED_PHASES = 6;
constexpr int PERFC_N_PERCENTILES = 4;

typedef struct {
    const char *name; /* "p99" */
    int percent;
} PerfcPercentile;

extern const PerfcPercentile perfc_phase_percentiles[PERFC_N_PERCENTILES];

typedef struct {
    PerfcMetric metric;
    bool per_thread; /* charged from the phase's own thread; otherwise from the whole process */
} PerfcPhaseMetric;

/* What a phase sums. The first is process.wall_ns. */
extern const PerfcPhaseMetric perfc_phase_metrics[PERFC_N_PHASE_METRICS];

/* The place of @metric in that list, or -1. */
int perfc_phase_metric_position (PerfcMetric metric);

typedef struct {
    char name[PERFC_PHASE_NAME_SIZE];
    int64_t count; /* of passes that have ended */
    int64_t totals[PERFC_N_PHASE_METRICS];
    int64_t worst[PERFC_N_PHASE_METRICS];        /* for each metric, the most in one pass */
    int64_t percentiles_ns[PERFC_N_PERCENTILES]; /* of wall time; only in a snapshot */
} PerfcPhase;

/* One pass through a phase. */
typedef struct {
    int64_t phase; /* its place among the phases of the same store or snapshot */
    int64_t thread;
    int64_t start_ns; /* CLOCK_MONOTONIC */
    int64_t duration_ns;
} PerfcPass;

/* Each value is also the index in perfc_phase_metrics of the metric that it ranks by. */
typedef enum {
    PERFC_RANKING_WALL,
    PERFC_RANKING_ALLOCATION,
    PERFC_N_PASS_RANKINGS,
} PerfcPassRanking;

/* The passes of one phase that began and ended inside another pass, on its thread, at any depth. */
typedef struct {
    char name[PERFC_PHASE_NAME_SIZE];
    int64_t count; /* 0 ends the list */
    int64_t wall_ns;
} PerfcNestedPhase;

typedef struct {
    int64_t phase;
    int64_t ranking;
    int64_t index; /* from 0, in the order in which the phase's passes ended */
    int64_t thread_id;
    int64_t start_ns;
    int64_t gains[PERFC_N_PHASE_METRICS]; /* the first is its wall time */
    int64_t is_nested_complete;
    PerfcNestedPhase nested[PERFC_MAX_NESTED_PHASES]; /* longest first */
} PerfcWorstPass;

static inline bool
perfc_worst_pass_contains (const PerfcWorstPass *self, int64_t thread_id, int64_t time_ns)
{
    return thread_id == self->thread_id && time_ns >= self->start_ns &&
           perfc_excess (time_ns, self->start_ns) <= self->gains[0];
}

/* As they lie in the segment. It starts zeroed. */
typedef struct {
    int64_t last_phase;
    uint64_t n_passes;
    uint32_t name_hashes[PERFC_MAX_PHASES];
    uint8_t unknown[PERFC_MAX_PHASES][PERFC_N_PHASE_METRICS]; /* set where some pass could not be measured */
    PerfcPhase phases[PERFC_MAX_PHASES];
    struct {
        PerfcPass pass;
        uint64_t check; /* Any thread may write here, so a checksum tells whole entries from mixed ones. */
    } ring[PERFC_N_PASSES];
} PerfcPhaseStore;

/* The phase of that name, made on first use. Takes a lock only then. */
int perfc_phase_store_intern (PerfcPhaseStore *self, const char *name);

/* Any thread, with no lock. @gains may hold unknowns, which make the phase's figure unknown for good. Returns
 * the index of the pass. */
int64_t perfc_phase_store_add (PerfcPhaseStore *self, const PerfcPass *pass,
                               const int64_t gains[PERFC_N_PHASE_METRICS]);

/* Fills in the nested phases of @pass, before it is added. @begin_count is n_passes as of when it began. */
void perfc_phase_store_find_nested (const PerfcPhaseStore *self, uint64_t begin_count, PerfcWorstPass *pass);

/* The name of a phase that perfc_phase_store_intern returned. */
const char *perfc_phase_store_get_name (const PerfcPhaseStore *self, int64_t phase);

/* As they lie in a snapshot. */
typedef struct {
    GArray *totals;       /* of PerfcPhase, in order of first use; only those with a pass that has ended */
    GArray *passes;       /* of PerfcPass: the most recent, by start */
    GArray *worst_passes; /* of PerfcWorstPass, by phase and ranking, worst first */
} PerfcPhases;

void perfc_phases_init (PerfcPhases *self);
void perfc_phases_clear (PerfcPhases *self);

/* Null if there is none. */
const PerfcPhase *perfc_phases_find (const PerfcPhases *self, const char *name);

/* Sorts the worst passes and makes their text valid. False if one has a value out of range. */
bool perfc_phases_settle_worst_passes (PerfcPhases *self);

/* Copies from a store that is not trusted and may be changing. False if it is corrupt. */
bool perfc_phases_read (PerfcPhases *self, const PerfcPhaseStore *store);

/* These use the keys "phases" and "phase_passes" of @report. The second returns the one that is wrong, or null.
 */
void perfc_phases_to_json (const PerfcPhases *self, json_t *report);
const char *perfc_phases_from_json (PerfcPhases *self, const json_t *report);
