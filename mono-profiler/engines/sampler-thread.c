#include "mono-profiler/engines/sampler-thread.h"

#include <sched.h>
#include <sys/prctl.h>

#include "counters/base/futex.h"
#include "counters/base/random.h"
#include "mono-profiler/core/record.h"
#include "mono-profiler/core/ticker.h"
#include "mono-profiler/runtime/tools-thread.h"

/* A wake-up is late if its delay passes a multiple of the shortest one, which is the machine's own, by this. */
constexpr int64_t LATE_MARGIN_NS = 30 * PERFC_US;
constexpr int LATE_FACTOR = 3;

/* The first version of struct sched_attr, which glibc declares only from 2.41. */
typedef struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime_ns, deadline_ns, period_ns;
} SchedulerAttributes;

/* A sampler that wakes late tends to wake when the program has just gone to sleep. So it takes no timer slack,
 * and asks for the shortest time slice, with which Linux 6.12 and later let it preempt a running thread. */
static void
request_prompt_wakeups (void)
{
    prctl (PR_SET_TIMERSLACK, 1);
    SchedulerAttributes attributes;
    if (syscall (SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) == 0 &&
        attributes.policy == SCHED_OTHER) {
        attributes.runtime_ns = 100 * PERFC_US;
        syscall (SYS_sched_setattr, 0, &attributes, 0);
    }
}

static void *
run_sampler_thread (void *data)
{
    PerfcSamplerThread *self = data;
    pthread_setname_np (pthread_self (), self->name);
    request_prompt_wakeups ();
    int64_t due_ns = perfc_now_ns (), min_delay_ns = PERFC_SECOND;
    uint64_t random_state = (uint64_t) due_ns;
    for (;;) {
        uint32_t sequence = perfc_observe (&self->stop_sequence);
        int64_t period_ns = perfc_load (&self->period_ns);
        if (period_ns == 0 || !perfc_is_counting ())
            break;
        /* Intervals from half a period to one and a half spread the samples more evenly than independent ones.
         */
        int64_t interval_ns = period_ns / 2 + perfc_random_below (&random_state, period_ns);
        int64_t sleep_start_ns = perfc_now_ns ();
        due_ns = MAX (due_ns, sleep_start_ns - period_ns / 2) + interval_ns;
        if (perfc_futex_wait (&self->stop_sequence, sequence, due_ns))
            continue;
        int64_t now_ns = perfc_now_ns (), delay_ns = now_ns - due_ns;
        min_delay_ns = MIN (min_delay_ns, delay_ns);
        self->sample (&(PerfcSamplerRound){ period_ns, now_ns - sleep_start_ns,
                                            delay_ns > LATE_FACTOR * min_delay_ns + LATE_MARGIN_NS });
    }
    perfc_publish (&self->is_running, false);
    perfc_futex_wake (&self->is_running);
    return nullptr;
}

bool
perfc_sampler_thread_start (PerfcSamplerThread *self, int64_t hz, GError **error)
{
    perfc_store (&self->period_ns, PERFC_SECOND / hz);
    if (perfc_exchange (&self->is_running, true) ||
        perfc_thread_start ("a sampler thread", run_sampler_thread, self, error))
        return true;
    perfc_store (&self->is_running, false);
    return false;
}

static void
wait_for_end (void *data)
{
    PerfcSamplerThread *self = data;
    while (perfc_observe (&self->is_running))
        perfc_futex_wait (&self->is_running, true, INT64_MAX);
}

void
perfc_sampler_thread_stop (PerfcSamplerThread *self)
{
    perfc_store (&self->period_ns, 0);
    perfc_add (&self->stop_sequence, 1);
    perfc_futex_wake (&self->stop_sequence);
    perfc_wait_gc_safe (wait_for_end, self);
}
