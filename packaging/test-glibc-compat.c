/* build-tarball runs this on glibc 2.28. */
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "packaging/glibc-compat.h"

constexpr int64_t NS_PER_SECOND = 1'000'000'000;
constexpr int TEST_FD = 99;

static int64_t
read_monotonic_ns (void)
{
    struct timespec now;
    clock_gettime (CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static int
wait_until (sem_t *semaphore, int64_t deadline_ns)
{
    struct timespec deadline = { deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND };
    return sem_clockwait (semaphore, CLOCK_MONOTONIC, &deadline) == 0 ? 0 : errno;
}

static void *
post_after_delay (void *semaphore)
{
    usleep (50'000);
    sem_post (semaphore);
    return nullptr;
}

static void
test_semaphore_deadlines (void)
{
    sem_t semaphore;
    sem_init (&semaphore, 0, 0);
    int64_t deadline_ns = read_monotonic_ns () + NS_PER_SECOND / 50;
    int timed_result = wait_until (&semaphore, deadline_ns), expired_result = wait_until (&semaphore, 0);
    assert (timed_result == ETIMEDOUT && expired_result == ETIMEDOUT && read_monotonic_ns () >= deadline_ns);

    pthread_t thread;
    pthread_create (&thread, nullptr, post_after_delay, &semaphore);
    int unlimited_result = wait_until (&semaphore, INT64_MAX);
    assert (unlimited_result == 0);
    pthread_join (thread, nullptr);
}

static void
test_closing_descriptors (void)
{
    dup2 (STDERR_FILENO, TEST_FD);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init (&actions);
    posix_spawn_file_actions_addclosefrom_np (&actions, STDERR_FILENO + 1);
    char *const arguments[] = { (char *) "test", (char *) "-e", (char *) "/proc/self/fd/99", nullptr };
    pid_t pid;
    int status = 0;
    if (posix_spawnp (&pid, arguments[0], &actions, nullptr, arguments, environ) == 0)
        waitpid (pid, &status, 0);
    posix_spawn_file_actions_destroy (&actions);
    assert (WEXITSTATUS (status) == 1);

    closefrom (TEST_FD);
    assert (fcntl (TEST_FD, F_GETFD) < 0 && fcntl (STDERR_FILENO, F_GETFD) >= 0);
}

int
main (void)
{
    test_semaphore_deadlines ();
    test_closing_descriptors ();
    assert (gettid () == getpid ());
    assert (strcmp (sigabbrev_np (SIGVTALRM), "VTALRM") == 0 && !sigabbrev_np (SIGRTMIN));
    return 0;
}
