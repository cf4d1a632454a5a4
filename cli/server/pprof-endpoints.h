/* The paths under /debug/pprof: profiles of running processes, and their list for HTTP service discovery.
 * docs/fleets.md describes them. */
#pragma once

#include "cli/server/server.h"

constexpr int PERFC_MAX_PROFILE_JOBS = 32;

/* Only the processes of @segment_paths are listed or recorded. */
PerfcHttpResponse perfc_pprof_handle_request (struct MHD_Connection *connection, const char *path,
                                              const GPtrArray *segment_paths);
