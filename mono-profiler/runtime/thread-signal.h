/* The signal through which a thread that is running managed code copies its own stack. Nothing is installed
 * until it is first needed. */
#pragma once

#include <signal.h>

#include "mono-profiler/runtime/thread-registry.h"

/* Runs in the signal handler, on the alternate stack, for every delivery: signals for several purposes may have
 * merged into one, so each handler keeps its own mark of what is due. */
typedef void (*PerfcSignalHandler) (PerfcThread *thread, const ucontext_t *context);

/* Installs the signal if need be, and adds @handler unless it is there. Call it on a thread of perfc's, or on
 * one that may take the signal. */
bool perfc_thread_signal_add_handler (PerfcSignalHandler handler, GError **error);

/* False if the program has since installed a handler of its own for the signal. Nothing is sent from then on.
 */
bool perfc_thread_signal_verify (void);

/* With the registry locked. Never for a thread that may be blocked, whose call could fail with EINTR. */
void perfc_thread_signal_send (PerfcThread *thread);

/* A timer on the thread's CPU clock. Linux delivers its signal on the way back to user mode after a scheduler
 * tick, so it interrupts no system call. */
bool perfc_thread_signal_create_timer (PerfcThread *thread, timer_t *timer);
