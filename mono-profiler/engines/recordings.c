#include "mono-profiler/engines/recordings.h"

#include "counters/base/file.h"
#include "counters/segment/record-request.h"
#include "mono-profiler/engines/engines.h"
#include "mono-profiler/recorder/recorder.h"

#define MAX_RECORDINGS 16

typedef struct {
    PerfcPendingRequest *pending; /* null for a free entry */
    PerfcDemand demand;
    int64_t deadline_ns;
} Recording;

static Recording recordings[MAX_RECORDINGS];

static bool
read_arguments (const int64_t *arguments, Recording *recording, GError **error)
{
    int64_t duration_ns = arguments[PERFC_RECORD_DURATION_NS];
    if (duration_ns <= 0 || duration_ns > PERFC_MAX_RECORDING_NS)
        return perfc_fail (error, PERFC_ERROR_USAGE,
                           "the duration is %" G_GINT64_FORMAT " ns; expected at most a day", duration_ns);
    recording->deadline_ns = perfc_now_ns () + duration_ns;
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        const PerfcProfileKindInfo *info = &perfc_profile_kinds[kind];
        int64_t level = recording->demand.levels[kind] = arguments[PERFC_RECORD_FIRST_LEVEL + kind];
        if (level < 0 || level > info->max_recording_level)
            return perfc_fail (error, PERFC_ERROR_USAGE,
                               "the level of %s is %" G_GINT64_FORMAT "; expected 0 to %" G_GINT64_FORMAT,
                               info->name, level, info->max_recording_level);
    }
    return true;
}

void
perfc_recordings_handle_request (PerfcPendingRequest *pending)
{
    Recording *recording = recordings;
    while (recording < recordings + MAX_RECORDINGS && recording->pending)
        recording++;
    if (recording == recordings + MAX_RECORDINGS) {
        perfc_pending_request_finish (pending,
                                      "it has " G_STRINGIFY (MAX_RECORDINGS) " recordings running already");
        return;
    }
    g_autoptr (GError) error = nullptr;
    int64_t *results = pending->response.results;
    results[PERFC_RECORD_FIRST_EVENT] = (int64_t) perfc_recorder_count_events ();
    if (!read_arguments (pending->request.arguments, recording, &error) ||
        !perfc_engines_add_demand (&recording->demand, &results[PERFC_RECORD_START_NS], &error)) {
        perfc_pending_request_finish (pending, error->message);
        return;
    }
    recording->pending = pending;
    perfc_pending_request_accept (pending);
}

int64_t
perfc_recordings_expire (bool ends_all)
{
    int64_t next_deadline_ns = INT64_MAX;
    for (Recording *recording = recordings; recording < recordings + MAX_RECORDINGS; recording++) {
        if (!recording->pending)
            continue;
        if (!ends_all && perfc_now_ns () < recording->deadline_ns &&
            perfc_pending_request_is_wanted (recording->pending)) {
            next_deadline_ns = MIN (next_deadline_ns, recording->deadline_ns);
            continue;
        }
        recording->pending->response.results[PERFC_RECORD_END_NS] =
            perfc_engines_remove_demand (&recording->demand);
        perfc_pending_request_finish (g_steal_pointer (&recording->pending), nullptr);
    }
    return next_deadline_ns;
}
