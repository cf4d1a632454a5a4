/* Uses CPU time in a function that is not exported, and in a thread that never attaches to the runtime. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): a feature test macro */
#define _GNU_SOURCE 1
#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

#ifndef WORK_FUNCTION
#define WORK_FUNCTION integrate_forces
#endif

void run_here (int milliseconds);
void start_thread (int milliseconds);

static volatile unsigned sum;
static sem_t finished;

/* NOLINTNEXTLINE(clang-diagnostic-unknown-attributes): GCC builds it */
[[gnu::noipa]] static void
WORK_FUNCTION (void)
{
    for (unsigned i = 0; i < 1'000'000; i++)
        sum += i;
}

static long
get_thread_milliseconds (void)
{
    struct timespec now;
    clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

void
run_here (int milliseconds)
{
    for (long end = get_thread_milliseconds () + milliseconds; get_thread_milliseconds () < end;)
        WORK_FUNCTION ();
}

static void *
run_thread (void *milliseconds)
{
    pthread_setname_np (pthread_self (), "audio mixer");
    run_here (*(int *) milliseconds);
    sem_post (&finished);
    for (;;)
        pause ();
}

/* Returns when the thread has used its time; the thread stays. */
void
start_thread (int milliseconds)
{
    pthread_t thread;
    sem_init (&finished, 0, 0);
    pthread_create (&thread, nullptr, run_thread, &milliseconds);
    while (sem_wait (&finished) != 0) {
    }
}
