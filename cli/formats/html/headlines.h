/* A process's findings, as the page's scripts take them. */
#pragma once

#include <jansson.h>

#include "counters/segment/snapshot.h"

/* A list of {level, title, text, place}, in their rank. The place is the id of what shows the evidence. */
json_t *perfc_headlines_to_json (const PerfcSnapshot *snapshot);
