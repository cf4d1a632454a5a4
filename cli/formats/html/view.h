/* What the page needs beside the report: the lists of metrics and tables, and what C works out for each
 * process. scripts/types.d.ts gives its shape. */
#pragma once

#include <jansson.h>

#include "counters/segment/snapshot.h"

json_t *perfc_view_to_json (const PerfcSnapshot *snapshot);
