/* Managed strings as UTF-8. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* Converts without allocating. NUL and unpaired surrogates become U+FFFD, and truncated text ends in "...". */
void perfc_string_copy_utf8 (MonoString *string, char *buffer, size_t size);
