/* The reference workload: fixed kernels whose CPU time tells how fast this machine is at this moment. */
#pragma once

#include "cli/gate/runs.h"

/* How many times slower one machine is than another, over the kernels. */
typedef struct {
    double minimum;
    double mean; /* geometric */
    double maximum;
} PerfcSlowdown;

/* Runs each kernel once, for some milliseconds, and adds its CPU time to the auxiliary samples of @runs. */
void perfc_reference_measure (PerfcRuns *runs);

/* Sets @slowdown to that of @after against @before. Returns false if either lacks a kernel's time. */
bool perfc_reference_compare (const PerfcRuns *before, const PerfcRuns *after, PerfcSlowdown *slowdown);
