/* Loads the module into a running process. */
#pragma once

#include <sys/types.h>

#include "counters/base/basics.h"

/* Starts the module in @pid, or only applies @options if it runs there already. @options are the module's, and
 * may be null. Returns the path of the process's segment. */
char *perfc_attach_process (pid_t pid, const char *options, GError **error);
