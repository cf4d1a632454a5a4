#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "packaging/glibc-compat.h"

/* Null before glibc 2.30. */
[[gnu::weakref ("sem_clockwait")]] static int glibc_sem_clockwait (sem_t *, clockid_t, const struct timespec *);

constexpr int64_t NS_PER_SECOND = 1'000'000'000;
/* Of one call to sem_timedwait, so that a deadline of INT64_MAX does not overflow. */
constexpr int64_t MAX_TIMEOUT_NS = 3600 * NS_PER_SECOND;
/* The same on every architecture. Linux has it since 5.9. */
constexpr long CLOSE_RANGE_SYSCALL = 436;

static int64_t
convert_to_ns (const struct timespec *time)
{
    return time->tv_sec * NS_PER_SECOND + time->tv_nsec;
}

static int64_t
read_clock_ns (clockid_t clock_id)
{
    struct timespec now;
    clock_gettime (clock_id, &now);
    return convert_to_ns (&now);
}

int
perfc_compat_sem_clockwait (void *semaphore, int clock_id, const struct timespec *deadline)
{
    if (glibc_sem_clockwait)
        return glibc_sem_clockwait (semaphore, clock_id, deadline);
    /* sem_timedwait uses the real-time clock. If that steps forward, the wait is repeated. */
    int result;
    do {
        int64_t timeout_ns = convert_to_ns (deadline) - read_clock_ns (clock_id);
        int64_t end_ns = read_clock_ns (CLOCK_REALTIME) + MIN (timeout_ns, MAX_TIMEOUT_NS);
        result =
            sem_timedwait (semaphore, &(struct timespec){ end_ns / NS_PER_SECOND, end_ns % NS_PER_SECOND });
    } while (result != 0 && errno == ETIMEDOUT && read_clock_ns (clock_id) < convert_to_ns (deadline));
    return result;
}

int
perfc_compat_gettid (void)
{
    return (int) syscall (SYS_gettid);
}

const char *
perfc_compat_sigabbrev_np (int number)
{
    static const char *const names[] = {
        nullptr, "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1",
        "SEGV",  "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN",
        "TTOU",  "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "POLL", "PWR",  "SYS",
    };
    static_assert (sizeof names / sizeof *names == SIGSYS + 1);
    return number > 0 && number <= SIGSYS ? names[number] : nullptr;
}

/* Calls @visit for each open descriptor from @lowest_fd on, and returns its first nonzero result, or an errno.
 * It is async-signal-safe, unlike opendir. */
static int
visit_descriptors (int lowest_fd, int (*visit) (void *data, int fd), void *data)
{
    int directory_fd = open ("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC), result = 0;
    if (directory_fd < 0)
        return errno;
    alignas (struct dirent64) char buffer[1024];
    for (long size; result == 0 && (size = syscall (SYS_getdents64, directory_fd, buffer, sizeof buffer)) > 0;)
        for (long offset = 0; result == 0 && offset < size;) {
            const struct dirent64 *entry = (const struct dirent64 *) (buffer + offset);
            int fd = entry->d_name[0] == '.' ? -1 : (int) strtol (entry->d_name, nullptr, 10);
            if (fd >= lowest_fd && fd != directory_fd)
                result = visit (data, fd);
            offset += entry->d_reclen;
        }
    close (directory_fd);
    return result;
}

/* GLib's archive calls this too, and has its own fallback. */
PERFC_COMPAT int
close_range (unsigned first_fd, unsigned last_fd, int flags)
{
    return (int) syscall (CLOSE_RANGE_SYSCALL, first_fd, last_fd, flags);
}

static int
close_descriptor ([[maybe_unused]] void *data, int fd)
{
    close (fd);
    return 0;
}

void
perfc_compat_closefrom (int lowest_fd)
{
    if (close_range ((unsigned) lowest_fd, ~0U, 0) != 0 &&
        visit_descriptors (lowest_fd, close_descriptor, nullptr) != 0)
        for (long fd = sysconf (_SC_OPEN_MAX) - 1; fd >= lowest_fd; fd--)
            close ((int) fd);
}

static int
add_close_action (void *actions, int fd)
{
    return posix_spawn_file_actions_addclose (actions, fd);
}

/* Covers the descriptors that are open now, so the caller spawns before it opens another. */
int
perfc_compat_addclosefrom (void *actions, int lowest_fd)
{
    return visit_descriptors (lowest_fd, add_close_action, actions);
}
