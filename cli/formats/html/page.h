#pragma once

#include <jansson.h>

#include "counters/base/basics.h"

/* Appends the page, whose script draws from @report and @view; it takes both. @summary is the text that shows
 * where scripts do not run. */
void perfc_html_append_page (GString *out, const char *process_name, const char *summary, json_t *report,
                             json_t *view);
