#include "mono-profiler/runtime/thread-signal.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/base/ordering.h"
#include "mono-profiler/runtime/syscall-restart.h"

constexpr int MAX_HANDLERS = 4;

static GMutex lock; /* for installing */
static PerfcSignalHandler handlers[MAX_HANDLERS];
static int signal_number; /* 0 while perfc has none */
static pid_t process_id;

static void
on_signal (int number, siginfo_t *information, void *context)
{
    int saved_errno = errno;
    bool is_ours = information->si_code == SI_TIMER ||
                   (information->si_code == SI_QUEUE && information->si_pid == process_id);
    PerfcThread *thread = is_ours ? information->si_value.sival_ptr : nullptr;
    if (thread && perfc_load (&thread->handle) == pthread_self ())
        for (int i = 0; i < MAX_HANDLERS && perfc_observe (&handlers[i]); i++)
            handlers[i](thread, context);
    /* A timer's signal may have waited for the end of another signal's handler, whose EINTR the program
     * expects. */
    perfc_syscall_restart_if_interrupted (context, number, is_ours && information->si_code == SI_QUEUE);
    errno = saved_errno;
}

static bool
try_install (int number)
{
    /* The alternate stack keeps the handler from overflowing a stack that the program would have survived. */
    struct sigaction previous,
        action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };
    sigfillset (&action.sa_mask);
    sigdelset (&action.sa_mask, SIGSEGV);
    sigdelset (&action.sa_mask, SIGBUS);
    if (sigaction (number, nullptr, &previous) != 0 || previous.sa_handler != SIG_DFL ||
        sigaction (number, &action, nullptr) != 0)
        return false;
    sigset_t signals, previous_mask;
    sigemptyset (&signals);
    sigaddset (&signals, number);
    process_id = getpid ();
    pthread_sigmask (SIG_BLOCK, &signals, &previous_mask);
    perfc_syscall_restart_calibrate (number);
    pthread_sigmask (SIG_SETMASK, &previous_mask, nullptr);
    perfc_publish (&signal_number, number);
    return true;
}

/* SIGURG is ignored by default, so one that is pending across an exec does no harm, and debuggers pass it on.
 */
static bool
install_signal (void)
{
    bool installed = try_install (SIGURG);
    for (int number = SIGRTMAX; !installed && number >= SIGRTMIN; number--)
        installed = try_install (number);
    return installed;
}

bool
perfc_thread_signal_verify (void)
{
    struct sigaction action;
    int number = perfc_load (&signal_number);
    if (number != 0 && sigaction (number, nullptr, &action) == 0 && action.sa_sigaction == on_signal)
        return true;
    perfc_store (&signal_number, 0);
    return false;
}

bool
perfc_thread_signal_add_handler (PerfcSignalHandler handler, GError **error)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    if (!perfc_thread_signal_verify () && !install_signal ())
        return perfc_fail (error, PERFC_ERROR_FAILED,
                           "the program has a handler for SIGURG and every real-time signal");
    int index = 0;
    while (handlers[index] && handlers[index] != handler)
        index++;
    perfc_publish (&handlers[index], handler);
    return true;
}

/* pthread_sigqueue would make two more system calls, which widens the race with the thread's next one. */
void
perfc_thread_signal_send (PerfcThread *thread)
{
    siginfo_t information = { .si_signo = perfc_observe (&signal_number), .si_code = SI_QUEUE };
    information.si_pid = process_id;
    information.si_value.sival_ptr = thread;
    syscall (SYS_rt_tgsigqueueinfo, process_id, thread->id, information.si_signo, &information);
}

bool
perfc_thread_signal_create_timer (PerfcThread *thread, timer_t *timer)
{
    struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
                              .sigev_signo = perfc_observe (&signal_number),
                              .sigev_value.sival_ptr = thread };
    event._sigev_un._tid = thread->id;
    return event.sigev_signo != 0 && timer_create (thread->cpu_clock, &event, timer) == 0;
}
