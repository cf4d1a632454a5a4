#include "counters/segment/liveness.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/model/members.h"
#include "counters/segment/segment.h"

/* Field numbers in proc_pid_stat(5). */
constexpr int COMMAND_FIELD = 2;
constexpr int START_TIME_FIELD = 22;
constexpr int START_STACK_FIELD = 28;

static int64_t
parse_stat_field (const char *line, int field)
{
    const char *position = strrchr (line, ')');
    for (int i = COMMAND_FIELD; position && i < field; i++)
        position = strchr (position + 1, ' ');
    return position ? g_ascii_strtoll (position, nullptr, 10) : 0;
}

PerfcImageId
perfc_liveness_read_image_id (int64_t pid)
{
    g_autofree char *directory =
        pid ? g_strdup_printf ("/proc/%" G_GINT64_FORMAT, pid) : g_strdup ("/proc/self");
    g_autofree char *stat_path = g_strconcat (directory, "/stat", nullptr);
    g_autofree char *namespace_path = g_strconcat (directory, "/ns/pid", nullptr), *line = nullptr;
    struct stat status;
    if (stat (namespace_path, &status) != 0 || !g_file_get_contents (stat_path, &line, nullptr, nullptr))
        return (PerfcImageId){};
    return (PerfcImageId){ (int64_t) status.st_ino, parse_stat_field (line, START_TIME_FIELD),
                           parse_stat_field (line, START_STACK_FIELD) };
}

/* exec keeps the pid and start time, and maps a new stack. A terminating process has the stack address 0. */
static bool
runs_another_image (const PerfcProcess *process)
{
    if (process->image.stack_address == 0)
        return false;
    PerfcImageId current = perfc_liveness_read_image_id (process->pid);
    return current.pid_namespace == process->image.pid_namespace &&
           current.start_ticks == process->image.start_ticks && current.stack_address != 0 &&
           current.stack_address != process->image.stack_address;
}

void
perfc_liveness_resolve_state (PerfcProcess *process, bool alive)
{
    if (process->state != PERFC_STATE_RUNNING)
        return;
    PerfcEnding *ending = &process->ending;
    if (alive) { /* The module records an exec before the call, which can fail. */
        ending->kind = PERFC_ENDING_NONE;
        return;
    }
    if (ending->kind == PERFC_ENDING_NONE)
        perfc_ending_set (ending, runs_another_image (process) ? PERFC_ENDING_EXEC : PERFC_ENDING_UNKNOWN,
                          PERFC_UNKNOWN);
    process->state = perfc_ending_get_state (ending);
}

bool
perfc_liveness_read_process (const char *path, PerfcProcess *process, GError **error)
{
    bool alive;
    const PerfcSegment *segment = perfc_segment_open (path, &alive, error);
    if (!segment)
        return false;
    bool valid =
        perfc_latch_read (&segment->process, process) && perfc_members_vet (perfc_process_members, process);
    perfc_segment_unmap (segment);
    if (!valid)
        return perfc_fail (error, PERFC_ERROR_CORRUPT, "%s is a corrupt segment: its process record is wrong",
                           path);
    perfc_liveness_resolve_state (process, alive);
    return true;
}

void
perfc_liveness_write_process (const char *path, const PerfcProcess *process)
{
    int fd = open (path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (fd < 0)
        return;
    struct stat status;
    PerfcSegment *segment = fstat (fd, &status) == 0 && status.st_size >= (off_t) sizeof *segment
                                ? mmap (nullptr, sizeof *segment, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                                : MAP_FAILED;
    close (fd);
    if (segment == MAP_FAILED)
        return;
    perfc_segment_set_process (segment, process);
    munmap (segment, sizeof *segment);
}
