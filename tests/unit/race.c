#include "tests/unit/race.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "counters/base/basics.h"
#include "counters/base/ordering.h"
#include "tests/unit/suite.h"

constexpr int LEAST_TURNS = 200;
constexpr int LONGEST_RUN_US = 200;
constexpr int MAX_WRITERS = 4;

#ifdef __SANITIZE_THREAD__
/* GLib's mutex is a futex in code that ThreadSanitizer does not see, so these take its place. */
void
g_mutex_lock (GMutex *mutex)
{
    while (perfc_exchange (&mutex->i[0], 1))
        g_thread_yield ();
}

void
g_mutex_unlock (GMutex *mutex)
{
    perfc_publish (&mutex->i[0], 0);
}
#endif

static int64_t n_writes;
static bool over;

static int64_t
deadline_ns (void)
{
    return perfc_now_ns () + (g_getenv ("PERFC_STRESS") ? 10 * PERFC_SECOND : 200 * PERFC_MS);
}

static void *
keep_writing (void *write)
{
    while (!perfc_load (&over)) {
        ((PerfcRaceStep) write) ();
        perfc_add (&n_writes, 1);
    }
    return nullptr;
}

void
perfc_race (PerfcRaceStep write, int n_writers, PerfcRaceStep read)
{
    GThread *writers[MAX_WRITERS];
    for (int i = 0; i < n_writers; i++)
        writers[i] = g_thread_new ("writer", keep_writing, (void *) write);
    for (int64_t n_reads = 0, end_ns = deadline_ns ();
         MIN (n_reads, perfc_load (&n_writes)) < LEAST_TURNS || perfc_now_ns () < end_ns; n_reads++)
        read ();
    perfc_store (&over, true);
    for (int i = 0; i < n_writers; i++)
        g_thread_join (writers[i]);
}

void
perfc_race_with_stops (PerfcRaceStep write, PerfcRaceStep read)
{
    pid_t child = fork ();
    if (child == 0) {
        prctl (PR_SET_PDEATHSIG, SIGKILL);
        for (;;)
            write ();
    }
    ck_assert_int_gt (child, 0);
    bool last = false;
    for (int64_t n_stops = 0, end_ns = deadline_ns (); !last; n_stops++) {
        last = n_stops >= LEAST_TURNS && perfc_now_ns () >= end_ns;
        kill (child, SIGCONT);
        g_usleep ((gulong) g_random_int_range (1, LONGEST_RUN_US));
        kill (child, last ? SIGKILL : SIGSTOP);
        int status;
        ck_assert_int_eq (waitpid (child, &status, WUNTRACED), child);
        ck_assert (last || WIFSTOPPED (status));
        read ();
    }
}
