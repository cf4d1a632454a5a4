/* The module's end of the control channel. */
#pragma once

#include <stdint.h>

/* On the ticker thread, each time that it wakes. @has_requests: a client woke it. Returns the latest time for
 * the next call, on the monotonic clock. */
int64_t perfc_control_serve (bool has_requests);
