/* Answers PERFC_REQUEST_STACKS. For the ticker thread alone. */
#pragma once

#include "counters/segment/request.h"

void perfc_dump_requests_handle (PerfcPendingRequest *pending);

/* Answers, without stacks, each request that the recorder thread has not answered in time. Returns when the
 * next is due, on the monotonic clock. */
int64_t perfc_dump_requests_expire (void);
