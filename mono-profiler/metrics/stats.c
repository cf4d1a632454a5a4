#include "mono-profiler/metrics/stats.h"

#include <string.h>

#include "mono-profiler/core/family.h"
#include "mono-profiler/runtime/native-stack.h"

static const char *const names[PERFC_N_STATS] = {
    [PERFC_STAT_COMPILES_BEGUN] = "Compiled methods",
    [PERFC_STAT_JIT_METHODS] = "Methods JITted using mono JIT",
    [PERFC_STAT_NATIVE_BYTES] = "Native code size",
    [PERFC_STAT_JIT_TIME] = "Total time spent JITting",
    [PERFC_STAT_AOT_METHODS] = "Methods from AOT",
    [PERFC_STAT_INTERPRETED_METHODS] = "Methods using the interpreter",
    [PERFC_STAT_INLINED_METHODS] = "Inlined methods",
    [PERFC_STAT_INTERPRETER_INLINED_METHODS] = "Methods inlined",
    [PERFC_STAT_PINNED_OBJECTS] = "Number of pinned objects",
    [PERFC_STAT_NURSERY_BYTES] = "Valloc SGen nursery",
    [PERFC_STAT_MAJOR_BYTES] = "Valloc SGen mark&sweep",
    [PERFC_STAT_LOS_BYTES] = "Valloc SGen LOS",
    [PERFC_STAT_CODE_BYTES] = "Valloc code",
    [PERFC_STAT_CLASSES_FIRST] = "MonoClassDef count",
    "MonoClassGtd count",
    "MonoClassGenericInst count",
    "MonoClassGenericParam count",
    "MonoClassArray count",
    "MonoClassPointer count",
};

static MonoCounter *counters[PERFC_N_STATS];

int64_t
perfc_stat_get (PerfcStat stat)
{
    MonoCounter *counter = perfc_observe (&counters[stat]);
    union {
        uint32_t narrow;
        int64_t wide;
    } value;
    switch (counter ? mono.counters_sample (counter, &value, sizeof value) : 0) {
    case sizeof value.narrow:
        return value.narrow;
    case sizeof value.wide:
        return value.wide >= 0 ? value.wide : PERFC_UNKNOWN;
    default:
        return PERFC_UNKNOWN;
    }
}

/* The layout is private, so each part is checked: the name, then an address in Mono's own image, and its value.
 */
const uint32_t *
perfc_stat_locate (PerfcStat stat)
{
    MonoCounter *counter = perfc_observe (&counters[stat]);
    const struct {
        MonoCounter *next;
        const char *name;
        const uint32_t *address;
    } *start = (const void *) counter;
    bool found =
        counter && start->name == mono.counter_get_name (counter) &&
        perfc_native_image_of (start->address) == perfc_native_image_of ((const void *) mono.counters_sample) &&
        perfc_load (start->address) == perfc_stat_get (stat);
    return found ? start->address : nullptr;
}

static mono_bool
keep_if_wanted (MonoCounter *counter, [[maybe_unused]] void *data)
{
    const char *name = mono.counter_get_name (counter);
    for (PerfcStat stat = 0; stat < PERFC_N_STATS; stat++)
        if (*name == *names[stat] && strcmp (name, names[stat]) == 0)
            perfc_publish (&counters[stat], counter);
    return true;
}

static void
start (void)
{
    mono.counters_foreach (keep_if_wanted, nullptr);
}

const PerfcFamily perfc_stats_family = { .start = start };
