/* Narrows a snapshot to a range of time, a thread or a phase, before any format sees it. What cannot be
 * narrowed becomes unknown, apart from the process's identity and the totals of phases. */
#pragma once

#include "cli/analysis/time-spec.h"

typedef struct {
    PerfcTimeSpec from, to;
    const char *thread; /* a name or an id; null for all, as is the next */
    const char *phase;
} PerfcSelectionRequest;

/* Does nothing if @request is empty. The times are those of the first process, and apply to the others too. */
bool perfc_snapshot_select (PerfcSnapshot *snapshot, const PerfcSelectionRequest *request, GError **error);

/* "from 10.0 s (20:04:40.000) to 12.0 s (20:04:42.000), phase frame". The snapshot must have a selection. */
char *perfc_selection_describe (const PerfcSnapshot *snapshot);

/* A sentence for each profile that lacks events of the selection. */
GStrv perfc_selection_list_gaps (const PerfcSnapshot *snapshot);
