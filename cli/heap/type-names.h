/* Type names as a C# programmer writes them. */
#pragma once

#include "counters/base/basics.h"

/* Appends @name without namespaces and enclosing types, and with C#'s keywords: "List<byte[]>". */
void perfc_append_short_type_name (GString *out, const char *name);

/* For each of @names, whether @query names it. A full name matches only itself, if it is there. */
bool *perfc_match_type_names (const GPtrArray *names, const char *query);
