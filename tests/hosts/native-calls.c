/* System calls whose results a sampler's signal could change. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

int is_poll_interrupted (void);
int count_short_writes (void);

static int pipe_ends[2];

/* Runs for long enough to be sampled. */
static void
on_signal ([[maybe_unused]] int number)
{
    for (volatile int i = 0; i < 30'000'000; i++)
        continue;
}

static void *
send_signal (void *thread)
{
    nanosleep (&(struct timespec){ .tv_nsec = 300'000'000 }, nullptr);
    pthread_kill (*(pthread_t *) thread, SIGUSR1);
    return nullptr;
}

int
is_poll_interrupted (void)
{
    struct sigaction action = { .sa_handler = on_signal };
    sigfillset (&action.sa_mask);
    sigaction (SIGUSR1, &action, nullptr);
    pthread_t caller = pthread_self (), sender;
    pthread_create (&sender, nullptr, send_signal, &caller);
    bool is_interrupted = poll (nullptr, 0, 10'000) < 0 && errno == EINTR;
    pthread_join (sender, nullptr);
    return is_interrupted;
}

static void *
drain_pipe ([[maybe_unused]] void *data)
{
    static char buffer[1 << 16];
    while (read (pipe_ends[0], buffer, sizeof buffer) > 0)
        continue;
    return nullptr;
}

int
count_short_writes (void)
{
    static char buffer[1 << 20];
    pthread_t reader;
    if (pipe (pipe_ends) != 0 || pthread_create (&reader, nullptr, drain_pipe, nullptr) != 0)
        return -1;
    int short_count = 0;
    for (int i = 0; i < 200; i++)
        short_count += write (pipe_ends[1], buffer, sizeof buffer) != sizeof buffer;
    return short_count;
}
