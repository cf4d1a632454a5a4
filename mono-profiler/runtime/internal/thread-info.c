#include "mono-profiler/runtime/internal/thread-info.h"

#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/thread-info-header.h"
#include "mono-profiler/runtime/native-stack.h"

/* The start of MonoJitTlsData. */
typedef struct {
    uintptr_t stack_end;
    uint32_t stack_size;
    uintptr_t last_transition, first_transition;
} JitData;

constexpr int32_t STATE_MASK = 0x7f;
constexpr int32_t STATE_RUNNING = 2;
constexpr int32_t STATE_ASYNC_SUSPENDED = 3;
constexpr int32_t STATE_SELF_SUSPENDED = 4;
constexpr int32_t STATE_SUSPEND_REQUESTED = 5;
constexpr int32_t STATE_BLOCKING = 6;
constexpr int32_t STATE_BLOCKING_SELF_SUSPENDED = 8;
constexpr int32_t STATE_BLOCKING_SUSPEND_REQUESTED = 9;
constexpr size_t SOFT_GUARD_SIZE = 32 << 10;
constexpr size_t MAX_VARIABLES = 64;

/* Mono 6.8 and 6.12 keep their thread-local variables in the image's TLS block, and Debian's 6.14 under keys.
 */
typedef struct {
    bool is_key;
    size_t index;
    uintptr_t value; /* on the thread that found it */
} Variable;

static bool is_located, tracks_mode;
static size_t jit_data_index, domain_index; /* of words in the thread info */
static Variable jit_data_variable, domain_variable;
static size_t guard_size;

static PerfcNativeWords
get_tls_block (void)
{
    return perfc_native_thread_locals_of ((const void *) mono.profiler_create);
}

static size_t
list_block_variables (Variable variables[MAX_VARIABLES])
{
    size_t count = 0;
    PerfcNativeWords block = get_tls_block ();
    for (size_t i = 0; i < block.count && count < MAX_VARIABLES; i++)
        if (block.words[i])
            variables[count++] = (Variable){ false, i, block.words[i] };
    return count;
}

static size_t
list_key_variables (Variable variables[MAX_VARIABLES])
{
    size_t count = 0;
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX && count < MAX_VARIABLES; key++)
        if (pthread_getspecific (key))
            variables[count++] = (Variable){ true, key, (uintptr_t) pthread_getspecific (key) };
    return count;
}

static const Variable *
find_variable (const Variable *variables, size_t count, uintptr_t value)
{
    for (size_t i = 0; i < count; i++)
        if (variables[i].value == value)
            return &variables[i];
    return nullptr;
}

/* Another variable holds the address of the JIT data's last_transition, which identifies both. */
static bool
locate_variables (size_t (*list_variables) (Variable variables[MAX_VARIABLES]))
{
    Variable variables[MAX_VARIABLES];
    size_t count = list_variables (variables);
    const Variable *domain = find_variable (variables, count, (uintptr_t) mono.domain_get ());
    for (size_t i = 0; domain && i < count; i++) {
        if (variables[i].value > UINT16_MAX &&
            find_variable (variables, count, variables[i].value + offsetof (JitData, last_transition))) {
            jit_data_variable = variables[i];
            domain_variable = *domain;
            return true;
        }
    }
    return false;
}

/* The saved states of the thread have copies of both values. The fields themselves come later, in this order:
 * the domain, a few other values, the thread's handle, the JIT data. */
static bool
locate_fields (const uintptr_t *words)
{
    constexpr size_t MIN_DISTANCE = 3;
    constexpr size_t MAX_DISTANCE = 8;
    size_t word_count =
        MIN (PERFC_THREAD_INFO_SEARCH_WORDS, malloc_usable_size ((void *) words) / sizeof *words);
    for (size_t i = 0; i < word_count; i++) {
        if (words[i] == domain_variable.value)
            domain_index = i;
        if (words[i] == jit_data_variable.value && domain_index && i - domain_index >= MIN_DISTANCE &&
            i - domain_index <= MAX_DISTANCE)
            jit_data_index = i;
    }
    return domain_index && jit_data_index > domain_index;
}

static int32_t
get_state (const PerfcInfoHeader *header)
{
    return perfc_observe (&header->state) & STATE_MASK;
}

