#include "counters/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

constexpr int PATIENCE_MS = 1000;
constexpr int FOR_EVER = -1;

bool
perfc_fail (GError **error, PerfcErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start (arguments, format);
    g_propagate_error (error, g_error_new_valist (PERFC_ERROR, (int) code, format, arguments));
    va_end (arguments);
    return false;
}

bool
perfc_file_error (GError **error, int cause, const char *verb, const char *path)
{
    return perfc_fail (error, cause == ENOENT ? PERFC_ERROR_NOT_FOUND : PERFC_ERROR_FAILED, "cannot %s %s: %s",
                       verb, path, g_strerror (cause));
}

GString *
perfc_file_read (const char *path, size_t limit, GError **error)
{
    int fd = open (path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        perfc_file_error (error, errno, "read", path);
        return nullptr;
    }
    struct stat status;
    bool too_large = fstat (fd, &status) == 0 && (size_t) status.st_size > limit;
    g_autoptr (GString) content = g_string_new (nullptr);
    char chunk[8192];
    ssize_t length = 0;
    while (!too_large && (length = TEMP_FAILURE_RETRY (read (fd, chunk, sizeof chunk))) > 0)
        too_large = g_string_append_len (content, chunk, length)->len > limit;
    int cause = errno;
    close (fd);

    if (length < 0) {
        perfc_file_error (error, cause, "read", path);
        return nullptr;
    }
    if (too_large) {
        perfc_fail (error, PERFC_ERROR_FAILED, "%s is larger than the limit of %zu MiB", path, limit >> 20);
        return nullptr;
    }
    if (g_str_has_prefix (content->str, "\xEF\xBB\xBF"))
        g_string_erase (content, 0, 3);
    return g_steal_pointer (&content);
}

bool
perfc_file_fits_size_limit (size_t size)
{
    struct rlimit limit;
    if (getrlimit (RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}

/* Mono maps a page of /dev/shm after it has loaded the module, and dies of SIGBUS if there is none left. */
static bool
leaves_room (int fd, size_t size)
{
    struct statvfs space;
    if (fstatvfs (fd, &space) != 0 || space.f_blocks == 0 || space.f_bavail * space.f_frsize >= 2 * size)
        return true;
    errno = ENOSPC;
    return false;
}

bool
perfc_file_extend (int fd, int64_t offset, size_t size, bool reserves)
{
    if (!perfc_file_fits_size_limit ((size_t) offset + size) || !leaves_room (fd, size))
        return false;
    if (!reserves)
        return ftruncate (fd, offset + (off_t) size) == 0;
    while ((errno = posix_fallocate (fd, offset, (off_t) size)) == EINTR)
        continue;
    return errno == 0;
}

bool
perfc_file_reserve (int fd, size_t size)
{
    return perfc_file_extend (fd, 0, size, true);
}

static bool
await_room (int fd, int patience_ms)
{
    int64_t deadline_ns = perfc_now_ns () + patience_ms * PERFC_MS;
    int ready;
    while ((ready = poll (&(struct pollfd){ fd, POLLOUT }, 1, patience_ms)) < 0 && errno == EINTR)
        if (patience_ms != FOR_EVER)
            patience_ms = (int) (perfc_excess (deadline_ns, perfc_now_ns ()) / PERFC_MS);
    if (ready == 0)
        errno = ETIMEDOUT;
    return ready > 0;
}

/* A pipe that has room takes PIPE_BUF bytes without blocking. The descriptor's own mode is shared with other
 * processes, so it may be either, and is left alone. */
static bool
write_all (int fd, const GString *content, int patience_ms)
{
    size_t most = patience_ms == FOR_EVER ? SIZE_MAX : PIPE_BUF;
    for (size_t done = 0; done < content->len;) {
        if (!await_room (fd, patience_ms))
            return false;
        ssize_t length = write (fd, content->str + done, MIN (content->len - done, most));
        if (length < 0 && errno != EINTR && errno != EAGAIN)
            return false;
        done += (size_t) MAX (length, 0);
    }
    return true;
}

bool
perfc_file_write_fd (int fd, const GString *content)
{
    return write_all (fd, content, FOR_EVER);
}

static void
discard_signal (int number)
{
    sigset_t only;
    sigemptyset (&only);
    sigaddset (&only, number);
    TEMP_FAILURE_RETRY (sigtimedwait (&only, nullptr, &(struct timespec){ 0, 0 }));
}

bool
perfc_file_offer_fd (int fd, const GString *content)
{
    sigset_t of_writing, before;
    sigemptyset (&of_writing);
    sigaddset (&of_writing, SIGPIPE);
    sigaddset (&of_writing, SIGXFSZ);
    sigaddset (&of_writing, SIGTTOU); /* Blocked, it is never sent. */
    pthread_sigmask (SIG_BLOCK, &of_writing, &before);
    bool written = write_all (fd, content, PATIENCE_MS);
    int cause = errno;
    if (!written && (cause == EPIPE || cause == EFBIG))
        discard_signal (cause == EPIPE ? SIGPIPE : SIGXFSZ);
    pthread_sigmask (SIG_SETMASK, &before, nullptr);
    errno = cause;
    return written;
}

bool
perfc_file_is_stream (const char *path)
{
    struct stat status;
    return g_str_has_prefix (path, "/dev/std") || g_str_has_prefix (path, "/dev/fd/") ||
           g_str_has_prefix (path, "/proc/self/fd/") ||
           (stat (path, &status) == 0 && !S_ISREG (status.st_mode) && !S_ISDIR (status.st_mode));
}

static bool
append_to_stream (const char *path, const GString *content, bool (*put) (int, const GString *), GError **error)
{
    /* Without O_NONBLOCK, opening a named pipe that nobody reads would wait for ever. */
    int fd = open (path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    bool written = fd >= 0 && put (fd, content);
    int cause = errno;
    if (fd >= 0)
        close (fd);
    return written || perfc_file_error (error, cause, "write", path);
}

static bool
replace (const char *path, const GString *content, GError **error)
{
    struct stat status;
    int mode = stat (path, &status) == 0 ? (int) (status.st_mode & 0777) : 0666;
    g_autofree char *real_path = realpath (path, nullptr);
    g_autoptr (GError) cause = nullptr;
    if (!perfc_file_fits_size_limit (content->len))
        return perfc_file_error (error, errno, "write", path);
    if (g_file_set_contents_full (real_path ? real_path : path, content->str, (gssize) content->len,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, mode,
                                  &cause))
        return true;
    /* GLib's message is about its temporary file, and ends with the cause. */
    const char *last_part = g_strrstr (cause->message, ": ");
    return perfc_fail (error, PERFC_ERROR_FAILED, "cannot write %s%s", path, last_part ? last_part : "");
}

bool
perfc_file_write (const char *path, const GString *content, GError **error)
{
    return perfc_file_is_stream (path) ? append_to_stream (path, content, perfc_file_write_fd, error)
                                       : replace (path, content, error);
}

bool
perfc_file_offer (const char *path, const GString *content, GError **error)
{
    return perfc_file_is_stream (path) ? append_to_stream (path, content, perfc_file_offer_fd, error)
                                       : replace (path, content, error);
}
