#include "mono-profiler/runtime/task-status.h"

#include <fcntl.h>
#include <linux/rseq.h>
#include <math.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counters/base/basics.h"
#include "counters/base/ordering.h"

/* Fields of /proc/PID/stat, numbered as in proc_pid_stat(5). */
constexpr int STATE_FIELD = 3;
constexpr int PROCESSOR_FIELD = 39;
/* The most that lies between the last instant of one thread and the first of the next on that processor. */
constexpr double CONTEXT_SWITCH_MS = 0.02;

typedef struct {
    char text[4096]; /* the start of the file; empty if it cannot be read */
} TaskFile;

/* The samplers call this many times a second, so it allocates nothing and makes three system calls. */
static const char *
read_file_start (TaskFile *file, const char *path)
{
    int fd = open (path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read (fd, file->text, sizeof file->text - 1);
    if (fd >= 0)
        close (fd);
    file->text[MAX (length, 0)] = '\0';
    return file->text;
}

static const char *
read_task_file (TaskFile *file, pid_t thread_id, const char *name)
{
    char path[64];
    g_snprintf (path, sizeof path, "/proc/self/task/%d/%s", thread_id, name);
    return read_file_start (file, path);
}

/* Returns the fields from the state on. The name before them, in parentheses, may hold any character. */
static const char *
skip_to_state (const char *stat)
{
    const char *name_end = strrchr (stat, ')');
    return name_end && name_end[1] ? name_end + 2 : "";
}

bool
perfc_task_is_runnable (pid_t thread_id)
{
    TaskFile file;
    return *skip_to_state (read_task_file (&file, thread_id, "stat")) == 'R';
}

bool
perfc_task_is_sleeping (pid_t id)
{
    TaskFile file;
    g_autofree char *path = g_strdup_printf ("/proc/%d/task/%d/stat", id, id);
    return *skip_to_state (read_file_start (&file, path)) == 'S';
}

/* They are weak, since dlsym would wait for the dynamic linker's lock. */
[[gnu::weak]] extern const ptrdiff_t rseq_offset __asm__ ("__rseq_offset");
[[gnu::weak]] extern const unsigned rseq_size __asm__ ("__rseq_size");

/* From glibc 2.35 on, each thread has an area at a fixed offset in which Linux keeps the processor that it last
 * ran user code on. Negative if there is none. */
static int
read_last_processor (pthread_t handle)
{
    if (!&rseq_size || rseq_size == 0)
        return -1;
    uintptr_t thread_pointer = handle + ((uintptr_t) __builtin_thread_pointer () - pthread_self ());
    return (int) perfc_load (&((const struct rseq *) (thread_pointer + (uintptr_t) rseq_offset))->cpu_id);
}

bool
perfc_task_is_waiting_for_this_processor (pid_t thread_id, pthread_t handle)
{
    int last_processor = read_last_processor (handle);
    if (last_processor >= 0 && last_processor != sched_getcpu ())
        return false;
    TaskFile file;
    const char *field = skip_to_state (read_task_file (&file, thread_id, "stat"));
    if (*field != 'R')
        return false;
    for (int index = STATE_FIELD; field && index < PROCESSOR_FIELD; index++)
        field = strchr (field + 1, ' ');
    return field && g_ascii_strtoll (field, nullptr, 10) == sched_getcpu ();
}

/* When the scheduler last accounted for the thread, by its processor's clock; 0 if the kernel does not say. */
static double
read_last_run_ms (pid_t thread_id)
{
    TaskFile file;
    const char *line = strstr (read_task_file (&file, thread_id, "sched"), "\nse.exec_start");
    const char *separator = line ? strchr (line, ':') : nullptr;
    return separator ? g_ascii_strtod (separator + 1, nullptr) : 0;
}

bool
perfc_task_ran_just_before_caller (pid_t thread_id)
{
    return fabs (read_last_run_ms (gettid ()) - read_last_run_ms (thread_id)) < CONTEXT_SWITCH_MS;
}

bool
perfc_task_has_pending_signal (pid_t thread_id)
{
    static const char key[] = "\nSigPnd:\t";
    TaskFile file;
    const char *line = strstr (read_task_file (&file, thread_id, "status"), key);
    return line && g_ascii_strtoull (line + strlen (key), nullptr, 16) != 0;
}

bool
perfc_task_is_in_timed_wait (pid_t thread_id)
{
    constexpr guint TIMEOUT_FIELD = 4; /* the call's number is field 0 */
    TaskFile file;
    g_auto (GStrv) fields = g_strsplit (read_task_file (&file, thread_id, "syscall"), " ", -1);
    if (g_strv_length (fields) <= TIMEOUT_FIELD)
        return false;
    /* Only a timed wait is resumed through restart_syscall. */
    int64_t number = g_ascii_strtoll (fields[0], nullptr, 10);
    return number == SYS_restart_syscall ||
           (number == SYS_futex && g_ascii_strtoull (fields[TIMEOUT_FIELD], nullptr, 16) != 0);
}
