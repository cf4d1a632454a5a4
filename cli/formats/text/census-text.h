/* The census as text. Each list has at most @max_rows. */
#pragma once

#include "counters/segment/snapshot.h"

/* The heading and the types; nothing if there has been no census. */
void perfc_census_append (GString *out, const PerfcSnapshot *snapshot, guint max_rows);

void perfc_census_append_heading (GString *out, const PerfcSnapshot *snapshot, bool is_from_dump);

/* The types that grew, and those that are alive. */
void perfc_census_append_types (GString *out, const PerfcCensus *census, guint max_rows);

/* "and 12 more", if a list of @length was cut. */
void perfc_census_append_remainder (GString *out, guint length, guint max_rows);

/* "+1.20 MB" */
PerfcLabel perfc_census_format_change (int64_t difference, PerfcUnit unit);
