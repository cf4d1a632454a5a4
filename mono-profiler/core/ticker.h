/* perfc's one thread by default. The runtime does not know it, it takes no signal, and exit never waits for its
 * next tick. */
#pragma once

#include <semaphore.h>

#include "counters/base/basics.h"

/* Returns the latest time for the next tick, on the monotonic clock; or a negative number to end the thread. */
typedef int64_t (*PerfcTick) (void);

/* Called each time that the thread wakes; @has_requests if a client woke it. Returns the latest time for the
 * next call. */
typedef int64_t (*PerfcServe) (bool has_requests);

bool perfc_ticker_start (PerfcTick tick, PerfcServe serve, GError **error);

/* Has the ticker, if it still runs, do @work in place of its next tick, and waits a little for that. Safe in a
 * signal handler. */
void perfc_ticker_end_with (void (*work) (void));

/* Starts a detached thread with all signals blocked, but for those of memory faults. @what names it in the
 * error. */
bool perfc_thread_start (const char *what, void *(*function) (void *), void *data, GError **error);

/* False if @ns, on the monotonic clock, came first. */
bool perfc_wait_until (sem_t *event, int64_t ns);
