/* Holds runs to a baseline and a budget. docs/gate.md states the rules. */
#pragma once

#include "cli/gate/budget.h"
#include "cli/gate/runs.h"
#include "cli/gate/verdict.h"

/* The chance, at most, that noise alone makes any time of one check significant. */
#define PERFC_ALPHA 0.01

typedef struct {
    const PerfcRuns *before; /* null to apply the limits alone */
    const PerfcRuns *after;
    const GPtrArray *budget;
    bool interleaved; /* the two were run in turn, so that their times can be compared */
    double alpha;     /* the part of PERFC_ALPHA that this look at the times may use */
} PerfcTrial;

PerfcVerdict *perfc_judge (const PerfcTrial *trial);

/* Whether a rule would use @metric, which is gated by default and takes an instrumented run to measure. */
bool perfc_trial_needs_metric (const PerfcTrial *trial, PerfcMetric metric);
