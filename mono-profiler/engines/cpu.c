/* CPU samples.
 *
 * At random times, a sampler thread finds the threads that are on a processor. One that is in managed code gets
 * a signal, and copies its own stack. One that is in a native call might be in a system call, which a signal
 * would interrupt; but its managed frames stand still, so the sampler copies them itself. It needs no perf
 * events, which most containers and distributions deny.
 *
 * A sample weighs one period, plus a part of the difference between its thread's CPU clock and the thread's
 * samples so far. So each thread's total follows its clock, even when the sampler is late. */
#include "mono-profiler/engines/engine.h"
#include "mono-profiler/engines/native-leaves.h"
#include "mono-profiler/engines/native-work.h"
#include "mono-profiler/engines/sampler-thread.h"
#include "mono-profiler/engines/thread-sample.h"
#include "mono-profiler/engines/unsampled.h"
#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/task-status.h"
#include "mono-profiler/runtime/thread-signal.h"

constexpr int CORRECTION_DIVISOR = 8;
/* The clock of a thread that has been idle for this many rounds is read only in one of every IDLE_STRIDE. */
constexpr int IDLE_ROUNDS = 64;
constexpr int IDLE_STRIDE = 16;
/* A thread whose clock has moved by the sampler's whole sleep, less this, has not left its processor. */
constexpr int64_t WAKEUP_SLACK_NS = 50 * PERFC_US;
/* After this many periods of CPU time with no sample, a biased one is better than none. */
constexpr int MAX_UNSAMPLED_PERIODS = 16;

typedef struct {
    int64_t clock_ns;           /* at the last reading */
    int64_t unsampled_ns;       /* CPU time less the weights of its samples; may be negative */
    int64_t signalled_ns;       /* the weight of the sample that its signal handler is to take */
    int64_t sampled_clock_ns;   /* the clock at its last sample */
    int64_t stopped_elapsed_ns; /* within a round: how far its clock moved before it stood still; or 0 */
    int idle_rounds;
    int stride; /* the rounds that its last reading stands for */
} ThreadState;

/* The registry's lock guards these. */
static bool is_running;
static int64_t ended_unsampled_ns; /* what ended threads left, which new ones inherit */
static PerfcCpuTotals totals;

static ThreadState *
get_state (PerfcThread *thread)
{
    return PERFC_THREAD_SLOT (thread, CPU, ThreadState);
}

/* Returns how far the clock has moved. */
static int64_t
read_clock (PerfcThread *thread)
{
    ThreadState *state = get_state (thread);
    int64_t elapsed_ns = perfc_known_or (perfc_excess (perfc_clock_ns (thread->cpu_clock), state->clock_ns), 0);
    state->clock_ns += elapsed_ns;
    state->unsampled_ns += elapsed_ns;
    totals.observed_ns += elapsed_ns;
    return elapsed_ns;
}

/* In the signal handler. */
static void
on_signal (PerfcThread *thread, const ucontext_t *context)
{
    if (!perfc_is_counting ())
        return;
    perfc_native_leaves_observe (thread, context);
    int64_t weight_ns = perfc_exchange (&get_state (thread)->signalled_ns, 0);
    if (weight_ns == 0)
        return;
    perfc_add (&totals.sampled_ns, weight_ns);
    PerfcRawEvent *raw =
        perfc_thread_sample_interrupted (PERFC_PROFILE_CPU, thread, context, (PerfcAmount){ weight_ns, 1 });
    if (!raw)
        return;
    raw->native_address = PERFC_REGISTERS (&context->uc_mcontext)[PERFC_REGISTER_IP];
    perfc_native_work_classify (thread, raw);
    perfc_recorder_record_event (raw);
}

/* False if the thread has returned to managed code. */
static bool
sample_native_call (PerfcThread *thread, int64_t weight_ns)
{
    static PerfcStackCopy copy;
    PerfcSampleResult result = perfc_thread_sample_native_call (thread, &copy);
    if (result == PERFC_SAMPLE_NEEDS_SIGNAL)
        return false;
    perfc_add (&totals.sampled_ns, weight_ns);
    PerfcRawEvent *raw =
        perfc_recorder_reserve_event (PERFC_PROFILE_CPU, thread->id, (PerfcAmount){ weight_ns, 1 });
    if (!raw)
        return true;
    raw->has_stack = result == PERFC_SAMPLE_COPIED;
    perfc_stack_copy_assign (&raw->stack, &copy);
    raw->native_address = perfc_native_leaves_look_up (thread, copy.call_site);
    perfc_native_work_classify (thread, raw);
    perfc_recorder_record_event (raw);
    return true;
}

static void
sample_thread (PerfcThread *thread, int64_t base_weight_ns)
{
    ThreadState *state = get_state (thread);
    int64_t weight_ns = base_weight_ns + (state->unsampled_ns - base_weight_ns) / CORRECTION_DIVISOR;
    weight_ns = MAX (weight_ns, base_weight_ns / CORRECTION_DIVISOR);
    state->unsampled_ns -= weight_ns;
    state->sampled_clock_ns = state->clock_ns;
    if (!sample_native_call (thread, weight_ns)) {
        perfc_add (&state->signalled_ns, weight_ns);
        perfc_thread_signal_send (thread);
    }
}

/* Whether the sampler has just taken the processor of a thread whose clock stands still. A thread that another
 * has preempted does not count, because it tends to have stopped at one of its system calls. @elapsed_ns is its
 * CPU time since the previous round. */
