/* Sites: the methods of the program's own that a profile's stacks lead to. */
#pragma once

#include "counters/model/profiles.h"

/* The nearest method outside the framework, with what it called in the framework if it is not the leaf. */
char *perfc_name_site (const PerfcProfiles *profiles, const PerfcStack *stack);

/* Rows with the weight of each site, ranked; of the stacks of @type, or of all if that is null. */
GArray *perfc_sites_rank (const PerfcProfiles *profiles, const GArray *stacks, const char *type);

/* Rows with the weight of each type, ranked. */
GArray *perfc_sites_rank_types (const GArray *stacks);
