/* Wall-clock samples: where each thread spends elapsed time, running or not.
 *
 * At random times, a sampler thread gives each thread's time since its last sample to the stack that it has
 * now. Only a thread in managed code gets a signal. The stack of any other is copied from outside, once: while
 * its CPU clock is unchanged, so is its stack. Reading that clock is a system call, so a thread that has been
 * blocked for long is mostly checked by its last transition alone.
 *
 * Threads that wait for work on the runtime's behalf are left out: those with no managed frame, such as parked
 * pool threads and the finalizer thread, and the timers' scheduler. */
#include <string.h>

#include "mono-profiler/engines/engine.h"
#include "mono-profiler/engines/sampler-thread.h"
#include "mono-profiler/engines/thread-sample.h"
#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/thread-signal.h"

/* The interval between two checks of a blocked thread is at most this fraction of the time that it has been
 * blocked, and at most these numbers of rounds. */
constexpr int CLOCK_CHECK_DIVISOR = 16;
constexpr int MAX_CLOCK_STRIDE = 64;
constexpr int TRANSITION_CHECK_DIVISOR = 64;
constexpr int MAX_TRANSITION_STRIDE = 4;

typedef struct {
    uint32_t next_round, next_clock_round;
    int64_t sampled_until_ns;
    /* While the thread is blocked: */
    int64_t blocked_since_ns; /* 0 otherwise */
    int64_t checked_ns;       /* when it was last seen in the same native call */
    int64_t clock_ns;
    uintptr_t last_transition;
    PerfcRetainedStack *stack; /* null if it is left out */

    PerfcAmount signalled; /* for the sample that its signal handler is to take */
    bool has_checked_name, is_timer_scheduler;
} ThreadState;

/* The registry's lock guards these. */
static bool is_running;
static int64_t sample_period_ns;
static uint32_t round_number;

static ThreadState *
get_state (PerfcThread *thread)
{
    return PERFC_THREAD_SLOT (thread, WALL, ThreadState);
}

/* The count is of the periods that the time covers. */
static PerfcAmount
take_elapsed_time (ThreadState *state, int64_t until_ns)
{
    int64_t since_ns = state->sampled_until_ns;
    state->sampled_until_ns = until_ns = MAX (since_ns, until_ns);
    return (PerfcAmount){ until_ns - since_ns, until_ns / sample_period_ns - since_ns / sample_period_ns };
}

static void
extend_blocked_time (ThreadState *state, int64_t until_ns)
{
    PerfcAmount amount = take_elapsed_time (state, until_ns);
    if (state->stack)
        perfc_retained_stack_add (state->stack, amount);
}

static void
forget_blocked_stack (ThreadState *state)
{
    g_clear_pointer (&state->stack, perfc_retained_stack_release);
    state->blocked_since_ns = 0;
}

/* In the signal handler. */
static void
on_signal (PerfcThread *thread, const ucontext_t *context)
{
    PerfcAmount *signalled = &get_state (thread)->signalled;
    int64_t weight_ns = perfc_exchange (&signalled->weight, 0);
    if (weight_ns == 0 || !perfc_is_counting ())
        return;
    PerfcRawEvent *raw = perfc_thread_sample_interrupted (
        PERFC_PROFILE_WALL, thread, context, (PerfcAmount){ weight_ns, perfc_exchange (&signalled->count, 0) });
    if (raw)
        perfc_recorder_record_event (raw);
}

/* System.Threading.Timer names its thread before that first waits. */
static bool
is_timer_scheduler (PerfcThread *thread)
{
    ThreadState *state = get_state (thread);
    char name[16];
    if (!state->has_checked_name)
        state->is_timer_scheduler = pthread_getname_np (thread->handle, name, sizeof name) == 0 &&
                                    strcmp (name, "Timer-Scheduler") == 0;
    state->has_checked_name = true;
    return state->is_timer_scheduler;
}

static void
sample_thread (PerfcThread *thread, int64_t now_ns)
{
    static PerfcStackCopy copy;
    ThreadState *state = get_state (thread);
    state->clock_ns = perfc_clock_ns (thread->cpu_clock);
    PerfcSampleResult result = perfc_thread_info_get_mode (thread->info) == PERFC_THREAD_GC_UNTRACKED
                                   ? perfc_thread_sample_without_signal (thread, &copy)
                                   : perfc_thread_sample_native_call (thread, &copy);
    if (result == PERFC_SAMPLE_UNSTABLE) /* Its next sample takes the time. */
        return;
    PerfcAmount amount = take_elapsed_time (state, now_ns);
    if (result == PERFC_SAMPLE_NEEDS_SIGNAL) {
        perfc_add (&state->signalled.count, amount.count);
        perfc_add (&state->signalled.weight, amount.weight);
        perfc_thread_signal_send (thread);
        return;
    }
    if (copy.size > 0 && !is_timer_scheduler (thread)) {
        PerfcRawEvent *raw = perfc_recorder_reserve_event (PERFC_PROFILE_WALL, thread->id, amount);
        if (!raw)
            return;
        raw->has_stack = true;
        perfc_stack_copy_assign (&raw->stack, &copy);
        state->stack = raw->retained = perfc_retained_stack_acquire ();
        perfc_recorder_record_event (raw);
    }
    state->blocked_since_ns = state->checked_ns = now_ns;
    state->last_transition = copy.last_transition;
    state->next_clock_round = round_number + 1;
}

