#include "cli/process/collector.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/base/text.h"
#include "counters/segment/folder.h"
#include "counters/segment/liveness.h"

constexpr size_t MAX_RUN_FILE_SIZE = 64 << 20;

struct PerfcCollector {
    char *folder;
    bool temporary;
    char *run;
    char *run_path;
    int run_fd;
    const char *outer_run;     /* of the perfc command that started this one, or null */
    GHashTable *taken;         /* paths */
    GHashTable *open_segments; /* from the path of each segment not yet taken to a descriptor, or -1 */
    GPtrArray *snapshots;
    guint n_lost;
};

/* Makes and locks the run file, and checks with it that a segment would fit. */
static bool
claim_folder (PerfcCollector *self, GError **error)
{
    g_autofree char *path = perfc_folder_run_path (self->folder, self->run);
    int fd = open (path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0 && flock (fd, LOCK_EX) == 0 && perfc_file_reserve (fd, sizeof (PerfcSegment)) &&
        ftruncate (fd, 0) == 0) {
        self->run_fd = fd;
        self->run_path = g_steal_pointer (&path);
        return true;
    }
    perfc_file_error (error, errno, "make a segment in", self->folder);
    if (fd >= 0) {
        unlink (path);
        close (fd);
    }
    return false;
}

static void
release_folder (PerfcCollector *self)
{
    if (!self->run_path)
        return;
    unlink (self->run_path);
    close (self->run_fd);
    g_clear_pointer (&self->run_path, g_free);
}

static void
close_descriptor (void *fd)
{
    if (GPOINTER_TO_INT (fd) >= 0)
        close (GPOINTER_TO_INT (fd));
}

PerfcCollector *
perfc_collector_new (GError **error)
{
    PerfcCollector *self = g_new0 (PerfcCollector, 1);
    g_autoptr (GError) problem = nullptr;
    self->run = perfc_folder_new_run ();
    self->taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
    self->open_segments = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, close_descriptor);
    self->outer_run = perfc_folder_inherited_run ();
    self->snapshots = g_ptr_array_new_with_free_func ((GDestroyNotify) perfc_snapshot_free);
    self->folder = perfc_folder_open (&problem);
    if (self->folder && claim_folder (self, &problem))
        return self;

    g_free (self->folder);
    self->folder = g_dir_make_tmp ("perfc-XXXXXX", nullptr);
    self->temporary = self->folder != nullptr;
    if (!self->temporary || !claim_folder (self, nullptr)) {
        g_propagate_error (error, g_steal_pointer (&problem));
        perfc_collector_free (self);
        return nullptr;
    }
    perfc_say ("%s; using a temporary folder", problem->message);
    return self;
}

void
perfc_collector_free (PerfcCollector *self)
{
    release_folder (self);
    if (self->temporary) {
        g_autoptr (GPtrArray) paths = perfc_folder_list (self->folder, nullptr);
        for (guint i = 0; i < paths->len; i++)
            unlink (paths->pdata[i]);
        rmdir (self->folder);
    } else if (self->folder) {
        perfc_folder_prune (self->folder);
    }
    g_ptr_array_unref (self->snapshots);
    g_hash_table_unref (self->taken);
    g_hash_table_unref (self->open_segments);
    g_free (self->run);
    g_free (self->folder);
    g_free (self);
}

GStrv
perfc_collector_mark (const PerfcCollector *self, GStrv environment)
{
    environment = g_environ_setenv (environment, PERFC_FOLDER_VARIABLE, self->folder, TRUE);
    return g_environ_setenv (environment, PERFC_RUN_VARIABLE, self->run, TRUE);
}

static void
report_deletion (const PerfcCollector *self, const char *path)
{
    perfc_say ("process %" G_GINT64_FORMAT " is left out: its segment in %s was deleted before it was read",
               perfc_folder_pid_of (path), self->folder);
}

static void
note_loss (PerfcCollector *self, const char *path, const GError *error)
{
    struct stat status;
    self->n_lost++;
    if (stat (path, &status) == 0 && status.st_size == 0 && unlink (path) == 0)
        perfc_say ("process %" G_GINT64_FORMAT " had no room for a segment in %s, and is left out",
                   perfc_folder_pid_of (path), self->folder);
    else if (error->code == PERFC_ERROR_NOT_FOUND)
        report_deletion (self, path);
    else
        perfc_say ("%s", error->message);
}

