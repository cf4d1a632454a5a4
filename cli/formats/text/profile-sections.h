/* The profiles and the census as text. Each appends nothing if the snapshot has nothing for it. */
#pragma once

#include "counters/segment/snapshot.h"

/* Top methods by self and total time, top types with their sites, and the last census. */
void perfc_profile_sections_append (GString *out, const PerfcSnapshot *snapshot);

/* The result of "perfc record": its profiles alone. */
void perfc_recording_append (GString *out, const PerfcSnapshot *snapshot);
