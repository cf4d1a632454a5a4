#include "cli/process/attach-process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/segment/segment.h"

constexpr int64_t LOCK_TIMEOUT_NS = 30 * PERFC_SECOND;
constexpr int LOCK_POLL_US = 5000;

char *
perfc_proc_read_file (pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf ("/proc/%d/%s", pid, name);
    char *contents;
    return g_file_get_contents (path, &contents, nullptr, nullptr) ? contents : g_strdup ("");
}

char *
perfc_proc_read_status (pid_t pid, const char *key)
{
    g_autofree char *status = perfc_proc_read_file (pid, "status");
    g_autofree char *prefix = g_strconcat ("\n", key, ":\t", nullptr);
    const char *line = strstr (status, prefix), *value = line ? line + strlen (prefix) : "";
    return g_strndup (value, strcspn (value, "\n"));
}

static void
clear_mapping (void *mapping)
{
    g_free (((PerfcMapping *) mapping)->path);
}

GArray *
perfc_proc_list_mappings (pid_t pid)
{
    GArray *mappings = g_array_new (FALSE, FALSE, sizeof (PerfcMapping));
    g_array_set_clear_func (mappings, clear_mapping);
    g_autofree char *maps = perfc_proc_read_file (pid, "maps");
    for (char *rest = maps, *line; (line = strsep (&rest, "\n"));) {
        /* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
        g_auto (GStrv) columns = g_strsplit (line, " ", 6);
        if (g_strv_length (columns) < 5)
            continue;
        char *separator;
        uint64_t start = g_ascii_strtoull (columns[0], &separator, 16);
        PerfcMapping mapping = {
            .start = start,
            .end = g_ascii_strtoull (separator + (*separator == '-'), nullptr, 16),
            .file_offset = g_ascii_strtoull (columns[2], nullptr, 16),
            .is_readable = strchr (columns[1], 'r'),
            .is_executable = strchr (columns[1], 'x'),
            .path = g_strdup (columns[5] ? g_strchug (columns[5]) : ""),
        };
        g_array_append_val (mappings, mapping);
    }
    return mappings;
}

GArray *
perfc_proc_list_threads (pid_t pid)
{
    GArray *thread_ids = g_array_new (FALSE, FALSE, sizeof (pid_t));
    g_autofree char *path = g_strdup_printf ("/proc/%d/task", pid);
    g_autoptr (GDir) directory = g_dir_open (path, 0, nullptr);
    for (const char *name; directory && (name = g_dir_read_name (directory));) {
        pid_t thread_id = (pid_t) g_ascii_strtoll (name, nullptr, 10);
        g_array_append_val (thread_ids, thread_id);
    }
    return thread_ids;
}

bool
perfc_proc_shares_path (pid_t pid, const char *path)
{
    g_autofree char *remote_path = g_strdup_printf ("/proc/%d/root%s", pid, path);
    struct stat local, remote;
    return stat (path, &local) == 0 && stat (remote_path, &remote) == 0 && local.st_dev == remote.st_dev &&
           local.st_ino == remote.st_ino;
}

char *
perfc_proc_find_segment (pid_t pid)
{
    g_autoptr (GArray) mappings = perfc_proc_list_mappings (pid);
    g_autofree char *namespace_pids = perfc_proc_read_status (pid, "NSpid");
    const char *separator = strrchr (namespace_pids, '\t');
    /* A reader, such as "perfc top", maps the segments of other processes. */
    g_autofree char *prefix = g_strconcat ("/", separator ? separator + 1 : namespace_pids, ".", nullptr);
    for (guint i = 0; i < mappings->len; i++) {
        const char *path = g_array_index (mappings, PerfcMapping, i).path;
        if (*path != '/' || !g_str_has_suffix (path, ".seg") || !g_str_has_prefix (strrchr (path, '/'), prefix))
            continue;
        /* The kernel prints the path from this process's root if that reaches it, as for a chroot. */
        g_autofree char *remote_path = g_strdup_printf ("/proc/%d/root%s", pid, path);
        if (perfc_segment_is_alive (path))
            return g_strdup (path);
        if (perfc_segment_is_alive (remote_path))
            return g_steal_pointer (&remote_path);
    }
    return nullptr;
}

static bool
fail_as_denied (pid_t pid, GError **error)
{
    g_autofree char *user_ids = perfc_proc_read_status (pid, "Uid"), *scope = nullptr;
    uid_t user_id = (uid_t) g_ascii_strtoull (user_ids, nullptr, 10);
    g_file_get_contents ("/proc/sys/kernel/yama/ptrace_scope", &scope, nullptr, nullptr);
    if (geteuid () != 0 && user_id != geteuid ())
        return perfc_fail (error, PERFC_ERROR_FAILED, "it belongs to uid %u; run perfc as that user or as root",
                           user_id);
    if (scope && *scope == '3')
        return perfc_fail (error, PERFC_ERROR_FAILED,
                           "kernel.yama.ptrace_scope is 3, which forbids ptrace; start it with \"perfc run\"");
    if (scope && *scope != '0' && geteuid () != 0)
        return perfc_fail (error, PERFC_ERROR_FAILED,
                           "kernel.yama.ptrace_scope is %c; run perfc as root, or set that sysctl to 0",
                           *scope);
    return perfc_fail (error, PERFC_ERROR_FAILED,
                       "ptrace is not permitted; run perfc as root with CAP_SYS_PTRACE (for a container, "
                       "--cap-add=SYS_PTRACE or from its host), or start the program with \"perfc run\"");
}

static bool
lock_process (const PerfcRemoteProcess *self, GError **error)
{
    int64_t deadline_ns = perfc_now_ns () + LOCK_TIMEOUT_NS;
    while (flock (self->directory_fd, LOCK_EX | LOCK_NB) != 0) {
        if (perfc_now_ns () >= deadline_ns)
            return perfc_fail (error, PERFC_ERROR_FAILED,
                               "another perfc command holds the lock on /proc/%d; resume or end that command",
                               self->pid);
        g_usleep (LOCK_POLL_US);
    }
    return true;
}

PerfcRemoteProcess *
perfc_remote_process_open (pid_t pid, GError **error)
{
    g_autoptr (PerfcRemoteProcess) self = g_new (PerfcRemoteProcess, 1);
    g_autofree char *path = g_strdup_printf ("/proc/%d", pid), *group_id = perfc_proc_read_status (pid, "Tgid");
    *self = (PerfcRemoteProcess){ pid, open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), -1 };
    if (self->directory_fd < 0 || !*group_id)
        perfc_fail (error, PERFC_ERROR_NOT_FOUND, "there is no such process");
    else if (g_ascii_strtoll (group_id, nullptr, 10) != pid)
        perfc_fail (error, PERFC_ERROR_USAGE, "it is a thread of process %s; give that pid", group_id);
    else if ((self->memory_fd = openat (self->directory_fd, "mem", O_RDWR | O_CLOEXEC)) >= 0)
        return lock_process (self, error) ? g_steal_pointer (&self) : nullptr;
    else if (errno == EACCES || errno == EPERM)
        fail_as_denied (pid, error);
    else
        perfc_fail (error, PERFC_ERROR_FAILED, "it has ended, or is a kernel thread");
    return nullptr;
}