static uint32_t
get_next_round (const ThreadState *state, int divisor, int max_stride)
{
    int64_t stride = (state->checked_ns - state->blocked_since_ns) / sample_period_ns / divisor;
    return round_number + (uint32_t) CLAMP (stride, 1, max_stride);
}

static bool
is_due (uint32_t round)
{
    return (int32_t) (round_number - round) >= 0;
}

/* Otherwise it ends the blocked state. A change is taken to have come halfway since the last check that would
 * have seen it, and the next sample takes the rest, with at least one period. */
static bool
is_still_blocked (PerfcThread *thread, int64_t now_ns, bool reads_clock)
{
    ThreadState *state = get_state (thread);
    if (state->stack && perfc_retained_stack_is_dropped (state->stack)) {
        forget_blocked_stack (state);
        return false;
    }
    int64_t unchanged_ns = state->checked_ns;
    bool is_unchanged = perfc_thread_info_get_mode (thread->info) != PERFC_THREAD_GC_UNSAFE &&
                        perfc_thread_info_get_last_transition (thread->info) == state->last_transition;
    if (is_unchanged && reads_clock) {
        unchanged_ns = state->sampled_until_ns;
        is_unchanged = perfc_clock_ns (thread->cpu_clock) == state->clock_ns;
    }
    if (!is_unchanged) {
        extend_blocked_time (state, unchanged_ns + MAX (now_ns - unchanged_ns - sample_period_ns, 0) / 2);
        forget_blocked_stack (state);
        return false;
    }
    state->checked_ns = now_ns;
    state->next_round = get_next_round (state, TRANSITION_CHECK_DIVISOR, MAX_TRANSITION_STRIDE);
    if (reads_clock) {
        extend_blocked_time (state, now_ns);
        state->next_clock_round = get_next_round (state, CLOCK_CHECK_DIVISOR, MAX_CLOCK_STRIDE);
    }
    return true;
}

/* On the sampler thread. */
static void
sample_threads (const PerfcSamplerRound *)
{
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    int64_t now_ns = perfc_now_ns ();
    round_number++;
    for (guint i = 0; perfc_is_counting () && i < threads->len; i++) {
        PerfcThread *thread = threads->pdata[i];
        const ThreadState *state = get_state (thread);
        if (state->blocked_since_ns == 0 ||
            (is_due (state->next_round) &&
             !is_still_blocked (thread, now_ns, is_due (state->next_clock_round))))
            sample_thread (thread, now_ns);
    }
}

static void
on_thread_added (PerfcThread *thread, [[maybe_unused]] const char *name)
{
    if (is_running) {
        get_state (thread)->sampled_until_ns = perfc_now_ns ();
        get_state (thread)->next_round = round_number;
    }
}

static void
on_thread_renamed (PerfcThread *thread, [[maybe_unused]] const char *name)
{
    get_state (thread)->has_checked_name = false;
}

/* The time since its last sample goes to that stack if it was blocked, and is less than a period otherwise. */
static void
on_thread_removed (PerfcThread *thread, const PerfcThreadList *)
{
    ThreadState *state = get_state (thread);
    if (state->blocked_since_ns != 0)
        extend_blocked_time (state, perfc_now_ns ());
    forget_blocked_stack (state);
}

static PerfcSamplerThread sampler = { "perfc wall", sample_threads };

static void
set_rate (int64_t hz)
{
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    bool was_running = is_running;
    is_running = hz > 0;
    if (is_running)
        sample_period_ns = PERFC_SECOND / hz;
    for (guint i = 0; is_running != was_running && i < threads->len; i++) {
        forget_blocked_stack (get_state (threads->pdata[i]));
        on_thread_added (threads->pdata[i], nullptr);
    }
}

static bool
start (int64_t hz, PerfcProfileSettings *settings, GError **error)
{
    static const PerfcThreadListener listener = { on_thread_added, on_thread_renamed, on_thread_removed };
    perfc_thread_registry_add_listener (&listener);
    settings->hz = hz;
    if (!perfc_thread_signal_add_handler (on_signal, error))
        return false;
    set_rate (hz);
    if (perfc_sampler_thread_start (&sampler, hz, error))
        return true;
    set_rate (0);
    return false;
}

static void
stop (void)
{
    perfc_sampler_thread_stop (&sampler);
    set_rate (0);
}

static void
refresh (void)
{
    /* If the program has taken the signal meanwhile, this moves to another. */
    perfc_thread_signal_add_handler (on_signal, nullptr);
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    int64_t now_ns = perfc_now_ns ();
    for (guint i = 0; i < threads->len; i++)
        if (get_state (threads->pdata[i])->blocked_since_ns != 0)
            is_still_blocked (threads->pdata[i], now_ns, true);
}

const PerfcEngine perfc_wall_engine = { PERFC_PROFILE_WALL, .start = start, .stop = stop, .refresh = refresh };
