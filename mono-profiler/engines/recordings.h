/* The recordings that clients have asked for with PERFC_REQUEST_RECORD. For the ticker thread alone. */
#pragma once

#include "counters/segment/request.h"

void perfc_recordings_handle_request (PerfcPendingRequest *pending);

/* Ends each recording whose time is up or whose client has gone; with @ends_all, every one. Returns when the
 * next is due to end, on the monotonic clock. */
int64_t perfc_recordings_expire (bool ends_all);
