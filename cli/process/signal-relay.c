#include "cli/process/signal-relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/base/installation.h"
#include "cli/process/signal-probe.h"
#include "counters/base/text.h"

/* systemd signals each process of a service in turn, and timeout(1) signals its child before the group. A
 * signal is forwarded only if the helper has not received it within this delay. */
constexpr int64_t FORWARD_DELAY_NS = 20 * PERFC_MS;
constexpr int PROBE_POLL_MS = 100;
constexpr int MAX_ROUNDS = 16; /* bounds one dispatch under a continuous stream of signals */

struct PerfcSignalRelay {
    char *probe_path;
    pid_t probe_pid;
    int probe_fd; /* -1 without a helper; every signal is then forwarded */
    pid_t command_pid;
    bool stop_requested; /* a job control signal has arrived since the last SIGCONT */
};

PerfcSignalRelay *
perfc_signal_relay_new (GError **error)
{
    g_autofree char *directory = perfc_installation_find_folder (
        PERFC_SIGNAL_PROBE, "process", "../libexec/perfc", PERFC_PKGLIBEXECDIR, error);
    if (!directory)
        return nullptr;
    PerfcSignalRelay *self = g_new (PerfcSignalRelay, 1);
    *self = (PerfcSignalRelay){ g_build_filename (directory, PERFC_SIGNAL_PROBE, nullptr), .probe_fd = -1 };
    return self;
}

void
perfc_signal_relay_free (PerfcSignalRelay *self)
{
    perfc_signal_relay_stop (self);
    g_free (self->probe_path);
    g_free (self);
}

