/* Starts a command as a shell does. */
#pragma once

#include <signal.h>

/* What the command inherits, where that differs from the caller's present state. */
typedef struct {
    char **environment;
    sigset_t signal_mask;
    bool ignores_sigchld;
    int output_fd; /* becomes stdout and stderr, with /dev/null as stdin; -1 to inherit all three */
} PerfcSpawnOptions;

/* Searches PATH, and runs a text file without "#!" with /bin/sh. Returns 0 and sets @pid, or returns an errno.
 */
int perfc_spawn_command (char **command, const PerfcSpawnOptions *options, pid_t *pid);
