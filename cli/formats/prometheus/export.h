/* The series of one process. docs/prometheus.md lists them. */
#pragma once

#include "cli/formats/prometheus/exposition.h"
#include "counters/segment/snapshot.h"

/* Without @gauges, the sizes and levels that the process had are left out. Its others always are. */
void perfc_export_process (PerfcExposition *page, const PerfcSnapshot *snapshot, bool gauges);