/* Returns an errno. */
static int
spawn_probe (PerfcSignalRelay *self)
{
    int sockets[2];
    if (socketpair (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init (&actions);
    posix_spawn_file_actions_adddup2 (&actions, sockets[1], STDIN_FILENO);
    posix_spawn_file_actions_addclosefrom_np (&actions, STDOUT_FILENO);
    int cause = posix_spawn (&self->probe_pid, self->probe_path, &actions, nullptr,
                             (char *[]){ (char *) PERFC_SIGNAL_PROBE, nullptr }, environ);
    posix_spawn_file_actions_destroy (&actions);
    close (sockets[1]);
    if (cause == 0)
        self->probe_fd = sockets[0];
    else
        close (sockets[0]);
    return cause;
}

void
perfc_signal_relay_start (PerfcSignalRelay *self, pid_t pid)
{
    self->command_pid = pid;
    int cause = spawn_probe (self);
    if (cause != 0)
        perfc_say ("cannot run %s: %s; a signal to the process group may arrive twice", self->probe_path,
                   g_strerror (cause));
}

void
perfc_signal_relay_stop (PerfcSignalRelay *self)
{
    if (self->probe_fd < 0)
        return;
    /* If the caller has already reaped the helper, its pid may belong to another process. */
    if (waitpid (self->probe_pid, nullptr, WNOHANG) == 0 && kill (self->probe_pid, SIGKILL) == 0)
        waitpid (self->probe_pid, nullptr, 0);
    close (self->probe_fd);
    self->probe_fd = -1;
}

/* The signal that has stopped the child @pid, or 0 if it is not stopped. */
static int
get_stop_signal (pid_t pid)
{
    siginfo_t info = {};
    return waitid (P_PID, (id_t) pid, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 && info.si_pid ? info.si_status
                                                                                               : 0;
}

/* Linux signals a group under a read lock on the task list, and setpgid takes the write lock even when it
 * fails. So on return, a group signal that one member has received is pending for all. */
static void
wait_for_group_delivery (void)
{
    setpgid (0, getpgrp ());
}

/* Adds the signals that the helper has received to @total. */
static void
query_probe (PerfcSignalRelay *self, PerfcSignalCounts *total)
{
    if (self->probe_fd < 0)
        return;
    wait_for_group_delivery ();
    bool sent = send (self->probe_fd, "", 1, MSG_NOSIGNAL) == 1;
    while (sent && poll (&(struct pollfd){ self->probe_fd, POLLIN }, 1, PROBE_POLL_MS) <= 0)
        if (get_stop_signal (self->probe_pid)) /* SIGSTOP went to the group, and SIGCONT to perfc alone. */
            sigqueue (self->probe_pid, SIGCONT, (union sigval){});
    PerfcSignalCounts reply;
    if (!sent || recv (self->probe_fd, &reply, sizeof reply, 0) != sizeof reply) {
        perfc_signal_relay_stop (self);
        return;
    }
    for (int number = 1; number < NSIG; number++)
        total->counts[number] += reply.counts[number];
    wait_for_group_delivery ();
}

/* Queries the helper and dequeues into @signals until neither has a signal that the other has yet to report. */
static void
collect_signals (PerfcSignalRelay *self, GArray *signals, PerfcSignalCounts *group_signals)
{
    for (int round = 0; round < MAX_ROUNDS; round++) {
        query_probe (self, group_signals);
        guint previous_count = signals->len;
        for (siginfo_t info; round + 1 < MAX_ROUNDS && perfc_dequeue_signal (&info);)
            g_array_append_val (signals, info);
        if (signals->len == previous_count)
            return;
    }
}

/* Excludes signals about perfc itself, and those that the command sent to its parent. */
static bool
is_for_command (const PerfcSignalRelay *self, const siginfo_t *info)
{
    if (info->si_code == SI_USER || info->si_code == SI_QUEUE || info->si_code == SI_TKILL)
        return info->si_pid != getpid () && info->si_pid != self->command_pid;
    return info->si_signo != SIGCHLD && info->si_signo != SIGXCPU;
}

/* Removes from @signals those that need no forwarding. Standard signals coalesce, so one group signal accounts
 * for all of its number. Real-time signals are queued, and are matched one to one. */
static void
remove_delivered (const PerfcSignalRelay *self, GArray *signals, PerfcSignalCounts *group_signals)
{
    bool in_group = getpgid (self->command_pid) == getpgrp ();
    guint kept_count = 0;
    for (guint i = 0; i < signals->len; i++) {
        siginfo_t info = g_array_index (signals, siginfo_t, i);
        unsigned *group_count = &group_signals->counts[info.si_signo];
        bool delivered = in_group && *group_count > 0 && info.si_code != SI_QUEUE;
        *group_count -= delivered && info.si_signo >= SIGRTMIN;
        if (!delivered && is_for_command (self, &info))
            g_array_index (signals, siginfo_t, kept_count++) = info;
    }
    g_array_set_size (signals, kept_count);
}

static void
record_signals (PerfcSignalRelay *self, const GArray *signals, sigset_t *received)
{
    for (guint i = 0; i < signals->len; i++) {
        int number = g_array_index (signals, siginfo_t, i).si_signo;
        sigaddset (received, number);
        if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU || number == SIGCONT)
            self->stop_requested = number != SIGCONT;
    }
}

static bool
is_in_foreground (void)
{
    int terminal = open ("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (terminal < 0)
        return false;
    bool foreground = tcgetpgrp (terminal) == getpgrp ();
    close (terminal);
    return foreground;
}

/* A shell sees only perfc, so perfc stops when job control has stopped the command. It does not for a signal
 * sent to the command's pid, because the matching SIGCONT would not reach perfc. */
static void
stop_with_command (PerfcSignalRelay *self)
{
    int number = get_stop_signal (self->command_pid);
    if (!number || !(self->stop_requested || (number != SIGSTOP && is_in_foreground ())))
        return;
    number = number == SIGSTOP ? SIGTSTP : number;
    sigset_t pending, stop_signal;
    sigpending (&pending);
    if (sigismember (&pending, SIGCONT))
        return;
    sigemptyset (&stop_signal);
    sigaddset (&stop_signal, number);
    /* Raised while blocked: a SIGCONT after this discards it, and one before this has resumed the command. */
    kill (getpid (), number);
    if (!get_stop_signal (self->command_pid))
        sigtimedwait (&stop_signal, nullptr, &(struct timespec){});
    sigprocmask (SIG_UNBLOCK, &stop_signal, nullptr);
    sigprocmask (SIG_BLOCK, &stop_signal, nullptr);
}

void
perfc_signal_relay_dispatch (PerfcSignalRelay *self, int64_t timeout_ns, sigset_t *received)
{
    g_autoptr (GArray) signals = g_array_new (FALSE, FALSE, sizeof (siginfo_t));
    PerfcSignalCounts group_signals = {};
    sigset_t all_signals;
    sigfillset (&all_signals);
    sigemptyset (received);
    siginfo_t first;
    if (sigtimedwait (&all_signals, &first,
                      &(struct timespec){ timeout_ns / PERFC_SECOND, timeout_ns % PERFC_SECOND }) > 0)
        g_array_append_val (signals, first);

    /* After a timeout too, which discards signals that were sent to the helper's pid. */
    collect_signals (self, signals, &group_signals);
    record_signals (self, signals, received);
    remove_delivered (self, signals, &group_signals);
    if (signals->len > 0) {
        g_usleep (FORWARD_DELAY_NS / PERFC_US);
        collect_signals (self, signals, &group_signals);
        record_signals (self, signals, received);
        remove_delivered (self, signals, &group_signals);
    }
    for (guint i = 0; i < signals->len; i++) {
        const siginfo_t *info = &g_array_index (signals, siginfo_t, i);
        if (info->si_code == SI_QUEUE)
            sigqueue (self->command_pid, info->si_signo, info->si_value);
        else
            kill (self->command_pid, info->si_signo);
    }
    stop_with_command (self);
}
