#include "cli/heap/heap-report.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "cli/heap/census-update.h"
#include "cli/heap/dump-file.h"
#include "counters/base/file.h"
#include "counters/base/text.h"
#include "counters/base/units.h"
#include "counters/segment/client.h"
#include "counters/segment/heap-request.h"

constexpr int PIPE_SIZE = 1 << 20;
constexpr int POLL_MS = 10;

void
perfc_heap_report_free (PerfcHeapReport *self)
{
    g_clear_pointer (&self->analysis, perfc_heap_analysis_free);
    g_clear_pointer (&self->snapshot, perfc_snapshot_free);
    g_clear_pointer (&self->grown_paths, g_array_unref);
    g_clear_pointer (&self->retention, g_array_unref);
    g_free (self);
}

static void
replace_census (PerfcSnapshot *snapshot, const PerfcStoredCensus *census)
{
    perfc_census_clear (&snapshot->census);
    perfc_census_init (&snapshot->census);
    perfc_census_read_stored (&snapshot->census, census);
}

PerfcHeapReport *
perfc_heap_report_new_from_dump (GString *dump, const char *name, GError **error)
{
    PerfcHeapAnalysis *analysis = perfc_heap_analyze_dump (dump, name, error);
    if (!analysis)
        return nullptr;
    PerfcHeapReport *self = g_new (PerfcHeapReport, 1);
    *self = (PerfcHeapReport){ analysis, perfc_snapshot_new (), .is_from_file = true };
    PerfcProcess *process = &self->snapshot->process;
    process->pid = analysis->graph->pid;
    const char *valid_end;
    g_strlcpy (process->name, analysis->graph->process_name, sizeof process->name);
    g_utf8_validate (process->name, -1, &valid_end);
    process->name[valid_end - process->name] = '\0';
    g_autofree PerfcStoredCensus *census = perfc_census_build (analysis, nullptr);
    replace_census (self->snapshot, census);
    return self;
}

/* Returns the number of bytes read, which is 0 if none came within POLL_MS; or -1. */
static ssize_t
read_available (int fd, GString *dump, GError **error)
{
    struct pollfd event = { fd, POLLIN };
    poll (&event, 1, POLL_MS);
    if (!perfc_heap_dump_reserve (dump, PIPE_SIZE, error))
        return -1;
    ssize_t length = read (fd, dump->str + dump->len, PIPE_SIZE);
    if (length > 0)
        g_string_set_size (dump, dump->len + (size_t) length);
    else if (event.revents & POLLHUP)
        g_usleep (PERFC_MS / PERFC_US);
    return MAX (length, 0);
}

static GString *
read_dump (PerfcClient *client, int fd, int64_t timeout_ns, GError **error)
{
    int64_t deadline_ns = perfc_now_ns () + timeout_ns;
    const int64_t *results = perfc_client_get_response (client)->results;
    g_autoptr (GString) dump = g_string_new (nullptr);
    for (ssize_t length; (length = read_available (fd, dump, error)) >= 0;) {
        g_autoptr (GError) wait_error = nullptr;
        if (length > 0 && perfc_now_ns () < deadline_ns)
            continue;
        if (!perfc_client_wait (client, 0, &wait_error) && wait_error->code != PERFC_ERROR_TIMEOUT) {
            g_propagate_error (error, g_steal_pointer (&wait_error));
            break;
        }
        int64_t start = results[PERFC_HEAP_RESULT_START], end = results[PERFC_HEAP_RESULT_END];
        if (start >= 0 && start < end && (size_t) end == dump->len)
            return g_string_erase (g_steal_pointer (&dump), 0, start);
        if (perfc_now_ns () >= deadline_ns) {
            perfc_fail (error, PERFC_ERROR_TIMEOUT, "it has not finished after %s; raise --timeout",
                        perfc_duration (timeout_ns).text);
            break;
        }
    }
    return nullptr;
}