static char *
get_descriptor_path (int fd)
{
    return g_strdup_printf ("/proc/self/fd/%d", fd);
}

/* Keeps each new segment open, so that it stays readable if it is deleted. */
static void
open_new_segments (PerfcCollector *self)
{
    struct rlimit limit = {};
    getrlimit (RLIMIT_NOFILE, &limit);
    g_autoptr (GPtrArray) paths = perfc_folder_list (self->folder, self->run);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_hash_table_contains (self->taken, path) || g_hash_table_contains (self->open_segments, path))
            continue;
        int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
        if (fd >= 0 && (rlim_t) fd > limit.rlim_cur / 2) { /* Reading needs descriptors too. */
            close (fd);
            fd = -1;
        }
        g_hash_table_insert (self->open_segments, g_strdup (path), GINT_TO_POINTER (fd));
    }
}

/* Completes the ending of @process from the status that its parent received. */
static void
apply_wait_status (PerfcProcess *process, int wait_status)
{
    PerfcEnding *ending = &process->ending;
    if (ending->kind == PERFC_ENDING_EXEC || ending->kind == PERFC_ENDING_NONE)
        return;
    if (WIFEXITED (wait_status)) {
        ending->status = WEXITSTATUS (wait_status);
        return;
    }
    if (ending->kind != PERFC_ENDING_UNHANDLED_EXCEPTION)
        perfc_ending_set (ending, PERFC_ENDING_SIGNAL, PERFC_UNKNOWN);
    ending->signal = WTERMSIG (wait_status);
}

/* Passes the segment to the outer run, if there is one. Otherwise that of a process that died stays, and is
 * pruned like any other. */
static void
release_segment (const PerfcCollector *self, const char *path, const PerfcProcess *process)
{
    bool nested = perfc_folder_is_run_active (self->folder, self->outer_run);
    g_autofree char *new_path = perfc_folder_reassign_path (path, nested ? self->outer_run : nullptr);
    struct stat status;
    if (process->state == PERFC_STATE_RUNNING) {
        /* The process needs its original path. A second link is from an inner run. */
        bool is_second_link = stat (path, &status) == 0 && status.st_nlink > 1;
        if (nested && link (path, new_path) != 0)
            perfc_folder_register_segment (self->folder, self->outer_run, new_path);
        if (is_second_link)
            unlink (path);
    } else if (process->state == PERFC_STATE_EXITED && !nested) {
        unlink (path);
    } else {
        perfc_liveness_write_process (path, process);
        if (nested)
            perfc_folder_register_segment (self->folder, self->outer_run, new_path);
        rename (path, new_path);
    }
}

typedef struct {
    pid_t pid;
    int wait_status;
} CommandExit;

