#include "mono-profiler/core/ticker.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/base/futex.h"
#include "counters/segment/refresh-request.h"
#include "mono-profiler/core/record.h"

/* Ticks start close together, so that a short life is recorded too. If they grow costly, as with thousands of
 * threads, they move apart so as to stay near a thousandth of one core. An idle process has one a second. */
constexpr int64_t FIRST_GAP_NS = 20 * PERFC_MS;
constexpr int64_t LONGEST_GAP_NS = 2 * PERFC_SECOND;
constexpr int64_t PATIENCE_NS = 2 * PERFC_SECOND;
constexpr int GAP_PER_COST = 1000;
/* The process is idle if its other threads use less than this fraction of one core. */
constexpr int IDLE_DIVISOR = 200;

static PerfcTick tick_function;
static PerfcServe serve_function;
static uint32_t *wake_sequence;
static sem_t done;
static void (*last_work) (void);
static bool ticking;

bool
perfc_wait_until (sem_t *event, int64_t ns)
{
    struct timespec until = { ns / PERFC_SECOND, ns % PERFC_SECOND };
    return TEMP_FAILURE_RETRY (sem_clockwait (event, CLOCK_MONOTONIC, &until)) == 0;
}

/* Since the previous call. @own_cpu_ns is the ticker's CPU time. */
static bool
was_process_idle (int64_t now_ns, int64_t own_cpu_ns)
{
    static int64_t previous_ns, previous_cpu_ns;
    int64_t cpu_ns = perfc_clock_ns (CLOCK_PROCESS_CPUTIME_ID) - own_cpu_ns;
    bool was_idle = previous_ns > 0 && cpu_ns - previous_cpu_ns < (now_ns - previous_ns) / IDLE_DIVISOR;
    previous_ns = now_ns;
    previous_cpu_ns = cpu_ns;
    return was_idle;
}

/* Returns when the next tick is due, or a negative number if there is to be none. */
static int64_t
run_tick (void)
{
    static int64_t gap_ns = FIRST_GAP_NS;
    int64_t start_cpu_ns = perfc_clock_ns (CLOCK_THREAD_CPUTIME_ID), due_ns = tick_function ();
    int64_t end_cpu_ns = perfc_clock_ns (CLOCK_THREAD_CPUTIME_ID), now_ns = perfc_now_ns ();
    int64_t affordable_ns = (end_cpu_ns - start_cpu_ns) * GAP_PER_COST;
    gap_ns = MIN (2 * gap_ns, CLAMP (affordable_ns, PERFC_REFRESH_PERIOD_NS, LONGEST_GAP_NS));
    bool is_idle = was_process_idle (now_ns, end_cpu_ns) && gap_ns >= PERFC_REFRESH_PERIOD_NS;
    perfc_publish (&perfc_record.segment->idle_tick_ns, is_idle ? now_ns : 0);

    /* A tick falls on each whole second of the run, for the timeline. */
    int64_t until_second_ns = PERFC_SECOND - (now_ns - perfc_record.start_ns) % PERFC_SECOND;
    int64_t delay_ns = gap_ns == LONGEST_GAP_NS                           ? gap_ns
                       : is_idle || until_second_ns < gap_ns + gap_ns / 2 ? until_second_ns
                                                                          : gap_ns;
    return MIN (due_ns, now_ns + delay_ns);
}

/* Whether a reader's wake-up calls for a tick; see refresh-request.h. */
static bool
is_refresh_due (void)
{
    int64_t tick_ns = perfc_load (&perfc_record.segment->idle_tick_ns);
    return tick_ns > 0 && perfc_now_ns () - tick_ns >= PERFC_REFRESH_PERIOD_NS;
}

static void *
run ([[maybe_unused]] void *data)
{
    pthread_setname_np (pthread_self (), "perfc");
    int64_t tick_due_ns = perfc_now_ns () + FIRST_GAP_NS, serve_due_ns = INT64_MAX;
    while (tick_due_ns >= 0) {
        uint32_t sequence = perfc_observe (wake_sequence);
        bool was_woken = !perfc_observe (&last_work) &&
                         perfc_futex_wait (wake_sequence, sequence, MIN (tick_due_ns, serve_due_ns));
        if (perfc_observe (&last_work)) {
            last_work ();
            break;
        }
        serve_due_ns = serve_function (was_woken);
        if (perfc_now_ns () >= tick_due_ns || (was_woken && is_refresh_due ()))
            tick_due_ns = run_tick ();
    }
    sem_post (&done);
    return nullptr;
}

bool
perfc_thread_start (const char *what, void *(*function) (void *), void *data, GError **error)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset (&all);
    sigdelset (&all, SIGSEGV);
    sigdelset (&all, SIGBUS);
    pthread_sigmask (SIG_SETMASK, &all, &before);
    int cause = pthread_create (&thread, nullptr, function, data);
    pthread_sigmask (SIG_SETMASK, &before, nullptr);
    if (cause != 0)
        return perfc_file_error (error, cause, "start", what);
    pthread_detach (thread);
    return true;
}

bool
perfc_ticker_start (PerfcTick tick, PerfcServe serve, GError **error)
{
    tick_function = tick;
    serve_function = serve;
    wake_sequence = &perfc_record.segment->wake_sequence;
    sem_init (&done, 0, 0);
    perfc_publish (&ticking, perfc_thread_start ("the ticker thread", run, nullptr, error));
    return ticking;
}

void
perfc_ticker_end_with (void (*work) (void))
{
    if (!perfc_exchange (&ticking, false))
        return;
    perfc_publish (&last_work, work);
    perfc_add (wake_sequence, 1);
    perfc_futex_wake (wake_sequence);
    perfc_wait_until (&done, perfc_now_ns () + PATIENCE_NS);
}
