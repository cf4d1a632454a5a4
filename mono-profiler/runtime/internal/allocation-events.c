#include "mono-profiler/runtime/internal/allocation-events.h"

#include <string.h>

#include "counters/base/file.h"
#include "counters/base/ordering.h"
#include "mono-profiler/runtime/mono-api.h"
#include "mono-profiler/runtime/native-stack.h"

constexpr int SEARCHED_FLAGS = 48;

/* The start of MonoProfilerState. */
typedef struct {
    int32_t startup_done;
    MonoProfilerHandle newest_handle;
    int32_t flags[SEARCHED_FLAGS];
} ProfilerState;

static bool is_always_on, was_searched;
static int32_t *flag;

static ProfilerState *
find_state (void)
{
    MonoProfilerHandle newest = perfc_mono_create_handle ();
    PerfcNativeWords variables = perfc_native_variables_of ((const void *) mono.profiler_create);
    for (size_t i = 0; i + sizeof (ProfilerState) / sizeof (uintptr_t) <= variables.count; i++) {
        ProfilerState *state = (ProfilerState *) &variables.words[i];
        if (perfc_load (&state->newest_handle) == newest && state->startup_done == 1)
            return state;
    }
    return nullptr;
}

/* Lets Mono's own function set the flag, and sees which one changed. None does if another profiler has set it.
 */
static void
locate_flag (ProfilerState *state)
{
    int32_t before[SEARCHED_FLAGS];
    memcpy (before, state->flags, sizeof before);
    perfc_store (&state->startup_done, 0);
    bool is_enabled = mono.profiler_enable_allocations ();
    perfc_store (&state->startup_done, 1);
    int changed_count = 0;
    for (int i = 0; is_enabled && i < SEARCHED_FLAGS; i++) {
        if (before[i] == 0 && state->flags[i] == 1) {
            flag = &state->flags[i];
            changed_count++;
        }
    }
    is_always_on = is_enabled && changed_count != 1;
}

bool
perfc_allocation_events_enable (GError **error)
{
    is_always_on = is_always_on || mono.profiler_enable_allocations ();
    ProfilerState *state = is_always_on || perfc_exchange (&was_searched, true) ? nullptr : find_state ();
    if (state)
        locate_flag (state);
    if (flag && !is_always_on)
        perfc_store (flag, 1);
    return is_always_on || flag ||
           perfc_fail (error, PERFC_ERROR_FAILED,
                       "this build of Mono cannot switch allocation events on after it has started");
}

void
perfc_allocation_events_disable (void)
{
    if (flag && !is_always_on)
        perfc_store (flag, 0);
}
