#include "cli/process/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/base/text.h"
#include "counters/segment/client.h"
#include "counters/segment/event-replay.h"
#include "counters/segment/record-request.h"

constexpr int64_t RESPONSE_TIMEOUT_NS = 5 * PERFC_SECOND;
constexpr int64_t POLL_INTERVAL_NS = 50 * PERFC_MS;

typedef struct {
    const PerfcRecordingOptions *options;
    int64_t start_ns, end_ns;
    int64_t sample_count;
} Selection;

static bool
select_event (const PerfcEvent *event, void *data)
{
    Selection *selection = data;
    bool is_selected = selection->options->levels[event->kind] > 0 && event->time_ns >= selection->start_ns &&
                       event->time_ns <= selection->end_ns;
    selection->sample_count += is_selected && event->thread_id != 0;
    return is_selected;
}

static PerfcClient *
send_request (const char *segment_path, const PerfcRecordingOptions *options, GError **error)
{
    PerfcRequest request = { .command = PERFC_REQUEST_RECORD,
                             .arguments[PERFC_RECORD_DURATION_NS] = options->duration_ns };
    static_assert (PERFC_RECORD_FIRST_LEVEL + PERFC_N_PROFILE_KINDS <= G_N_ELEMENTS (request.arguments));
    memcpy (&request.arguments[PERFC_RECORD_FIRST_LEVEL], options->levels, sizeof options->levels);
    return perfc_client_send (segment_path, request, RESPONSE_TIMEOUT_NS, error);
}

/* Follows the ring until the recording ends, the process does, or the process stops answering. */
static void
follow_events (PerfcClient *client, const PerfcStore *store, PerfcEventReplay *replay, Selection *selection)
{
    const PerfcRecordingOptions *options = selection->options;
    int64_t start_ns = perfc_now_ns (), deadline_ns = start_ns + options->duration_ns + RESPONSE_TIMEOUT_NS;
    for (bool is_running = true; is_running;) {
        g_autoptr (GError) error = nullptr;
        bool is_done = perfc_client_wait (client, POLL_INTERVAL_NS, &error);
        int64_t now_ns = perfc_now_ns ();
        is_running = g_error_matches (error, PERFC_ERROR, PERFC_ERROR_TIMEOUT) && now_ns < deadline_ns;
        if (is_done)
            selection->end_ns = perfc_client_get_response (client)->results[PERFC_RECORD_END_NS];
        perfc_event_replay_poll (replay, store, select_event, selection);
        if (is_running && options->on_progress &&
            !options->on_progress (now_ns - start_ns, selection->sample_count, options->data)) {
            perfc_client_cancel (client);
            deadline_ns = MIN (deadline_ns, now_ns + RESPONSE_TIMEOUT_NS);
        }
        if (is_running || is_done)
            continue;
        selection->end_ns = selection->start_ns + MIN (now_ns - start_ns, options->duration_ns);
        if (g_error_matches (error, PERFC_ERROR, PERFC_ERROR_TIMEOUT))
            perfc_say ("the process stopped answering, so the end of the recording may be missing");
    }
}

static void
set_settings (PerfcEventReplay *replay, const Selection *selection)
{
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        int64_t level = selection->options->levels[kind];
        bool is_rate = perfc_profile_kinds[kind].max_recording_level == PERFC_MAX_HZ;
        if (level > 0)
            perfc_event_replay_set_settings (replay, kind,
                                             (PerfcProfileSettings){ is_rate ? level : PERFC_UNKNOWN,
                                                                     selection->start_ns, selection->end_ns,
                                                                     .types_estimated = true });
    }
}

static PerfcSnapshot *
collect_profiles (PerfcClient *client, const char *segment_path, const PerfcStore *store,
                  const PerfcRecordingOptions *options, GError **error)
{
    const int64_t *results = perfc_client_get_response (client)->results;
    Selection selection = { options, results[PERFC_RECORD_START_NS], INT64_MAX };
    g_autoptr (PerfcEventReplay) replay = perfc_event_replay_new ((uint64_t) results[PERFC_RECORD_FIRST_EVENT]);
    if (!replay) {
        perfc_file_error (error, ENOMEM, "allocate", "memory for the recording");
        return nullptr;
    }
    follow_events (client, store, replay, &selection);
    if (perfc_event_replay_count_lost (replay) != 0)
        perfc_say ("%s events were overwritten before they could be read, and are missing from the profile",
                   perfc_count (perfc_event_replay_count_lost (replay)).text);
    set_settings (replay, &selection);
    if (options->levels[PERFC_PROFILE_ALLOC] > 0)
        perfc_event_replay_copy_kind (replay, store, PERFC_PROFILE_LIVE);
    g_autoptr (PerfcSnapshot) snapshot = perfc_snapshot_read_file (
        segment_path, 1U << PERFC_SECTION_TIMELINE | 1U << PERFC_SECTION_PHASES, error);
    return snapshot && perfc_snapshot_add_section (snapshot, PERFC_SECTION_STORE,
                                                   perfc_event_replay_get_result (replay), error)
               ? g_steal_pointer (&snapshot)
               : nullptr;
}

/* @alias names the segment through an open descriptor, since a process removes its segment when it exits. */
static PerfcSnapshot *
record_segment (const char *segment_path, const char *alias, const PerfcRecordingOptions *options,
                GError **error)
{
    g_autoptr (PerfcClient) client = send_request (segment_path, options, error);
    bool is_alive;
    const PerfcSegment *segment = client ? perfc_segment_open (alias, &is_alive, error) : nullptr;
    if (!segment)
        return nullptr;
    g_autoptr (GError) cause = nullptr;
    const PerfcStore *store = perfc_section_open (alias, &segment->sections, PERFC_SECTION_STORE, &cause);
    perfc_segment_unmap (segment);
    if (!store) {
        perfc_fail (error, PERFC_ERROR_CORRUPT, "%s",
                    cause ? cause->message : "its segment has no stack store");
        return nullptr;
    }
    PerfcSnapshot *snapshot = collect_profiles (client, alias, store, options, error);
    perfc_section_unmap (store, PERFC_SECTION_STORE);
    return snapshot;
}

PerfcSnapshot *
perfc_recording_run (const char *segment_path, const PerfcRecordingOptions *options, GError **error)
{
    int fd = open (segment_path, O_PATH | O_CLOEXEC);
    if (fd < 0) {
        perfc_file_error (error, errno, "read", segment_path);
        return nullptr;
    }
    g_autofree char *alias = g_strdup_printf ("/proc/self/fd/%d", fd);
    PerfcSnapshot *snapshot = record_segment (segment_path, alias, options, error);
    close (fd);
    return snapshot;
}
