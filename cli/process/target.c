#include "cli/process/target.h"

#include <string.h>

#include "cli/process/attach-process.h"
#include "cli/process/attach.h"
#include "counters/base/file.h"
#include "counters/base/text.h"
#include "counters/report/report.h"
#include "counters/segment/folder.h"
#include "counters/segment/liveness.h"

constexpr int MAX_LISTED = 8;

typedef struct {
    const char *path;
    PerfcProcess process;
} Candidate;

/* The default name is the assembly's without ".exe", which people type all the same. */
static bool
has_name (const PerfcProcess *process, const char *target)
{
    return g_str_has_prefix (target, process->name) &&
           g_strv_contains ((const char *const[]){ "", ".exe", nullptr }, target + strlen (process->name));
}

/* @unreadable tells of the first segment that might have fitted but cannot be read. */
static GArray *
find_candidates (const GPtrArray *paths, const char *target, gint64 pid, GError **unreadable)
{
    GArray *candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
    for (guint i = 0; i < paths->len; i++) {
        Candidate candidate = { .path = paths->pdata[i] };
        if (pid > 0 && perfc_folder_pid_of (candidate.path) != pid)
            continue;
        if (perfc_liveness_read_process (candidate.path, &candidate.process,
                                         *unreadable ? nullptr : unreadable) &&
            (pid > 0 || has_name (&candidate.process, target)))
            g_array_append_val (candidates, candidate);
    }
    return candidates;
}

static void
prefer_running (GArray *candidates)
{
    Candidate *all = (Candidate *) candidates->data;
    guint running = 0;
    for (guint i = 0; i < candidates->len; i++)
        if (all[i].process.state == PERFC_STATE_RUNNING)
            all[running++] = all[i];
    if (running > 0)
        g_array_set_size (candidates, running);
}

static int
newest_first (const void *first, const void *second)
{
    int64_t a = ((const Candidate *) first)->process.start_unix_ns;
    int64_t b = ((const Candidate *) second)->process.start_unix_ns;
    return (a < b) - (a > b);
}

/* A pid tells processes apart unless they are from different pid namespaces. */
static bool
shares_pid (const GArray *candidates, const Candidate *candidate)
{
    guint equal = 0;
    for (guint i = 0; i < candidates->len; i++)
        equal += g_array_index (candidates, Candidate, i).process.pid == candidate->process.pid;
    return equal > 1;
}

static void
fail_as_ambiguous (GArray *candidates, const char *target, GError **error)
{
    g_array_sort (candidates, newest_first);
    g_autoptr (GString) list = g_string_new (nullptr);
    for (guint i = 0; i < MIN (candidates->len, MAX_LISTED); i++) {
        const Candidate *candidate = &g_array_index (candidates, Candidate, i);
        if (shares_pid (candidates, candidate))
            g_string_append (list, candidate->path);
        else
            g_string_append_printf (list, "%" G_GINT64_FORMAT, candidate->process.pid);
        g_string_append_printf (list, " (%s, %s)%s", candidate->process.name,
                                perfc_state_name ((PerfcState) candidate->process.state),
                                i + 1 < candidates->len ? ", " : "");
    }
    perfc_fail (error, PERFC_ERROR_USAGE, "%s is ambiguous; name one of these %u, newest first: %s%s", target,
                candidates->len, list->str, candidates->len > MAX_LISTED ? "..." : "");
}

pid_t
perfc_target_parse_pid (const char *target)
{
    gint64 pid;
    return g_ascii_string_to_signed (target, 10, 1, G_MAXINT32, &pid, nullptr) ? (pid_t) pid : 0;
}

