/* Decides whether a quantity is still growing, from its observations over a run. */
#pragma once

#include "counters/model/history.h"

/* In ascending order of time. */
constexpr int64_t PERFC_MINIMUM_GROWTH_RUN_NS = 30 * PERFC_SECOND; /* a shorter run is all start-up */

typedef struct {
    int count;
    struct {
        int64_t time_ns;
        int64_t value; /* not negative */
    } items[PERFC_N_SAMPLES];
} PerfcObservations;

/* Does nothing if @time_ns or @value is unknown. */
void perfc_observations_add (PerfcObservations *self, int64_t time_ns, int64_t value);

/* Drops the first quarter of the run, which is warm-up, and splits the other observations into three groups.
 * Returns how far the minimum rose from the first group to the last. Returns 0 if that is under 10% or
 * @minimum_gain, if the rise did not continue from each group to the next, or if the observations stopped long
 * before @run_ns.
 *
 * With @minimum_count 2, two observations are enough for a gain that is half as large again. */
int64_t perfc_observations_get_steady_gain (const PerfcObservations *self, int64_t run_ns, int64_t minimum_gain,
                                            int minimum_count);