static bool
was_preempted_by_sampler (PerfcThread *thread, const PerfcSamplerRound *round, int64_t elapsed_ns)
{
    const ThreadState *state = get_state (thread);
    bool is_in_managed_code = perfc_thread_info_get_mode (thread->info) == PERFC_THREAD_GC_UNSAFE;
    if (state->clock_ns - state->sampled_clock_ns > MAX_UNSAMPLED_PERIODS * round->period_ns)
        return is_in_managed_code || perfc_task_is_runnable (thread->id);
    if (round->is_late)
        return false;
    bool has_run_throughout = elapsed_ns >= round->slept_ns - WAKEUP_SLACK_NS;
    if (has_run_throughout && is_in_managed_code)
        return true;
    return perfc_task_is_waiting_for_this_processor (thread->id, thread->handle) &&
           (has_run_throughout || perfc_task_ran_just_before_caller (thread->id));
}

static void
sample_if_running (PerfcThread *thread, const PerfcSamplerRound *round, uint32_t round_index)
{
    ThreadState *state = get_state (thread);
    bool is_in_managed_code = perfc_thread_info_get_mode (thread->info) == PERFC_THREAD_GC_UNSAFE;
    state->stride = !is_in_managed_code && state->idle_rounds >= IDLE_ROUNDS ? IDLE_STRIDE : 1;
    if ((round_index + (uint32_t) thread->id) % (uint32_t) state->stride != 0)
        return;
    int64_t elapsed_ns = read_clock (thread);
    state->idle_rounds = elapsed_ns == 0 ? MIN (state->idle_rounds + 1, IDLE_ROUNDS) : 0;
    if (elapsed_ns > 0 && read_clock (thread) > 0)
        sample_thread (thread, state->stride * round->period_ns);
    else
        state->stopped_elapsed_ns = elapsed_ns;
}

static void
sample_if_preempted (PerfcThread *thread, const PerfcSamplerRound *round)
{
    ThreadState *state = get_state (thread);
    int64_t elapsed_ns = state->stopped_elapsed_ns;
    state->stopped_elapsed_ns = 0;
    if (elapsed_ns > 0 && was_preempted_by_sampler (thread, round, state->stride == 1 ? elapsed_ns : 0))
        sample_thread (thread, state->stride * round->period_ns);
}

/* On the sampler thread. Running threads come first: the others need slow reads of /proc, during which the
 * first instants of a new thread would pass unseen. */
static void
sample_threads (const PerfcSamplerRound *round)
{
    static uint32_t round_index;
    round_index++;
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    for (guint i = 0; perfc_is_counting () && i < threads->len; i++)
        sample_if_running (threads->pdata[i], round, round_index);
    for (guint i = 0; perfc_is_counting () && i < threads->len; i++)
        sample_if_preempted (threads->pdata[i], round);
}

static void
on_thread_added (PerfcThread *thread, [[maybe_unused]] const char *name)
{
    if (!is_running)
        return;
    ThreadState *state = get_state (thread);
    state->clock_ns = perfc_known_or (perfc_clock_ns (thread->cpu_clock), 0);
    state->sampled_clock_ns = state->clock_ns;
    state->unsampled_ns = ended_unsampled_ns / CORRECTION_DIVISOR;
    state->idle_rounds = 0;
    ended_unsampled_ns -= state->unsampled_ns;
    perfc_store (&state->signalled_ns, 0);
}

static void
on_thread_removed (PerfcThread *thread, const PerfcThreadList *)
{
    if (!is_running)
        return;
    read_clock (thread);
    ended_unsampled_ns += get_state (thread)->unsampled_ns;
    perfc_native_leaves_forget (thread);
}

static PerfcSamplerThread sampler = { "perfc cpu", sample_threads };

static void
set_running (bool runs)
{
    perfc_native_work_track (runs);
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    is_running = runs;
    ended_unsampled_ns = 0;
    for (guint i = 0; i < threads->len; i++) {
        on_thread_added (threads->pdata[i], nullptr);
        perfc_native_leaves_forget (threads->pdata[i]);
    }
}

static PerfcCpuTotals
get_totals (void)
{
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    return (PerfcCpuTotals){ totals.observed_ns, perfc_load (&totals.sampled_ns) };
}

static bool
start (int64_t hz, PerfcProfileSettings *settings, GError **error)
{
    static const PerfcThreadListener listener = { on_thread_added, .on_removed = on_thread_removed };
    perfc_thread_registry_add_listener (&listener);
    settings->hz = hz;
    if (!perfc_thread_signal_add_handler (on_signal, error))
        return false;
    if (!is_running) {
        set_running (true);
        perfc_unsampled_start (get_totals ());
    }
    if (perfc_sampler_thread_start (&sampler, hz, error))
        return true;
    set_running (false);
    return false;
}

static void
stop (void)
{
    perfc_sampler_thread_stop (&sampler);
    set_running (false);
    perfc_unsampled_record (get_totals (), true);
}

static void
refresh (void)
{
    /* If the program has taken the signal meanwhile, this moves to another. */
    perfc_thread_signal_add_handler (on_signal, nullptr);
    perfc_unsampled_record (get_totals (), false);
}

const PerfcEngine perfc_cpu_engine = { PERFC_PROFILE_CPU, .start = start, .stop = stop, .refresh = refresh };
