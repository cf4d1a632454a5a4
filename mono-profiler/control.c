#include "mono-profiler/control.h"

#include "mono-profiler/core/headroom.h"
#include "mono-profiler/core/home.h"
#include "mono-profiler/engines/census.h"
#include "mono-profiler/engines/dump-requests.h"
#include "mono-profiler/engines/engines.h"
#include "mono-profiler/engines/recordings.h"

static void
handle_detach_request (PerfcPendingRequest *pending)
{
    perfc_engines_clear_options ();
    perfc_recordings_expire (true);
    perfc_pending_request_finish (pending, nullptr);
}

static const PerfcRequestHandler handlers[PERFC_N_REQUEST_COMMANDS] = {
    [PERFC_REQUEST_RECORD] = perfc_recordings_handle_request,
    [PERFC_REQUEST_CENSUS] = perfc_census_handle_request,
    [PERFC_REQUEST_STACKS] = perfc_dump_requests_handle,
    [PERFC_REQUEST_DETACH] = handle_detach_request,
};

int64_t
perfc_control_serve (bool has_requests)
{
    if (has_requests && perfc_home_segment_path () && perfc_has_headroom ())
        perfc_requests_dispatch (perfc_home_segment_path (), handlers);
    int64_t recording_due_ns = perfc_recordings_expire (false), dump_due_ns = perfc_dump_requests_expire ();
    return MIN (recording_due_ns, dump_due_ns);
}
