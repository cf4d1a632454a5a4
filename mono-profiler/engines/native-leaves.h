/* Which native function a thread is in, when it was sampled without a signal.
 *
 * A timer on the thread's CPU clock interrupts no system call, but fires only on the scheduler's tick. So it is
 * not what decides when a sample is taken. It only notes the instruction pointer for each managed call site,
 * and a sample takes the latest for its site. */
#pragma once

#include <ucontext.h>

#include "mono-profiler/runtime/thread-registry.h"

/* With the registry locked. Returns an address, or 0 if none has been seen yet, and asks for a newer one. */
uintptr_t perfc_native_leaves_look_up (PerfcThread *thread, uintptr_t call_site);

/* In the signal handler. */
void perfc_native_leaves_observe (PerfcThread *thread, const ucontext_t *context);

/* With the registry locked: deletes the thread's timer. */
void perfc_native_leaves_forget (PerfcThread *thread);
