#include "cli/process/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "cli/process/collector.h"
#include "cli/process/descendants.h"
#include "cli/process/environment.h"
#include "cli/process/signal-relay.h"
#include "cli/process/spawn.h"
#include "counters/base/file.h"

/* Polls start close together, so that a segment is open before the program can delete it. */
constexpr int64_t FIRST_POLL_INTERVAL_NS = 5 * PERFC_MS;
constexpr int64_t POLL_INTERVAL_NS = 100 * PERFC_MS;
constexpr int64_t STRAGGLER_NS = 500 * PERFC_MS;
constexpr int64_t GRACE_NS = 2 * PERFC_SECOND;

constexpr int EXIT_CANNOT_RUN = 126;
constexpr int EXIT_NOT_FOUND = 127;
constexpr int EXIT_SIGNAL_BASE = 128;
constexpr int OUTPUT_KEPT = 4096;

typedef struct {
    const PerfcLaunch *launch;
    PerfcOutcome *outcome;
    PerfcCollector *collector;
    PerfcSignalRelay *relay;
    pid_t pid;
    int output_fd;
    int64_t deadline_ns;
} Job;

void
perfc_outcome_clear (PerfcOutcome *self)
{
    g_clear_pointer (&self->snapshot, perfc_snapshot_free);
    g_clear_pointer (&self->last_output, g_free);
}

/* Frees all but the end of the output, and returns where that starts. */
static off_t
trim_output (int fd)
{
    struct stat status;
    if (fstat (fd, &status) != 0 || status.st_size <= OUTPUT_KEPT)
        return 0;
    fallocate (fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, status.st_size - OUTPUT_KEPT);
    return status.st_size - OUTPUT_KEPT;
}

static char *
read_last_output (int fd)
{
    char text[OUTPUT_KEPT];
    ssize_t length = pread (fd, text, sizeof text, trim_output (fd));
    return g_strndup (text, (size_t) MAX (length, 0));
}

