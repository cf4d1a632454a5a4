/* The census of the heap. */
#pragma once

#include "counters/segment/request.h"

void perfc_census_handle_request (PerfcPendingRequest *request);
