/* The options with which run, bench and check ask for exact calls. A filter is a comma-separated list of terms,
 * and is empty for the default. */
#pragma once

#include "counters/base/basics.h"

/* For a GOptionEntry list. As with PERFC_RATE_OPTION, GLib sees a flag, and the value is read apart. */
#define PERFC_CALLS_OPTION(flag, description)                                                                  \
    { "calls", 0, 0, G_OPTION_ARG_NONE, flag, description "; --calls=FILTER selects the methods", nullptr }

/* Returns what is wrong with @filter as the value of --calls=, or null. */
const char *perfc_call_options_validate_filter (const char *filter);

/* The filter that the options among @arguments ask for. @operands are the arguments that follow them. */
char *perfc_call_options_read_filter (char **arguments, char **operands, GError **error);

/* Appends the module's options for @filter, after a comma if needed. */
void perfc_call_options_append (GString *module_options, const char *filter);
