/* Profiles made from the events that pass a filter. */
#pragma once

#include "cli/analysis/time-filter.h"

/* Rebuilds each recorded profile of @snapshot, and the table of allocated types. A profile that has no events,
 * as in a report from an older perfc, is removed. */
void perfc_select_profiles (PerfcSnapshot *snapshot, const PerfcTimeFilter *filter);

/* Removes the profile, as if it had not been recorded. */
void perfc_remove_profile (PerfcSnapshot *snapshot, PerfcProfileKind kind);

/* Ranked rows for the events of @kind that pass @filter. A row's name is the site, its detail is the type or
 * empty, and its values are the weight and the number of events. */
GArray *perfc_rank_event_sites (const PerfcProfiles *profiles, PerfcProfileKind kind,
                                const PerfcTimeFilter *filter,
                                char *(*name_site) (const PerfcProfiles *, const PerfcStack *) );
