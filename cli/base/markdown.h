#pragma once

#include "counters/base/basics.h"

/* Appends @text, which may be the program's, as a code span. Backslash escapes would not do: they leave
 * mentions and addresses to be linked. */
void perfc_markdown_append_code (GString *out, const char *text, bool in_table);
