/* The module's side of "perfc heap"; counters/segment/heap-request.h has the steps. Each request has a thread,
 * and they take turns. */
#include "mono-profiler/engines/census.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/segment/heap-request.h"
#include "mono-profiler/core/family.h"
#include "mono-profiler/core/headroom.h"
#include "mono-profiler/core/home.h"
#include "mono-profiler/core/sections.h"
#include "mono-profiler/core/ticker.h"
#include "mono-profiler/engines/heap-snapshot.h"
#include "mono-profiler/runtime/visit.h"

constexpr int POLL_US = 2000;
constexpr int MAX_REQUESTS = 16;

static GMutex turn;
static int request_count;
static int64_t last_fifo_number;

static bool
sleep_while_wanted (const PerfcPendingRequest *request)
{
    g_usleep (POLL_US);
    return perfc_pending_request_is_wanted (request);
}

static char *
get_fifo_path (const PerfcPendingRequest *request)
{
    return perfc_heap_request_get_fifo_path (perfc_home_segment_path (),
                                             request->response.results[PERFC_HEAP_RESULT_FIFO]);
}

static bool
send_dump (PerfcPendingRequest *request, int fd, GError **error)
{
    int64_t start = 0, size = 0;
    bool is_sent = perfc_heap_snapshot_write (request, fd, &start, &size, error);
    request->response.results[PERFC_HEAP_RESULT_START] = start;
    request->response.results[PERFC_HEAP_RESULT_END] = start + size;
    if (is_sent)
        perfc_pending_request_accept (request);
    return is_sent;
}

static bool
store_census (const PerfcPendingRequest *request, GError **error)
{
    g_autofree PerfcStoredCensus *census = g_try_new (PerfcStoredCensus, 1);
    if (!census || !perfc_has_headroom ())
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses the cleanup attribute */
        return perfc_fail (error, PERFC_ERROR_FAILED, "it is out of memory");
    if (!perfc_pending_request_read_payload (request, census, sizeof *census) ||
        !perfc_stored_census_is_valid (census))
        return perfc_fail (error, PERFC_ERROR_FAILED, "the request's payload is not a census");
    PerfcStoredCensus *section = perfc_sections_open (PERFC_SECTION_CENSUS, false, error);
    if (!section)
        return false;
    perfc_sequence_step (&section->sequence);
    memcpy (&section->head, &census->head, sizeof *census - offsetof (PerfcStoredCensus, head));
    perfc_sequence_step (&section->sequence);
    return true;
}

/* Opening a FIFO for writing fails with ENXIO until it has a reader. */
static int
open_fifo (const PerfcPendingRequest *request, GError **error)
{
    g_autofree char *path = get_fifo_path (request);
    int fd;
    while ((fd = open (path, O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW)) < 0 && errno == ENXIO &&
           sleep_while_wanted (request))
        continue;
    if (fd < 0)
        perfc_file_error (error, errno, "write", path);
    unlink (path);
    return fd;
}

static void *
serve_request (void *data)
{
    PerfcPendingRequest *request = data;
    g_autoptr (GError) error = nullptr;
    int fd = open_fifo (request, &error);
    if (fd >= 0) {
        g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&turn);
        bool is_sent = send_dump (request, fd, &error);
        close (fd);
        while (is_sent && sleep_while_wanted (request))
            continue;
        if (is_sent)
            store_census (request, &error);
    }
    perfc_pending_request_finish (request, error ? error->message : nullptr);
    perfc_add (&request_count, -1);
    return nullptr;
}

static bool
start_request (PerfcPendingRequest *request, GError **error)
{
    if (perfc_mono_is_boehm ())
        return perfc_fail (error, PERFC_ERROR_FAILED,
                           "its collector is Boehm, which cannot walk its heap; run it with SGen");
    if (perfc_load (&request_count) >= MAX_REQUESTS)
        return perfc_fail (error, PERFC_ERROR_FAILED, "%d other heap snapshots are waiting", MAX_REQUESTS);
    request->response.results[PERFC_HEAP_RESULT_FIFO] = ++last_fifo_number;
    g_autofree char *path = get_fifo_path (request);
    if (mkfifo (path, 0600) != 0 || chmod (path, 0600) != 0)
        return perfc_file_error (error, errno, "create", path);
    perfc_pending_request_accept (request);
    perfc_add (&request_count, 1);
    if (perfc_thread_start ("a thread", serve_request, request, error))
        return true;
    perfc_add (&request_count, -1);
    unlink (path);
    return false;
}

void
perfc_census_handle_request (PerfcPendingRequest *request)
{
    g_autoptr (GError) error = nullptr;
    if (!start_request (request, &error))
        perfc_pending_request_finish (request, error->message);
}

static void
finish (void)
{
    perfc_visit_last (nullptr);
}

const PerfcFamily perfc_census_family = { .finish = finish };
