/* The environment in which a command's Mono processes load the module. */
#pragma once

#include "counters/base/basics.h"

/* This process's environment, with the module named and findable. @module_options may be null. */
GStrv perfc_environment_new (const char *module_options, GError **error);

/* The absolute path of the module's file. */
char *perfc_environment_find_module (GError **error);
