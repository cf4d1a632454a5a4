/* Makes a command receive each signal once, whether it was sent to perfc or to their common process group. The
 * caller blocks all signals for the relay's lifetime. */
#pragma once

#include <signal.h>

#include "counters/base/basics.h"

typedef struct PerfcSignalRelay PerfcSignalRelay;

PerfcSignalRelay *perfc_signal_relay_new (GError **error);
void perfc_signal_relay_free (PerfcSignalRelay *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcSignalRelay, perfc_signal_relay_free)

/* Call it once the command @pid exists, so that no group signal that it missed is taken as delivered. */
void perfc_signal_relay_start (PerfcSignalRelay *self, pid_t pid);

/* Waits up to @timeout_ns for signals, and forwards those that the command has not received. If job control has
 * stopped the command, this process stops too. @received is set to the signals that arrived. */
void perfc_signal_relay_dispatch (PerfcSignalRelay *self, int64_t timeout_ns, sigset_t *received);

/* Terminates and reaps the helper process. */
void perfc_signal_relay_stop (PerfcSignalRelay *self);