/* A process that is about to be reaped has already released its segment's lock. */
static bool
is_unreaped_child (int64_t pid)
{
    return waitid (P_PID, (id_t) pid, &(siginfo_t){}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* @command_exit is null while the command runs. Returns false if the segment must be read later. */
static bool
take_segment (PerfcCollector *self, const char *path, int fd, const CommandExit *command_exit)
{
    bool deleted = access (path, F_OK) != 0;
    g_autofree char *source = deleted && fd >= 0 ? get_descriptor_path (fd) : g_strdup (path);
    if (!command_exit && perfc_segment_is_alive (source))
        return false;
    g_autoptr (GError) error = nullptr;
    g_autoptr (PerfcSnapshot) snapshot = perfc_snapshot_of_segment (source, &error);
    if (!snapshot) {
        note_loss (self, path, error);
        return true;
    }
    PerfcProcess *process = &snapshot->process;
    /* The process exited before its runtime had started, and the module has said so. */
    if (!perfc_is_known (snapshot->metrics[PERFC_METRIC_PROCESS_WALL_NS]) &&
        (process->ending.kind == PERFC_ENDING_EXIT || process->ending.kind == PERFC_ENDING_CRASH)) {
        unlink (path);
        return true;
    }
    if (command_exit && process->pid == command_exit->pid)
        apply_wait_status (process, command_exit->wait_status);
    else if (!command_exit && process->ending.kind != PERFC_ENDING_EXEC && is_unreaped_child (process->pid))
        return false;
    release_segment (self, path, process);
    g_ptr_array_add (self->snapshots, g_steal_pointer (&snapshot));
    return true;
}

static void
take_segments (PerfcCollector *self, const CommandExit *command_exit)
{
    open_new_segments (self);
    guint previous_count = self->snapshots->len;
    GHashTableIter iterator;
    g_hash_table_iter_init (&iterator, self->open_segments);
    for (void *path, *fd; g_hash_table_iter_next (&iterator, &path, &fd);) {
        if (take_segment (self, path, GPOINTER_TO_INT (fd), command_exit)) {
            g_hash_table_add (self->taken, g_strdup (path));
            g_hash_table_iter_remove (&iterator);
        }
    }
    if (self->snapshots->len > previous_count)
        perfc_folder_prune_segments (self->folder);
}

/* The names that processes have appended to the run file. */
static GString *
read_registrations (const PerfcCollector *self)
{
    g_autofree char *path = get_descriptor_path (self->run_fd);
    GString *names = perfc_file_read (path, MAX_RUN_FILE_SIZE, nullptr);
    return names ? names : g_string_new (nullptr);
}

/* Without the run file, processes would remove their segments at exit. */
static void
restore_run_file (PerfcCollector *self)
{
    if (access (self->run_path, F_OK) == 0)
        return;
    g_free (perfc_folder_open (nullptr)); /* recreates the default directory */
    int fd = open (self->run_path, O_RDWR | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    flock (fd, LOCK_EX);
    g_autoptr (GString) names = read_registrations (self);
    perfc_file_offer_fd (fd, names);
    close (self->run_fd);
    self->run_fd = fd;
}

void
perfc_collector_poll (PerfcCollector *self)
{
    restore_run_file (self);
    take_segments (self, nullptr);
}

/* Reports each of the registered @names whose segment was never found. */
static void
report_deleted_segments (PerfcCollector *self, char *names)
{
    char *state;
    for (char *name = strtok_r (names, "\n", &state); name; name = strtok_r (nullptr, "\n", &state)) {
        g_autofree char *path = g_build_filename (self->folder, name, nullptr);
        if (g_hash_table_contains (self->taken, path))
            continue;
        self->n_lost++;
        report_deletion (self, path);
    }
}

static int
earliest_first (const void *first, const void *second)
{
    int64_t a = (*(PerfcSnapshot *const *) first)->process.start_ns,
            b = (*(PerfcSnapshot *const *) second)->process.start_ns;
    return (a > b) - (a < b);
}

static int64_t
claim_to_lead (const PerfcSnapshot *snapshot, pid_t pid)
{
    return snapshot->process.pid == pid ? INT64_MAX : snapshot->metrics[PERFC_METRIC_PROCESS_WALL_NS];
}

PerfcSnapshot *
perfc_collector_finish (PerfcCollector *self, pid_t pid, int wait_status)
{
    g_autoptr (GString) registered_names = read_registrations (self);
    take_segments (self, &(CommandExit){ pid, wait_status });
    report_deleted_segments (self, registered_names->str);
    release_folder (self); /* A process that is still running will now see to its own segment. */
    if (self->snapshots->len == 0)
        return nullptr;
    g_ptr_array_sort (self->snapshots, earliest_first);
    guint lead = 0;
    for (guint i = 1; i < self->snapshots->len; i++)
        if (claim_to_lead (self->snapshots->pdata[i], pid) > claim_to_lead (self->snapshots->pdata[lead], pid))
            lead = i;
    PerfcSnapshot *snapshot = g_ptr_array_steal_index (self->snapshots, lead);
    snapshot->n_lost = self->n_lost;
    GPtrArray *none = snapshot->others;
    snapshot->others = self->snapshots;
    self->snapshots = none;
    return snapshot;
}

guint
perfc_collector_n_lost (const PerfcCollector *self)
{
    return self->n_lost;
}