static bool
verify_state (const PerfcInfoHeader *header)
{
    void *marks[2];
    void *outer = mono.threads_enter_gc_unsafe_region (&marks[0]);
    int32_t unsafe_state = get_state (header);
    void *inner = mono.threads_enter_gc_safe_region (&marks[1]);
    tracks_mode = get_state (header) >= STATE_BLOCKING;
    mono.threads_exit_gc_safe_region (inner, &marks[1]);
    mono.threads_exit_gc_unsafe_region (outer, &marks[0]);
    return unsafe_state == STATE_RUNNING || unsafe_state == STATE_SUSPEND_REQUESTED;
}

void
perfc_thread_info_locate (void)
{
    const PerfcInfoHeader *header = mono.thread_info_current_unchecked ();
    uintptr_t position = (uintptr_t) __builtin_frame_address (0);
    if (!header || header->handle != pthread_self () || header->stack_start >= position ||
        header->stack_end <= position || !verify_state (header) ||
        !(locate_variables (list_block_variables) || locate_variables (list_key_variables)) ||
        !locate_fields ((const uintptr_t *) header))
        return;
    const JitData *jit_data = (const JitData *) jit_data_variable.value;
    guard_size = (size_t) getpagesize () + MAX (SOFT_GUARD_SIZE, (size_t) getpagesize ());
    perfc_publish (&is_located, jit_data->stack_end > header->stack_start && jit_data->first_transition != 0);
}

bool
perfc_thread_info_is_located (void)
{
    return perfc_observe (&is_located);
}

PerfcThreadMode
perfc_thread_info_get_mode (const void *info)
{
    if (!tracks_mode)
        return PERFC_THREAD_GC_UNTRACKED;
    int32_t state = get_state (info);
    return state == STATE_RUNNING || state == STATE_SUSPEND_REQUESTED ? PERFC_THREAD_GC_UNSAFE
                                                                      : PERFC_THREAD_GC_SAFE;
}

PerfcSuspension
perfc_thread_info_get_suspension (const void *info)
{
    switch (get_state (info)) {
    case STATE_SUSPEND_REQUESTED:
        return PERFC_SUSPENSION_REQUESTED;
    case STATE_BLOCKING_SUSPEND_REQUESTED:
        return PERFC_SUSPENSION_REQUESTED_IN_NATIVE_CODE;
    case STATE_SELF_SUSPENDED:
    case STATE_BLOCKING_SELF_SUSPENDED:
        return PERFC_SUSPENSION_AT_SAFEPOINT;
    case STATE_ASYNC_SUSPENDED:
        return PERFC_SUSPENSION_PREEMPTED;
    default:
        return PERFC_SUSPENSION_NONE;
    }
}

PerfcStackBounds
perfc_thread_info_get_stack_bounds (const void *info)
{
    const PerfcInfoHeader *header = info;
    return (PerfcStackBounds){ header->stack_start + guard_size, header->stack_end };
}

MonoDomain *
perfc_thread_info_get_domain (const void *info)
{
    return perfc_load (&((MonoDomain *const *) info)[domain_index]);
}

void *
perfc_thread_info_get_jit_data (const void *info)
{
    return perfc_load (&((void *const *) info)[jit_data_index]);
}

uintptr_t
perfc_thread_info_get_last_transition (const void *info)
{
    const JitData *jit_data = perfc_thread_info_get_jit_data (info);
    return jit_data ? perfc_observe (&jit_data->last_transition) : 0;
}

static bool
set_variable (Variable variable, void *value)
{
    static thread_local PerfcNativeWords block;
    if (variable.is_key)
        return pthread_setspecific ((pthread_key_t) variable.index, value) == 0;
    if (!block.words)
        block = get_tls_block ();
    if (variable.index < block.count)
        block.words[variable.index] = (uintptr_t) value;
    return variable.index < block.count;
}

bool
perfc_thread_info_set_walk_state (const PerfcWalkState *state)
{
    /* A walk reads only the start; the rest is there in case Mono looks. */
    static union {
        JitData start;
        char bytes[4096];
    } substitute;
    void *jit_data = state ? &substitute : nullptr;
    if (state)
        substitute.start = (JitData){ (uintptr_t) state->stack_end, 0, (uintptr_t) state->last_transition,
                                      (uintptr_t) state->first_transition };
    ((void **) mono.thread_info_current_unchecked ())[jit_data_index] = jit_data;
    MonoDomain *domain = state ? state->domain : nullptr;
    return set_variable (jit_data_variable, jit_data) && set_variable (domain_variable, domain) &&
           mono.domain_get () == domain;
}
