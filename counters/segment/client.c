#include "counters/segment/client.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/base/futex.h"
#include "counters/segment/segment.h"

constexpr int FIRST_POLL_US = 200;
constexpr int LONGEST_POLL_US = 10'000;

struct PerfcClient {
    char *segment_path;
    const PerfcSegment *segment;
    char *path;
    int fd;
    bool is_cancelled;
    PerfcResponse response;
};

void
perfc_client_free (PerfcClient *self)
{
    if (self->fd >= 0) {
        unlink (self->path);
        close (self->fd);
    }
    if (self->segment) {
        perfc_futex_wake (&self->segment->wake_sequence);
        perfc_segment_unmap (self->segment);
    }
    g_free (self->segment_path);
    g_free (self->path);
    g_free (self);
}

static void
read_response (PerfcClient *self)
{
    constexpr off_t OFFSET = offsetof (PerfcRequestFile, response);
    int64_t status;
    if (pread (self->fd, &status, sizeof status, OFFSET) == sizeof status &&
        pread (self->fd, &self->response, sizeof self->response, OFFSET) == sizeof self->response)
        self->response.status = status;
    self->response.message[sizeof self->response.message - 1] = '\0';
}

static bool
wait_for_status (PerfcClient *self, PerfcRequestStatus expected, int64_t timeout_ns, GError **error)
{
    int64_t deadline_ns = perfc_now_ns () + timeout_ns;
    for (int poll_us = FIRST_POLL_US;; poll_us = MIN (2 * poll_us, LONGEST_POLL_US)) {
        bool is_alive = perfc_segment_is_alive (self->segment_path);
        read_response (self);
        if (self->response.status == PERFC_STATUS_FAILED)
            return perfc_fail (error, PERFC_ERROR_FAILED, "%s", self->response.message);
        if (self->response.status >= expected)
            return true;
        if (!is_alive)
            return perfc_fail (error, PERFC_ERROR_NOT_FOUND, "it ended before it could answer");
        /* A wake-up is lost if the module is not waiting at that moment, so it is repeated. */
        if (self->response.status == PERFC_STATUS_NEW || self->is_cancelled)
            perfc_futex_wake (&self->segment->wake_sequence);
        if (perfc_now_ns () >= deadline_ns)
            return perfc_fail (error, PERFC_ERROR_TIMEOUT,
                               self->response.status == PERFC_STATUS_NEW
                                   ? "it did not answer in %s, and may be stopped; the request has lapsed"
                                   : "it has not finished after %s",
                               perfc_duration (timeout_ns).text);
        g_usleep ((gulong) poll_us);
    }
}

/* The module opens the file as the segment's owner, who may not be this user if this one is root. */
static bool
create_request_file (PerfcClient *self, const PerfcRequest *request)
{
    PerfcRequestFile file = { *request };
    struct stat segment_status;
    self->path = g_strconcat (self->segment_path, ".XXXXXX" PERFC_REQUEST_SUFFIX, nullptr);
    self->fd = g_mkstemp_full (self->path, O_RDWR | O_CLOEXEC, 0600);
    return self->fd >= 0 && flock (self->fd, LOCK_EX) == 0 && stat (self->segment_path, &segment_status) == 0 &&
           fchmod (self->fd, 0600) == 0 && fchown (self->fd, segment_status.st_uid, (gid_t) -1) == 0 &&
           perfc_file_write_fd (self->fd, &(GString){ (char *) &file, sizeof file });
}

PerfcClient *
perfc_client_send (const char *segment_path, PerfcRequest request, int64_t timeout_ns, GError **error)
{
    g_autoptr (PerfcClient) self = g_new (PerfcClient, 1);
    bool is_alive = false;
    *self =
        (PerfcClient){ g_strdup (segment_path), perfc_segment_open (segment_path, &is_alive, error), .fd = -1 };
    if (!self->segment)
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses the cleanup attribute */
        return nullptr;
    memcpy (request.magic, PERFC_REQUEST_MAGIC, sizeof request.magic);
    request.deadline_unix_ns = perfc_clock_ns (CLOCK_REALTIME) + timeout_ns;
    if (!is_alive)
        perfc_fail (error, PERFC_ERROR_NOT_FOUND, "it is no longer running");
    else if (!create_request_file (self, &request))
        perfc_file_error (error, errno, "write the request", self->path);
    else if (wait_for_status (self, PERFC_STATUS_RUNNING, timeout_ns, error))
        return g_steal_pointer (&self);
    return nullptr;
}

bool
perfc_client_wait (PerfcClient *self, int64_t timeout_ns, GError **error)
{
    return wait_for_status (self, PERFC_STATUS_DONE, timeout_ns, error);
}

void
perfc_client_cancel (PerfcClient *self)
{
    self->is_cancelled =
        pwrite (self->fd, &(int64_t){ true }, sizeof (int64_t), offsetof (PerfcRequest, is_cancelled)) > 0;
}

const PerfcResponse *
perfc_client_get_response (const PerfcClient *self)
{
    return &self->response;
}

GString *
perfc_client_read_payload (PerfcClient *self, size_t size_limit, GError **error)
{
    GString *content = perfc_file_read (self->path, sizeof (PerfcRequestFile) + size_limit, error);
    return content ? g_string_erase (content, 0, (gssize) MIN (sizeof (PerfcRequestFile), content->len))
                   : nullptr;
}

bool
perfc_client_write_payload (PerfcClient *self, const void *payload, size_t size, GError **error)
{
    return (lseek (self->fd, sizeof (PerfcRequestFile), SEEK_SET) >= 0 &&
            perfc_file_offer_fd (self->fd, &(GString){ (char *) payload, size })) ||
           perfc_file_error (error, errno, "write", self->path);
}
