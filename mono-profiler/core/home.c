#include "mono-profiler/core/home.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counters/base/text.h"
#include "counters/segment/folder.h"
#include "counters/segment/liveness.h"
#include "mono-profiler/core/headroom.h"

constexpr int64_t TOUCH_INTERVAL_NS = 60 * PERFC_SECOND;

static char *folder, *segment_path, *run;
static bool was_collected_at_start;

/* If an earlier image of this process left a segment, it ended by exec. A reader can verify that only while the
 * process lives, so the result is stored. */
static void
close_previous_segment (void)
{
    g_autoptr (GPtrArray) paths = perfc_folder_list (folder, nullptr);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree PerfcProcess *previous =
            perfc_folder_pid_of (path) == getpid () ? g_new (PerfcProcess, 1) : nullptr;
        if (!previous || !perfc_liveness_read_process (path, previous, nullptr) ||
            previous->ending.kind != PERFC_ENDING_EXEC)
            continue;
        if (perfc_folder_awaits_collection (folder, path))
            perfc_liveness_write_process (path, previous);
        else
            unlink (path);
    }
}

PerfcSegment *
perfc_home_open (const PerfcProcess *process, GBytes *command)
{
    g_autoptr (GError) error = nullptr;
    run = g_strdup (perfc_folder_inherited_run ());
    folder = perfc_folder_open (&error);
    if (folder) {
        close_previous_segment ();
        /* Not deferred to the first tick, which a program that keeps being killed may never reach. */
        perfc_folder_prune_segments (folder);
        was_collected_at_start = perfc_folder_is_run_active (folder, run);
    }
    g_autofree char *path = folder ? perfc_folder_new_segment_path (folder, run) : nullptr;
    PerfcSegment *segment = path ? perfc_segment_create (path, process, command, &error) : nullptr;
    if (!segment) {
        perfc_say ("%s; this process cannot be watched from outside", error->message);
        /* An empty file needs no space, and tells the collector that a process is missing. */
        if (path && was_collected_at_start)
            mknod (path, S_IFREG | 0600, 0);
        return perfc_segment_create_private (process, command);
    }
    segment_path = g_steal_pointer (&path);
    if (was_collected_at_start)
        perfc_folder_register_segment (folder, run, segment_path);
    return segment;
}

const char *
perfc_home_segment_path (void)
{
    return segment_path;
}

bool
perfc_home_is_collected (void)
{
    if (!segment_path || !run)
        return false;
    /* The collector keeps a deleted segment open, and the run file may have been deleted with it. */
    return perfc_folder_is_run_active (folder, run) ||
           (was_collected_at_start && access (segment_path, F_OK) != 0);
}

void
perfc_home_tend (void)
{
    static int64_t touched_ns;
    int64_t now_ns = perfc_now_ns ();
    if (touched_ns == 0 && folder)
        perfc_folder_prune (folder);
    if (touched_ns != 0 && now_ns - touched_ns < TOUCH_INTERVAL_NS)
        return;
    touched_ns = now_ns;
    /* A dead segment's age is that of its file, which writes through a mapping do not change. */
    if (segment_path)
        utimensat (AT_FDCWD, segment_path, nullptr, AT_SYMLINK_NOFOLLOW);
}

void
perfc_home_stay (void)
{
    if (folder && perfc_has_headroom ())
        perfc_folder_prune (folder);
}

void
perfc_home_leave (void)
{
    if (segment_path && !perfc_home_is_collected ())
        unlink (segment_path);
}
