/* Amounts as people type them: "10MB", "1.5 GiB", "5ms", "12,000", "2%". */
#pragma once

#include "counters/model/metrics.h"

/* In bytes, nanoseconds or whole things; a bare number is in those already. Letter case does not matter. */
bool perfc_amount_parse (const char *text, PerfcUnit unit, int64_t *amount, GError **error);

/* "2%" gives 0.02. */
bool perfc_share_parse (const char *text, double *share, GError **error);

/* The value of @option: a time from 10 ms to a day, in which a bare number is seconds. If @text is null, @ns
 * keeps its default. */
bool perfc_seconds_parse (const char *option, const char *text, int64_t *ns, GError **error);
