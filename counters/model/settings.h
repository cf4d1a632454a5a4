/* The settings of a process that change its figures, such as its locale and its GC parameters. */
#pragma once

#include <jansson.h>

#include "counters/base/basics.h"

#define PERFC_SETTING_PROCESSORS "processors"
#define PERFC_SETTING_AOT_PREFIX "aot." /* followed by the name of an assembly */

/* Append-only, with one writer at a time. It starts zeroed. */
typedef struct {
    int64_t length;
    char text[4088]; /* names and values in turn, each ending in NUL */
} PerfcSettings;

/* Does nothing if @value is null or empty, or if the pair does not fit. */
void perfc_settings_append (PerfcSettings *self, const char *name, const char *value);

/* Returns an object of strings, or null if there are no settings. @self may be corrupt, or being appended to.
 */
json_t *perfc_settings_to_json (const PerfcSettings *self);

/* Whether @settings, read from a file, is an object of strings. */
bool perfc_settings_validate_json (const json_t *settings);
