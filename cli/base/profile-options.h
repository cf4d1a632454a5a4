/* The options with which a command asks for profiles, such as --cpu[=HZ] and --alloc. */
#pragma once

#include "counters/model/profile-kinds.h"

/* For a GOptionEntry list. GLib would take a following operand for an optional value, so each is a flag to it,
 * and perfc_profile_options_read finds the values that it passes over. */
#define PERFC_RATE_OPTION(name, default_hz, flag, description)                                                 \
    { name,   0,                                                                                               \
      0,      G_OPTION_ARG_NONE,                                                                               \
      flag,   description ", " G_STRINGIFY (default_hz) " times a second or as in --" name "=HZ",              \
      nullptr }

/* For each kind whose flag in @flags is set, gives the level that the first @argument_count of @arguments ask
 * for. */
bool perfc_profile_options_read (char **arguments, guint argument_count,
                                 const gboolean flags[PERFC_N_PROFILE_KINDS],
                                 int64_t levels[PERFC_N_PROFILE_KINDS], GError **error);
