/* Waiting on a word of memory, also across processes. Both functions are safe in a signal handler. */
#pragma once

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counters/base/basics.h"

/* Sleeps while *@word is @expected, until a wake-up or @deadline_ns on the monotonic clock. False on a timeout.
 */
static inline bool
perfc_futex_wait (const uint32_t *word, uint32_t expected, int64_t deadline_ns)
{
    struct timespec deadline = { deadline_ns / PERFC_SECOND, deadline_ns % PERFC_SECOND };
    return syscall (SYS_futex, word, FUTEX_WAIT_BITSET, expected, &deadline, nullptr, FUTEX_BITSET_MATCH_ANY) ==
               0 ||
           errno != ETIMEDOUT;
}

/* Needs only read access to @word. */
static inline void
perfc_futex_wake (const uint32_t *word)
{
    syscall (SYS_futex, word, FUTEX_WAKE, INT32_MAX, nullptr, nullptr, 0);
}