void
perfc_remote_process_free (PerfcRemoteProcess *self)
{
    if (self->directory_fd >= 0)
        close (self->directory_fd);
    if (self->memory_fd >= 0)
        close (self->memory_fd);
    g_free (self);
}

bool
perfc_remote_process_check_state (const PerfcRemoteProcess *self, GError **error)
{
    g_autofree char *state = perfc_proc_read_status (self->pid, "State");
    g_autofree char *tracer = perfc_proc_read_status (self->pid, "TracerPid");
    if (!*state || *state == 'Z' || *state == 'X')
        return perfc_fail (error, PERFC_ERROR_FAILED, "it has ended");
    if (*tracer && *tracer != '0')
        return perfc_fail (error, PERFC_ERROR_FAILED,
                           "it is already traced by process %s; detach that debugger or tracer first", tracer);
    if (*state == 'T')
        return perfc_fail (error, PERFC_ERROR_FAILED, "it is stopped; resume it with \"kill -CONT %d\"",
                           self->pid);
    return true;
}

bool
perfc_remote_process_read (const PerfcRemoteProcess *self, uint64_t address, void *buffer, size_t size)
{
    return pread (self->memory_fd, buffer, size, (off_t) address) == (ssize_t) size;
}

bool
perfc_remote_process_write (const PerfcRemoteProcess *self, uint64_t address, const void *buffer, size_t size)
{
    return pwrite (self->memory_fd, buffer, size, (off_t) address) == (ssize_t) size;
}