static GString *
receive_dump (PerfcClient *client, const char *segment_path, int64_t timeout_ns, GError **error)
{
    int64_t number = perfc_client_get_response (client)->results[PERFC_HEAP_RESULT_FIFO];
    g_autofree char *path = perfc_heap_request_get_fifo_path (segment_path, number);
    int fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW);
    if (fd < 0) {
        perfc_file_error (error, errno, "read", path);
        return nullptr;
    }
    fcntl (fd, F_SETPIPE_SZ, PIPE_SIZE);
    GString *dump = read_dump (client, fd, timeout_ns, error);
    close (fd);
    unlink (path);
    return dump;
}

/* Null if there has been none. The module changes it only for the request that this command holds. */
static PerfcStoredCensus *
copy_previous_census (const char *segment_path)
{
    bool is_alive;
    const PerfcSegment *segment = perfc_segment_open (segment_path, &is_alive, nullptr);
    if (!segment)
        return nullptr;
    const void *stored = perfc_section_open (segment_path, &segment->sections, PERFC_SECTION_CENSUS, nullptr);
    perfc_segment_unmap (segment);
    if (!stored)
        return nullptr;
    g_autofree PerfcStoredCensus *copy = g_memdup2 (stored, sizeof *copy);
    perfc_section_unmap (stored, PERFC_SECTION_CENSUS);
    return perfc_stored_census_is_valid (copy) ? g_steal_pointer (&copy) : nullptr;
}

static void
store_census (PerfcClient *client, const PerfcStoredCensus *census, int64_t timeout_ns)
{
    g_autoptr (GError) error = nullptr;
    if (perfc_client_write_payload (client, census, sizeof *census, &error)) {
        perfc_client_cancel (client);
        perfc_client_wait (client, timeout_ns, &error);
    }
    if (error)
        perfc_say ("the next census cannot be compared with this one, which the process did not keep: %s",
                   error->message);
}

PerfcHeapReport *
perfc_heap_report_capture (const char *segment_path, const char *dump_path, int64_t timeout_ns, GError **error)
{
    g_autoptr (PerfcHeapReport) self = g_new0 (PerfcHeapReport, 1);
    if (!(self->snapshot = perfc_snapshot_of_segment (segment_path, error)))
        return nullptr; /* NOLINT(clang-analyzer-unix.Malloc): g_autoptr frees it */
    const PerfcProcess *process = &self->snapshot->process;
    g_autoptr (PerfcClient) client = nullptr;
    if (process->state != PERFC_STATE_RUNNING)
        perfc_fail (error, PERFC_ERROR_FAILED, "it is no longer running%s",
                    self->snapshot->census.head.number > 0 ? "; \"perfc report\" shows its last one" : "");
    else
        client = perfc_client_send (segment_path, (PerfcRequest){ .command = PERFC_REQUEST_CENSUS }, timeout_ns,
                                    error);
    g_autoptr (GString) dump = client ? receive_dump (client, segment_path, timeout_ns, error) : nullptr;
    if (!dump) {
        g_prefix_error (error, "no census of %s (pid %s): ", process->name,
                        perfc_label (process->pid, PERFC_UNIT_ID).text);
        return nullptr;
    }
    perfc_heap_dump_finish (dump, process->name);
    if (dump_path && !perfc_file_write (dump_path, dump, error))
        return nullptr;
    g_autofree PerfcStoredCensus *previous = copy_previous_census (segment_path);
    if (!(self->analysis = perfc_heap_analyze_dump (g_steal_pointer (&dump), "the snapshot", error)))
        return nullptr;

    g_autofree PerfcStoredCensus *census = perfc_census_build (self->analysis, previous);
    store_census (client, census, timeout_ns);
    replace_census (self->snapshot, census);
    self->grown_paths = previous ? perfc_census_find_grown_paths (self->analysis, previous) : nullptr;
    return g_steal_pointer (&self);
}
