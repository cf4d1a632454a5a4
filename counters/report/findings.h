/* The findings of a snapshot: one ranked list, from which every format takes what it says first. */
#pragma once

#include "counters/report/finding.h"

/* Alarms come first, and the rest by their cost. */
PerfcFindings *perfc_findings_compute (const PerfcSnapshot *snapshot);

static inline const PerfcFinding *
perfc_findings_get (const PerfcFindings *self, guint index)
{
    return &g_array_index (self, PerfcFinding, index);
}

const char *perfc_severity_get_name (PerfcSeverity severity);

/* The "findings" of a report. */
json_t *perfc_findings_to_json (const PerfcSnapshot *snapshot);

/* The words between a process's name and its age, such as "exited after". */
const char *perfc_findings_state (const PerfcSnapshot *snapshot);

/* The site whose dynamic methods pile up across collections, or null. */
const PerfcRow *perfc_findings_leaking_site (const PerfcSnapshot *snapshot);
