#include "mono-profiler/runtime/tools-thread.h"

#include <pthread.h>
#include <signal.h>

#include "mono-profiler/runtime/mono-api.h"
#include "mono-profiler/runtime/native-stack.h"

/* A thread is stopped for a collection like any other until it has become a tools thread, and under Boehm even
 * then. So it has to take the signals that this is done with: real-time ones, and two more for Boehm. */
void
perfc_tools_thread_attach (void)
{
    if (mono.thread_info_current_unchecked ())
        return;
    const char *runtime = perfc_native_image_of ((const void *) mono.profiler_create);
    sigset_t signals;
    sigemptyset (&signals);
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction action;
        if ((number >= SIGRTMIN || (perfc_mono_is_boehm () && (number == SIGPWR || number == SIGXCPU))) &&
            sigaction (number, nullptr, &action) == 0 && action.sa_handler != SIG_DFL &&
            perfc_native_image_of ((const void *) action.sa_sigaction) == runtime)
            sigaddset (&signals, number);
    }
    pthread_sigmask (SIG_UNBLOCK, &signals, nullptr);
    mono.threads_attach_tools_thread ();
}

void
perfc_wait_gc_safe (void (*wait) (void *data), void *data)
{
    if (!mono.thread_info_current_unchecked ()) {
        wait (data);
        return;
    }
    /* Only a thread in the unsafe state may enter the safe one, and this one may be in either. */
    void *marks[2];
    void *outer = mono.threads_enter_gc_unsafe_region (&marks[0]);
    void *inner = mono.threads_enter_gc_safe_region (&marks[1]);
    wait (data);
    mono.threads_exit_gc_safe_region (inner, &marks[1]);
    mono.threads_exit_gc_unsafe_region (outer, &marks[0]);
}

static void
lock_mutex (void *mutex)
{
    g_mutex_lock (mutex);
}

GMutexLocker *
perfc_lock_gc_safe (GMutex *mutex)
{
    if (!g_mutex_trylock (mutex))
        perfc_wait_gc_safe (lock_mutex, mutex);
    return mutex;
}
