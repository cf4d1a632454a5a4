/* A thread can enter a system call in the microseconds between the decision to signal it and the signal's
 * arrival. SA_RESTART does not cover sleeps, polls or calls with a timeout, so those are restarted here. */
#pragma once

#include <ucontext.h>

/* Learns where this libc keeps the number of a system call. @signal_number is blocked, and its handler calls
 * perfc_syscall_restart_if_interrupted. */
void perfc_syscall_restart_calibrate (int signal_number);

/* In the handler of @signal_number: if a system call has just failed with EINTR, has the thread repeat it.
 * @may_restart is false for a signal that cannot have been the cause. */
void perfc_syscall_restart_if_interrupted (ucontext_t *context, int signal_number, bool may_restart);
