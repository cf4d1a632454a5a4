#include "cli/watch/follower.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/analysis/moments.h"
#include "cli/process/target.h"
#include "counters/base/file.h"

struct PerfcFollower {
    char *path; /* null for a saved report */
    int fd;
    PerfcSnapshot *before, *after;
    int64_t elapsed_ns;
    int64_t taken_ns;
};

/* Through /proc the file can be opened afresh, and so checked afresh, after its name is gone. */
static PerfcSnapshot *
take (const PerfcFollower *self, GError **error)
{
    g_autofree char *alias = g_strdup_printf ("/proc/self/fd/%d", self->fd);
    g_autoptr (GError) problem = nullptr;
    PerfcSnapshot *snapshot = perfc_snapshot_without_profiles (alias, &problem);
    if (!snapshot) {
        g_autoptr (GString) message = g_string_new (problem->message);
        g_string_replace (message, alias, self->path, 1);
        perfc_fail (error, (PerfcErrorCode) problem->code, "%s", message->str);
    }
    return snapshot;
}

/* Counters move between the process's refreshes, so for a live one they cover the time up to now. */
static int64_t
length_of_run (const PerfcFollower *self)
{
    const PerfcSnapshot *snapshot = self->after;
    /* In a pause, the snapshot already extends to now. */
    int64_t unseen_ns = perfc_follower_is_live (self) && !perfc_is_known (snapshot->paused_since_ns)
                            ? perfc_excess (perfc_clock_ns (CLOCK_REALTIME), perfc_last_seen (snapshot))
                            : 0;
    return perfc_sum (perfc_run_until_last_seen (snapshot), perfc_known_or (unseen_ns, 0));
}

PerfcFollower *
perfc_follower_new (const char *target, GError **error)
{
    g_autoptr (PerfcFollower) self = g_new0 (PerfcFollower, 1);
    self->fd = -1;
    if (!perfc_target_resolve (target, &self->path, &self->after, error))
        return nullptr;
    if (self->path && (self->fd = open (self->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0) {
        perfc_file_error (error, errno, "read", self->path);
        return nullptr;
    }
    if (self->path && !(self->after = take (self, error)))
        return nullptr;
    self->taken_ns = perfc_now_ns ();
    self->elapsed_ns = length_of_run (self);
    return g_steal_pointer (&self);
}

void
perfc_follower_free (PerfcFollower *self)
{
    if (self->fd >= 0)
        close (self->fd);
    perfc_snapshot_free (self->before);
    perfc_snapshot_free (self->after);
    g_free (self->path);
    g_free (self);
}

bool
perfc_follower_is_live (const PerfcFollower *self)
{
    return self->path && self->after->process.state == PERFC_STATE_RUNNING;
}

bool
perfc_follower_advance (PerfcFollower *self, GError **error)
{
    PerfcSnapshot *snapshot = take (self, error);
    if (!snapshot)
        return false;
    perfc_snapshot_free (self->before);
    self->before = self->after;
    self->after = snapshot;
    self->elapsed_ns = perfc_now_ns () - self->taken_ns;
    self->taken_ns += self->elapsed_ns;
    return true;
}

PerfcInterval
perfc_follower_interval (const PerfcFollower *self)
{
    return (PerfcInterval){ self->before, self->after, self->elapsed_ns };
}

PerfcInterval
perfc_follower_whole_run (const PerfcFollower *self)
{
    return (PerfcInterval){ nullptr, self->after, length_of_run (self) };
}

int64_t
perfc_next_due (int64_t due_ns, int64_t interval_ns)
{
    int64_t now_ns = perfc_now_ns ();
    return (now_ns - due_ns < interval_ns / 2 ? due_ns : now_ns) + interval_ns;
}
