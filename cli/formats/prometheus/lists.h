/* The series that are labelled with a program's own names: exception types, phases and the host's counters.
 * Their number is bounded by the size of the tables in the segment. */
#pragma once

#include "cli/formats/prometheus/exposition.h"
#include "counters/segment/snapshot.h"

void perfc_export_lists (PerfcExposition *page, const PerfcSnapshot *snapshot, bool gauges);
