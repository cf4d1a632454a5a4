/* The rules that perfc_findings_compute applies, one file for each group. */
#pragma once

#include "counters/report/finding.h"

/* Of a finding's cost in the run's time: where it is reported at all, and where it is a warning. */
constexpr int PERFC_NOTABLE_PERCENT = 1;
constexpr int PERFC_WARNING_PERCENT = 10;

void perfc_findings_add_process (PerfcFindings *self, const PerfcSnapshot *snapshot);
void perfc_findings_add_stalls (PerfcFindings *self, const PerfcSnapshot *snapshot);
void perfc_findings_add_memory (PerfcFindings *self, const PerfcSnapshot *snapshot);
void perfc_findings_add_time (PerfcFindings *self, const PerfcSnapshot *snapshot);

/* Takes ownership of the strings of @finding. */
static inline void
perfc_findings_append (PerfcFindings *self, PerfcFinding finding)
{
    g_array_append_val (self, finding);
}

static inline bool
perfc_exceeds_percent_of_run (const PerfcSnapshot *snapshot, int64_t ns, int percent)
{
    return ns > 0 && ns > snapshot->metrics[PERFC_METRIC_PROCESS_WALL_NS] / 100 * percent;
}

/* Null if the table is empty. */
static inline const PerfcRow *
perfc_get_top_row (const PerfcSnapshot *snapshot, PerfcTableId table)
{
    return snapshot->tables[table]->len > 0 ? perfc_rows_at (snapshot->tables[table], 0) : nullptr;
}
