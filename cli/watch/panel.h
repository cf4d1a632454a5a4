/* What "perfc top" shows of one process, as lines of text. */
#pragma once

#include "cli/analysis/trend.h"
#include "cli/watch/interval.h"

typedef struct {
    PerfcInterval interval;
    bool live;
    PerfcTrend trend;
    int64_t step_ns; /* the time that a character of a sparkline stands for; 0 to fit the whole run */
    int width;
    int height;
} PerfcPanel;

/* The first line is the title. Of the rest, those that start without a space are headings. What matters most
 * comes first, so on a small screen the lines can simply be cut. */
void perfc_panel_append (const PerfcPanel *self, GString *out);
