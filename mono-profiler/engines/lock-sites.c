/* A thread records its own wait when that ends. Each refresh records the long waits that are in progress up to
 * then, from a copy of the waiter's stack, so a deadlock has its sites too. */
#include "mono-profiler/engines/lock-sites.h"

#include "mono-profiler/engines/engine.h"
#include "mono-profiler/engines/site-sampler.h"

constexpr int64_t LONG_WAIT_NS = 10 * PERFC_MS;

typedef struct {
    MonoClass *klass;
    int64_t recorded_until_ns; /* 0 if the thread is not waiting */
    /* The registry's lock guards these two. */
    PerfcRetainedStack *stack;
    int64_t stack_wait_start_ns; /* identifies the wait that @stack belongs to */
} WaitState;

static PerfcSiteSampler sampler = PERFC_SITE_SAMPLER (PERFC_PROFILE_LOCK, true, 0);
static bool has_waits; /* there has been one, and the recorder is open */

static WaitState *
get_state (PerfcThread *thread)
{
    return PERFC_THREAD_SLOT (thread, LOCK_SITES, WaitState);
}

void
perfc_lock_sites_begin_wait (PerfcThread *thread, MonoObject *object)
{
    if (!perfc_load (&sampler.is_running))
        return;
    WaitState *state = get_state (thread);
    perfc_store (&state->klass, perfc_class_of (object));
    perfc_publish (&state->recorded_until_ns, thread->monitor_wait_since_ns);
    if (!perfc_load (&has_waits) && perfc_site_sampler_prepare (thread))
        perfc_publish (&has_waits, true);
}

void
perfc_lock_sites_end_wait (PerfcThread *thread, int64_t end_ns)
{
    WaitState *state = get_state (thread);
    int64_t recorded_until_ns = perfc_exchange (&state->recorded_until_ns, 0);
    if (recorded_until_ns != 0 && perfc_load (&sampler.is_running))
        perfc_site_sampler_record (&sampler, thread, state->klass, 0, MAX (end_ns - recorded_until_ns, 1));
}

static void
release_stack (PerfcThread *thread, const PerfcThreadList *)
{
    g_clear_pointer (&get_state (thread)->stack, perfc_retained_stack_release);
}

static void
record_wait_in_progress (PerfcThread *thread, int64_t now_ns)
{
    static PerfcStackCopy copy;
    WaitState *state = get_state (thread);
    int64_t recorded_until_ns = perfc_observe (&state->recorded_until_ns);
    int64_t start_ns = perfc_load (&thread->monitor_wait_since_ns);
    if (state->stack &&
        (state->stack_wait_start_ns != start_ns || perfc_retained_stack_is_dropped (state->stack)))
        release_stack (thread, nullptr);
    if (recorded_until_ns == 0 || recorded_until_ns >= now_ns || now_ns - start_ns < LONG_WAIT_NS)
        return;
    MonoClass *klass = perfc_load (&state->klass);
    /* If the exchange succeeds, the thread has been in the same wait throughout the copy. */
    if ((!state->stack && !perfc_stack_copy_in_native_code (&copy, thread->info)) ||
        !perfc_compare_exchange_int64 (&state->recorded_until_ns, recorded_until_ns, now_ns))
        return;
    PerfcAmount amount = { now_ns - recorded_until_ns, 0 };
    if (state->stack) {
        perfc_retained_stack_add (state->stack, amount);
        return;
    }
    PerfcRawEvent *raw = perfc_recorder_reserve_event (PERFC_PROFILE_LOCK, thread->id, amount);
    if (!raw)
        return;
    copy.is_consistent = true;
    perfc_stack_copy_assign (&raw->stack, &copy);
    raw->has_stack = true;
    raw->type = klass;
    state->stack = raw->retained = perfc_retained_stack_acquire ();
    state->stack_wait_start_ns = start_ns;
    perfc_recorder_record_event (raw);
}

static void
refresh (void)
{
    if (!perfc_observe (&has_waits))
        return;
    static const PerfcThreadListener listener = { .on_removed = release_stack };
    perfc_thread_registry_add_listener (&listener);
    perfc_site_sampler_refresh (&sampler);
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    int64_t now_ns = perfc_now_ns ();
    for (guint i = 0; i < threads->len; i++)
        record_wait_in_progress (threads->pdata[i], now_ns);
}

static bool
start ([[maybe_unused]] int64_t level, PerfcProfileSettings *, GError **)
{
    perfc_store (&sampler.is_running, true);
    return true;
}

static void
stop (void)
{
    perfc_store (&sampler.is_running, false);
}

const PerfcEngine perfc_lock_engine = { PERFC_PROFILE_LOCK, .start = start, .stop = stop, .refresh = refresh };