static bool
asks_to_end (int number)
{
    struct sigaction action;
    return (number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM) &&
           sigaction (number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN;
}

static void
note_signal (Job *job, int number)
{
    if (!job->launch->unattended || job->outcome->interruption || !asks_to_end (number))
        return;
    job->outcome->interruption = number;
    job->deadline_ns = MIN (job->deadline_ns, perfc_now_ns () + GRACE_NS);
}

static bool
was_cut_short (const PerfcOutcome *outcome)
{
    return outcome->timed_out || outcome->interruption;
}

/* The command is first asked to end, so that it can clean up, and then made to. */
static void
keep_deadline (Job *job)
{
    if (perfc_now_ns () < job->deadline_ns)
        return;
    kill (job->pid, was_cut_short (job->outcome) ? SIGKILL : SIGTERM);
    job->outcome->timed_out = !job->outcome->interruption;
    job->deadline_ns = perfc_now_ns () + GRACE_NS;
}

/* Adopted orphans are reaped on the way. */
static bool
has_ended (Job *job)
{
    pid_t ended;
    do
        ended = waitpid (-1, &job->outcome->wait_status, WNOHANG);
    while (ended > 0 && ended != job->pid);
    return ended != 0;
}

static void
await (Job *job)
{
    int64_t interval_ns = FIRST_POLL_INTERVAL_NS, next_poll_ns = perfc_now_ns () + interval_ns;
    while (!has_ended (job)) {
        keep_deadline (job);
        sigset_t received;
        perfc_signal_relay_dispatch (job->relay, perfc_excess (next_poll_ns, perfc_now_ns ()), &received);
        for (int number = 1; number < NSIG; number++)
            if (sigismember (&received, number) == 1)
                note_signal (job, number);
        if (perfc_now_ns () < next_poll_ns)
            continue;
        interval_ns = MIN (interval_ns + FIRST_POLL_INTERVAL_NS, POLL_INTERVAL_NS);
        next_poll_ns = perfc_now_ns () + interval_ns;
        perfc_collector_poll (job->collector);
        if (job->launch->unattended)
            trim_output (job->output_fd);
    }
}

/* In "mono app.exe &" at the end of a script, Mono starts just after the command has ended. */
static void
await_stragglers (GHashTable *spared)
{
    sigset_t ending;
    sigemptyset (&ending);
    sigaddset (&ending, SIGCHLD);
    int64_t end_ns = perfc_now_ns () + STRAGGLER_NS, left_ns;
    while (perfc_descendants_remain (spared) && (left_ns = end_ns - perfc_now_ns ()) > 0)
        sigtimedwait (&ending, nullptr, &(struct timespec){ 0, left_ns });
}

/* Ctrl-C ends the command first, and must not then cost its report. */
static void
take_pending (Job *job, const sigset_t *signals)
{
    for (int number; (number = sigtimedwait (signals, nullptr, &(struct timespec){ 0, 0 })) > 0;)
        note_signal (job, number);
}

static int
shell_status (int wait_status)
{
    return WIFSIGNALED (wait_status) ? EXIT_SIGNAL_BASE + WTERMSIG (wait_status) : WEXITSTATUS (wait_status);
}

/* Returns an errno. */
static int
run_job (Job *job, char **environment)
{
    PerfcSpawnOptions options = { environment, .output_fd = job->output_fd };
    sigset_t signals;
    sigfillset (&signals);
    sigprocmask (SIG_BLOCK, &signals, &options.signal_mask);
    /* While it is ignored, the exit status would be lost. */
    sighandler_t sigchld_handler = signal (SIGCHLD, SIG_DFL);
    options.ignores_sigchld = sigchld_handler == SIG_IGN;

    g_autoptr (GHashTable) spared = job->launch->unattended ? perfc_descendants_adopt () : nullptr;
    int cause = perfc_spawn_command (job->launch->command, &options, &job->pid);
    if (cause == 0) {
        perfc_signal_relay_start (job->relay, job->pid);
        await (job);
        perfc_signal_relay_stop (job->relay);
        if (job->launch->unattended && !was_cut_short (job->outcome))
            await_stragglers (spared);
        job->outcome->snapshot = perfc_collector_finish (job->collector, job->pid, job->outcome->wait_status);
        if (job->outcome->snapshot)
            job->outcome->snapshot->exit_status = shell_status (job->outcome->wait_status);
        job->outcome->n_lost = perfc_collector_n_lost (job->collector);
        take_pending (job, &signals);
        if (was_cut_short (job->outcome))
            perfc_descendants_kill (spared);
    }
    signal (SIGCHLD, sigchld_handler);
    sigprocmask (SIG_SETMASK, &options.signal_mask, nullptr);
    return cause;
}

bool
perfc_launch (const PerfcLaunch *launch, PerfcOutcome *outcome, GError **error)
{
    *outcome = (PerfcOutcome){ .wait_status = W_EXITCODE (PERFC_EXIT_USAGE, 0) };
    g_auto (GStrv) environment = perfc_environment_new (launch->module_options, error);
    g_autoptr (PerfcSignalRelay) relay = environment ? perfc_signal_relay_new (error) : nullptr;
    g_autoptr (PerfcCollector) collector = relay ? perfc_collector_new (error) : nullptr;
    if (!collector)
        return false;
    environment = perfc_collector_mark (collector, environment);

    Job job = {
        launch,          outcome,
        collector,       relay,
        .output_fd = -1, .deadline_ns = launch->timeout_ns ? perfc_now_ns () + launch->timeout_ns : INT64_MAX
    };
    if (launch->unattended && ((job.output_fd = memfd_create ("perfc-output", MFD_CLOEXEC)) < 0 ||
                               fcntl (job.output_fd, F_SETFL, O_APPEND) != 0))
        return perfc_file_error (error, errno, "keep the output of", launch->command[0]);
    int cause = run_job (&job, environment);
    if (launch->unattended) {
        outcome->last_output = read_last_output (job.output_fd);
        close (job.output_fd);
    }
    if (cause != 0)
        outcome->wait_status = W_EXITCODE (cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, 0);
    return cause == 0 || perfc_file_error (error, cause, "run", launch->command[0]);
}

int
perfc_end_like (int wait_status)
{
    if (WIFSIGNALED (wait_status)) {
        prctl (PR_SET_DUMPABLE, 0); /* A core of perfc's would replace the command's. */
        signal (WTERMSIG (wait_status), SIG_DFL);
        sigset_t fatal_signal;
        sigemptyset (&fatal_signal);
        sigaddset (&fatal_signal, WTERMSIG (wait_status));
        sigprocmask (SIG_UNBLOCK, &fatal_signal, nullptr);
        raise (WTERMSIG (wait_status));
    }
    return shell_status (wait_status);
}
