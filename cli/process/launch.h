/* Runs a command under the module, as if it had been started directly, and gathers what was recorded. */
#pragma once

#include "counters/segment/snapshot.h"

typedef struct {
    char **command;
    const char *module_options; /* as after "perfc:"; may be null */

    /* One run of a series. It reads /dev/null and its output is kept aside, so that every run meets the same
     * surroundings. A timeout, or a signal that asks this process to end, ends all that the command started. */
    bool unattended;
    int64_t timeout_ns; /* for an unattended run; 0 for none */
} PerfcLaunch;

typedef struct {
    int wait_status;
    PerfcSnapshot *snapshot; /* null if the module never loaded */
    guint n_lost;            /* processes whose record could not be read */

    /* Of an unattended run. */
    bool timed_out;
    int interruption;  /* the signal that asked this process to end, or 0 */
    char *last_output; /* the end of stdout and stderr together; any bytes */
} PerfcOutcome;

void perfc_outcome_clear (PerfcOutcome *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PerfcOutcome, perfc_outcome_clear)

/* The command gets the signals that are sent to this process and, unless it is unattended, inherits stdin,
 * stdout and stderr. If it cannot be started, this fails with the wait status that a shell would give. */
bool perfc_launch (const PerfcLaunch *launch, PerfcOutcome *outcome, GError **error);

/* Returns the exit status in @wait_status, or ends this process with the same signal. */
int perfc_end_like (int wait_status);