static char *
find_process (const char *target, GError **error)
{
    g_autofree char *folder = perfc_folder_open (error);
    if (!folder)
        return nullptr;
    pid_t pid = perfc_target_parse_pid (target);
    g_autoptr (GError) unreadable = nullptr;
    g_autoptr (GPtrArray) paths = perfc_folder_list (folder, nullptr);
    g_autoptr (GArray) candidates = find_candidates (paths, target, pid, &unreadable);
    prefer_running (candidates);

    /* The segment of another user's process, or of one in a container, is in another directory. */
    bool is_running =
        candidates->len > 0 && g_array_index (candidates, Candidate, 0).process.state == PERFC_STATE_RUNNING;
    char *mapped_path = pid > 0 && !is_running ? perfc_proc_find_segment (pid) : nullptr;
    if (mapped_path)
        return mapped_path;
    if (candidates->len == 1)
        return g_strdup (g_array_index (candidates, Candidate, 0).path);
    if (candidates->len > 1)
        fail_as_ambiguous (candidates, target, error);
    else if (unreadable && pid > 0)
        g_propagate_error (error, g_steal_pointer (&unreadable));
    else
        perfc_fail (error, PERFC_ERROR_NOT_FOUND,
                    "%s is not a file, nor the pid or name of a profiled process in %s; %s%s", target, folder,
                    unreadable ? "but " : "see \"perfc ps\"", unreadable ? unreadable->message : "");
    return nullptr;
}

/* A program, or the script that starts it, often lies in the current folder under the process's own name. */
static void
resolve_file_or_name (const char *target, char **segment_path, PerfcSnapshot **report, GError **error)
{
    g_autoptr (GError) as_file = nullptr, as_name = nullptr;
    *report = perfc_report_load (target, &as_file);
    if (g_error_matches (as_file, PERFC_ERROR, PERFC_ERROR_FOREIGN))
        *segment_path = find_process (target, &as_name);
    bool ambiguous = g_error_matches (as_name, PERFC_ERROR, PERFC_ERROR_USAGE);
    if (!*report && !*segment_path)
        g_propagate_error (error, g_error_copy (ambiguous ? as_name : as_file));
}

bool
perfc_target_resolve (const char *target, char **segment_path, PerfcSnapshot **report, GError **error)
{
    *segment_path = nullptr;
    *report = nullptr;
    if (g_str_has_suffix (target, ".seg"))
        *segment_path = g_strdup (target);
    else if (strchr (target, '/'))
        *report = perfc_report_load (target, error);
    else if (g_file_test (target, G_FILE_TEST_IS_REGULAR))
        resolve_file_or_name (target, segment_path, report, error);
    else
        *segment_path = find_process (target, error);
    return *segment_path || *report;
}

PerfcSnapshot *
perfc_target_load (const char *target, GError **error)
{
    g_autofree char *path = nullptr;
    PerfcSnapshot *report;
    if (!perfc_target_resolve (target, &path, &report, error))
        return nullptr;
    return path ? perfc_snapshot_of_segment (path, error) : report;
}

char *
perfc_target_find_segment (const char *target, GError **error)
{
    char *path;
    g_autoptr (PerfcSnapshot) report = nullptr;
    if (perfc_target_resolve (target, &path, &report, error) && report)
        perfc_fail (error, PERFC_ERROR_USAGE, "%s is a saved report; give the pid or name of a process",
                    target);
    return path;
}

char *
perfc_target_find_or_attach (const char *target, GError **error)
{
    g_autoptr (GError) lookup_error = nullptr;
    g_autofree char *path = perfc_target_find_segment (target, &lookup_error);
    pid_t pid = perfc_target_parse_pid (target);
    g_autofree char *state = perfc_proc_read_status (pid, "State");
    /* A dead segment may be that of an earlier process with the same pid. */
    bool needs_attach = path ? !perfc_segment_is_alive (path) : lookup_error->code == PERFC_ERROR_NOT_FOUND;
    if (!needs_attach || !*state || *state == 'Z') {
        if (lookup_error)
            g_propagate_error (error, g_steal_pointer (&lookup_error));
        return g_steal_pointer (&path);
    }
    char *attached_path = perfc_attach_process (pid, nullptr, error);
    if (attached_path)
        perfc_say ("attached to process %d, which was started without perfc", pid);
    return attached_path;
}
