/* The reading side of a store, which is not trusted and may be changing. */
#pragma once

#include "counters/segment/store.h"

/* Fills the empty @profiles, and @allocation_types with a PerfcRow for each allocated type. */
bool perfc_store_read_profiles (const PerfcStore *store, PerfcProfiles *profiles, GArray *allocation_types,
                                GError **error);
