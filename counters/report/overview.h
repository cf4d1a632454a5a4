/* What the profiles of a snapshot come to, for people. */
#pragma once

#include "counters/segment/snapshot.h"

typedef struct {
    const char *name; /* belongs to the profiles */
    int64_t self;
    int64_t total; /* a recursive method counts once for each stack */
} PerfcMethodWeight;

/* An array of PerfcMethodWeight, by self weight or by total. */
GArray *perfc_overview_rank_methods (const PerfcProfiles *profiles, PerfcProfileKind kind, bool by_total);

/* A few lines for the summary; nothing if there is no profile. */
void perfc_overview_append (GString *out, const PerfcSnapshot *snapshot);
