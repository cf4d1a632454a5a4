/* The protocol of the signal-probe helper. siginfo_t does not tell whether a signal was sent to one process or
 * to its group, so perfc keeps this helper in the group: a signal that both receive was sent to the group.
 *
 * The helper starts with all signals blocked and a socket as stdin. It answers each byte with one
 * PerfcSignalCounts, and exits at end of file. */
#pragma once

#include <signal.h>

/* It is a separate executable with an unrelated name, so that "pkill perfc" and pidof do not select it. */
#define PERFC_SIGNAL_PROBE "signal-probe"

/* The signals received since the previous reply, by number. */
typedef struct {
    unsigned counts[NSIG];
} PerfcSignalCounts;

/* Dequeues a pending signal of the calling thread without waiting. Returns false if there is none. */
static inline bool
perfc_dequeue_signal (siginfo_t *info)
{
    sigset_t all_signals;
    sigfillset (&all_signals);
    return sigtimedwait (&all_signals, info, &(struct timespec) {}) > 0;
}
