/* One thing that a snapshot shows, with its severity, subject and evidence. */
#pragma once

#include "counters/segment/snapshot.h"

typedef enum {
    PERFC_SEVERITY_ALARM,
    PERFC_SEVERITY_WARNING,
    PERFC_SEVERITY_NOTE,
} PerfcSeverity;

typedef struct {
    const char *kind; /* a stable identifier, such as "deadlock" */
    PerfcSeverity severity;
    int64_t cost_ns;     /* the time that it took from the program; unknown if it does not cost time */
    const char *section; /* with the details: "pauses", "growth", a table or a profile's report key; or null */
    char *subject;       /* the responsible method, type or assembly; null if there is none */
    char *title;
    char *evidence; /* whole sentences, which name the subject */
} PerfcFinding;

typedef GArray PerfcFindings; /* of PerfcFinding */
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcFindings, g_array_unref)
