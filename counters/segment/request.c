#include "counters/segment/request.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/segment/segment.h"

/* The module writes to the file, so it must be the user's own and not a link to another. */
static int
open_request (const char *path)
{
    struct stat status;
    int fd = open (path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || (fstat (fd, &status) == 0 && S_ISREG (status.st_mode) && status.st_nlink == 1 &&
                   status.st_uid == geteuid () && status.st_size >= (off_t) sizeof (PerfcRequestFile)))
        return fd;
    close (fd);
    errno = EINVAL;
    return -1;
}

static bool
read_request_file (const char *path, PerfcRequestFile *file)
{
    int fd = open_request (path);
    if (fd < 0)
        return false;
    bool complete = pread (fd, file, sizeof *file, 0) == sizeof *file;
    close (fd);
    return complete;
}

static void
write_response (PerfcPendingRequest *self, PerfcRequestStatus status)
{
    constexpr off_t OFFSET = offsetof (PerfcRequestFile, response);
    /* A write past RLIMIT_FSIZE raises SIGXFSZ, even within the file's size. */
    int fd = perfc_file_fits_size_limit (sizeof (PerfcRequestFile)) ? open_request (self->path) : -1;
    if (fd < 0)
        return;
    if (pwrite (fd, &self->response, sizeof self->response, OFFSET) == sizeof self->response &&
        pwrite (fd, &(int64_t){ status }, sizeof (int64_t), OFFSET) == sizeof (int64_t))
        self->response.status = status;
    close (fd);
}

void
perfc_pending_request_accept (PerfcPendingRequest *self)
{
    write_response (self, PERFC_STATUS_RUNNING);
}

bool
perfc_pending_request_is_wanted (const PerfcPendingRequest *self)
{
    PerfcRequestFile file;
    errno = 0;
    if (!read_request_file (self->path, &file))
        return errno == EMFILE || errno == ENFILE || errno == ENOMEM;
    return !file.request.is_cancelled && perfc_segment_is_alive (self->path);
}

bool
perfc_pending_request_write_payload (PerfcPendingRequest *self, const GString *payload, GError **error)
{
    int fd = open_request (self->path);
    bool written = fd >= 0 && perfc_file_extend (fd, sizeof (PerfcRequestFile), MAX (payload->len, 1), true) &&
                   ftruncate (fd, (off_t) (sizeof (PerfcRequestFile) + payload->len)) == 0 &&
                   lseek (fd, sizeof (PerfcRequestFile), SEEK_SET) >= 0 && perfc_file_write_fd (fd, payload);
    if (!written)
        perfc_file_error (error, errno, "write", self->path);
    if (fd >= 0)
        close (fd);
    return written;
}

bool
perfc_pending_request_read_payload (const PerfcPendingRequest *self, void *payload, size_t size)
{
    int fd = open_request (self->path);
    bool complete = fd >= 0 && pread (fd, payload, size, sizeof (PerfcRequestFile)) == (ssize_t) size;
    if (fd >= 0)
        close (fd);
    return complete;
}

void
perfc_pending_request_finish (PerfcPendingRequest *self, const char *failure)
{
    g_strlcpy (self->response.message, failure ? failure : "", sizeof self->response.message);
    if (perfc_segment_is_alive (self->path))
        write_response (self, failure ? PERFC_STATUS_FAILED : PERFC_STATUS_DONE);
    else
        unlink (self->path);
    g_free (self->path);
    g_free (self);
}

/* Null if the request is valid. */
static const char *
find_problem (const PerfcRequest *request, const PerfcRequestHandler *handlers)
{
    if (memcmp (request->magic, PERFC_REQUEST_MAGIC, sizeof request->magic) != 0)
        return "the request is malformed: its magic number is wrong";
    if (request->command < 0 || request->command >= PERFC_N_REQUEST_COMMANDS || !handlers[request->command])
        return "the request's command is unknown to this version of the module";
    return request->deadline_unix_ns < perfc_clock_ns (CLOCK_REALTIME) ? "the request's deadline has passed"
                                                                       : nullptr;
}

static void
dispatch_request (const char *path, const PerfcRequestHandler *handlers)
{
    PerfcRequestFile file;
    if (!read_request_file (path, &file))
        return;
    /* A client locks its file before it writes the request. */
    if (!perfc_segment_is_alive (path)) {
        unlink (path);
        return;
    }
    if (file.response.status != PERFC_STATUS_NEW)
        return;
    PerfcPendingRequest *pending = g_new0 (PerfcPendingRequest, 1);
    *pending = (PerfcPendingRequest){ g_strdup (path), file.request };
    const char *problem = find_problem (&file.request, handlers);
    if (problem)
        perfc_pending_request_finish (pending, problem);
    else
        handlers[file.request.command](pending);
}

void
perfc_requests_dispatch (const char *segment_path, const PerfcRequestHandler handlers[PERFC_N_REQUEST_COMMANDS])
{
    g_autofree char *directory_path = g_path_get_dirname (segment_path);
    g_autofree char *segment_name = g_path_get_basename (segment_path);
    g_autoptr (GDir) directory = g_dir_open (directory_path, 0, nullptr);
    for (const char *name; directory && (name = g_dir_read_name (directory));) {
        if (g_str_has_prefix (name, segment_name) && g_str_has_suffix (name, PERFC_REQUEST_SUFFIX)) {
            g_autofree char *path = g_build_filename (directory_path, name, nullptr);
            dispatch_request (path, handlers);
        }
    }
}
