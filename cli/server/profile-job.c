#include "cli/server/profile-job.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/base/installation.h"
#include "counters/base/file.h"
#include "counters/base/text.h"

constexpr size_t MAX_OUTPUT_BYTES = (size_t) 256 << 20;

#define MESSAGE_PREFIX "perfc: "

struct PerfcProfileJob {
    char *segment_path;
    GPid pid; /* 0 once the child is reaped */
    int wait_status;
    int stdout_fd, stderr_fd; /* memory files, so that the child never blocks on a write */
};

static GSList *jobs;

/* Runs in the child, before exec. */
static void
set_parent_death_signal ([[maybe_unused]] void *data)
{
    prctl (PR_SET_PDEATHSIG, SIGKILL);
}

static bool
spawn_child (PerfcProfileJob *self, const char *kind_option, int duration_seconds, GError **error)
{
    if (self->stdout_fd < 0 || self->stderr_fd < 0)
        return perfc_file_error (error, errno, "create", "a memory file for the profile");
    /* Not ".." for the build tree: in an installation that is libexec, which has a directory named perfc. */
    g_autofree char *directory =
        perfc_installation_find_folder ("perfc", "../../cli", "../../bin", PERFC_BINDIR, error);
    if (!directory)
        return false;
    g_autofree char *program = g_build_filename (directory, "perfc", nullptr);
    g_autofree char *duration = g_strdup_printf ("--duration=%d", duration_seconds);
    const char *const arguments[] = { program,  "record",         "--quiet",          kind_option,
                                      duration, "--format=pprof", self->segment_path, nullptr };
    return g_spawn_async_with_pipes_and_fds (
        nullptr, arguments, nullptr, G_SPAWN_DO_NOT_REAP_CHILD, set_parent_death_signal, nullptr, -1,
        self->stdout_fd, self->stderr_fd, nullptr, nullptr, 0, &self->pid, nullptr, nullptr, nullptr, error);
}

PerfcProfileJob *
perfc_profile_job_start (const char *segment_path, const char *kind_option, int duration_seconds,
                         GError **error)
{
    PerfcProfileJob *self = g_new (PerfcProfileJob, 1);
    *self = (PerfcProfileJob){ g_strdup (segment_path), .stdout_fd = memfd_create ("stdout", MFD_CLOEXEC),
                               .stderr_fd = memfd_create ("stderr", MFD_CLOEXEC) };
    jobs = g_slist_prepend (jobs, self);
    if (!spawn_child (self, kind_option, duration_seconds, error))
        g_clear_pointer (&self, perfc_profile_job_free);
    return self;
}

void
perfc_profile_job_free (PerfcProfileJob *self)
{
    if (self->pid > 0) {
        kill (self->pid, SIGKILL);
        waitpid (self->pid, nullptr, 0);
    }
    if (self->stdout_fd >= 0)
        close (self->stdout_fd);
    if (self->stderr_fd >= 0)
        close (self->stderr_fd);
    jobs = g_slist_remove (jobs, self);
    g_free (self->segment_path);
    g_free (self);
}

bool
perfc_profile_job_is_finished (PerfcProfileJob *self)
{
    if (self->pid > 0 && waitpid (self->pid, &self->wait_status, WNOHANG) == self->pid)
        self->pid = 0;
    return self->pid == 0;
}

static GString *
read_memory_file (int fd, GError **error)
{
    g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
    return perfc_file_read (path, MAX_OUTPUT_BYTES, error);
}

/* Logs the child's warnings and errors. Returns the last one, or null. */
static char *
log_child_messages (const PerfcProfileJob *self)
{
    g_autoptr (GString) messages = read_memory_file (self->stderr_fd, nullptr);
    g_auto (GStrv) lines = g_strsplit (messages ? messages->str : "", "\n", -1);
    const char *message = nullptr;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix (*line, MESSAGE_PREFIX)) {
            message = *line + strlen (MESSAGE_PREFIX);
            perfc_say ("%s", message);
        }
    }
    return g_strdup (message);
}

GString *
perfc_profile_job_read_profile (const PerfcProfileJob *self, GError **error)
{
    g_autofree char *message = log_child_messages (self);
    g_autoptr (GError) exit_error = nullptr;
    if (g_spawn_check_wait_status (self->wait_status, &exit_error))
        return read_memory_file (self->stdout_fd, error);
    perfc_fail (error, PERFC_ERROR_FAILED, "%s", message ? message : exit_error->message);
    return nullptr;
}

int
perfc_profile_job_count (const char *segment_path)
{
    int job_count = 0;
    for (const GSList *link = jobs; link; link = link->next)
        job_count +=
            !segment_path || strcmp (((PerfcProfileJob *) link->data)->segment_path, segment_path) == 0;
    return job_count;
}
