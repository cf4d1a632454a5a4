/* Calls a function in another process, on a thread that is waiting for a semaphore or a condition variable and
 * so holds none of libc's locks.
 *
 * The thread's registers go into a signal frame on its stack, and the function returns to rt_sigreturn, which
 * restores them and repeats the wait. One PTRACE_SETREGSET starts the call, and the tracer detaches at once. So
 * the process needs no clean-up, whenever this one is killed. The price is that the return value is lost. */
#pragma once

#include "cli/process/attach-process.h"

typedef struct {
    const char *name; /* for messages */
    uint64_t address;
    const char *text; /* if not null, it is copied to the thread's stack and replaces the first argument */
    uint64_t arguments[2];
} PerfcRemoteCall;

/* Returns once the function has returned. */
bool perfc_remote_call_run (const PerfcRemoteProcess *process, const PerfcRemoteCall *call, GError **error);
