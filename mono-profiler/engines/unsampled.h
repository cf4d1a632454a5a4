/* CPU time that no sample sees, recorded so that a profile adds up to the process's CPU time. */
#pragma once

#include <stdint.h>

/* Running totals of the CPU sampler. */
typedef struct {
    int64_t observed_ns; /* on the clocks of the threads that it samples */
    int64_t sampled_ns;  /* the weights of its samples */
} PerfcCpuTotals;

void perfc_unsampled_start (PerfcCpuTotals totals);

/* Records what has been added since the last call. With @is_final, that includes what the sampler still owed.
 */
void perfc_unsampled_record (PerfcCpuTotals totals, bool is_final);
