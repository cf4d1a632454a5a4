/* The figures that the gate can judge, and their names.
 *
 *   METRIC               of the whole run
 *   PHASE:METRIC         summed over the passes of a phase
 *   PHASE:worst.METRIC   the most in any one pass
 *   PHASE:p99.process.wall_ns   a percentile of the passes' wall time
 *   PHASE:count          the number of passes */
#pragma once

#include "counters/model/metrics.h"

#define PERFC_FIGURE_COUNT "count"
#define PERFC_FIGURE_WORST "worst."

typedef struct {
    char *name;
    char *phase;        /* null for the whole run */
    PerfcMetric metric; /* PERFC_METRIC_NONE for a phase's count */
    PerfcUnit unit;
} PerfcFigure;

/* Forgives spaces, and letter case outside the phase. For a wrong name, the error suggests the nearest. */
bool perfc_figure_parse (PerfcFigure *self, const char *text, GError **error);
void perfc_figure_clear (PerfcFigure *self);
