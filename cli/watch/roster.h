/* The list of the user's profiled processes, as "perfc ps" and "perfc top" show it. */
#pragma once

#include "counters/base/basics.h"

typedef struct {
    GString *table; /* a heading, then a line for each process: those that run first, each group newest first */
    GPtrArray *paths; /* the segment of each of those lines */
    guint n_running;
    GPtrArray *problems; /* why other segments could not be read */
    char *folder;
} PerfcRoster;

/* Also clears the dead segments that are past keeping. */
PerfcRoster *perfc_roster_read (GError **error);
void perfc_roster_free (PerfcRoster *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcRoster, perfc_roster_free)
