/* The runtime's own statistics, those that "mono --stats" prints. */
#pragma once

#include <stdint.h>

typedef enum {
    PERFC_STAT_COMPILES_BEGUN,
    PERFC_STAT_JIT_METHODS,
    PERFC_STAT_NATIVE_BYTES,
    PERFC_STAT_JIT_TIME, /* in 100 ns */
    PERFC_STAT_AOT_METHODS,
    PERFC_STAT_INTERPRETED_METHODS,
    PERFC_STAT_INLINED_METHODS,
    PERFC_STAT_INTERPRETER_INLINED_METHODS,
    PERFC_STAT_PINNED_OBJECTS,
    PERFC_STAT_NURSERY_BYTES,
    PERFC_STAT_MAJOR_BYTES,
    PERFC_STAT_LOS_BYTES,
    PERFC_STAT_CODE_BYTES,
    PERFC_STAT_CLASSES_FIRST, /* the classes made so far, in several sorts */
    PERFC_STAT_CLASSES_LAST = PERFC_STAT_CLASSES_FIRST + 5,
    PERFC_N_STATS,
} PerfcStat;

/* Safe anywhere until counting ends. Unknown before the runtime is up, or if it has no such figure. */
int64_t perfc_stat_get (PerfcStat stat);

/* Where Mono keeps a figure of 32 bits, for a hook that reads it thousands of times. Null if that
 * cannot be made sure of. Call it once the runtime is up, with the world running. */
const uint32_t *perfc_stat_locate (PerfcStat stat);
