#include "mono-profiler/engines/native-leaves.h"

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/stack-copy.h"
#include "mono-profiler/runtime/thread-signal.h"

constexpr int TABLE_BITS = 8;
/* Under any tick; but not so short that the timer expires while it is being set, which would signal at once. */
constexpr int64_t TIMER_DELAY_NS = 100 * PERFC_US;
/* The low bits of an entry are the address, and the high ones check its key. */
constexpr int ADDRESS_BITS = 48;

typedef struct {
    timer_t timer;
    bool has_timer;
    bool is_armed;
} TimerState;

static uint64_t entries[1 << TABLE_BITS];

static TimerState *
get_state (PerfcThread *thread)
{
    return PERFC_THREAD_SLOT (thread, NATIVE_LEAVES, TimerState);
}

/* A thread with no managed frame is its own call site. */
static size_t
hash_call_site (const PerfcThread *thread, uintptr_t call_site)
{
    return perfc_scatter (call_site ? call_site : (uintptr_t) thread->id, TABLE_BITS + 64 - ADDRESS_BITS);
}

uintptr_t
perfc_native_leaves_look_up (PerfcThread *thread, uintptr_t call_site)
{
    TimerState *state = get_state (thread);
    if (!state->has_timer)
        state->has_timer = perfc_thread_signal_create_timer (thread, &state->timer);
    if (state->has_timer && !perfc_exchange (&state->is_armed, true))
        timer_settime (state->timer, 0, &(struct itimerspec){ .it_value.tv_nsec = TIMER_DELAY_NS }, nullptr);

    size_t hash = hash_call_site (thread, call_site);
    uint64_t entry = perfc_load (&entries[hash % G_N_ELEMENTS (entries)]);
    return entry >> ADDRESS_BITS == hash >> TABLE_BITS ? entry % (UINT64_C (1) << ADDRESS_BITS) : 0;
}

void
perfc_native_leaves_observe (PerfcThread *thread, const ucontext_t *context)
{
    perfc_store (&get_state (thread)->is_armed, false);
    uint64_t address = PERFC_REGISTERS (&context->uc_mcontext)[PERFC_REGISTER_IP];
    if (perfc_thread_info_get_mode (thread->info) != PERFC_THREAD_GC_SAFE || address >> ADDRESS_BITS != 0)
        return;
    size_t hash = hash_call_site (thread, perfc_find_call_site (thread->info));
    perfc_store (&entries[hash % G_N_ELEMENTS (entries)],
                 (uint64_t) (hash >> TABLE_BITS) << ADDRESS_BITS | address);
}

void
perfc_native_leaves_forget (PerfcThread *thread)
{
    TimerState *state = get_state (thread);
    if (state->has_timer)
        timer_delete (state->timer);
    state->has_timer = false;
    perfc_store (&state->is_armed, false);
}
