#include "cli/gate/floors.h"

/* docs/gate.md sets these beside the spread that was measured. The amounts also cover most changes of
 * locale, which baselines of release 0.1.0 do not record. */
const PerfcFloor perfc_floors[] = {
    { PERFC_METRIC_GC_ALLOCATED_BYTES, 0.01, 4000 },
    { PERFC_METRIC_GC_INDUCED_COUNT, 0.01, 0 },
    { PERFC_METRIC_GC_HEAP_PEAK_LIVE_BYTES, 0.10, 16000 },
    { PERFC_METRIC_JIT_METHODS, 0.02, 15 },
    { PERFC_METRIC_JIT_NATIVE_BYTES, 0.02, 8000 },
    { PERFC_METRIC_DYNAMIC_CREATED, 0.01, 0 },
    { PERFC_METRIC_DYNAMIC_LIVE, 0.02, 2 },
    { PERFC_METRIC_EXCEPTIONS_THROWN, 0.01, 2 },
    { PERFC_METRIC_LOADER_ASSEMBLIES, 0.01, 0 },
    { PERFC_METRIC_LOADER_DYNAMIC_ASSEMBLIES, 0.01, 0 },
    { PERFC_METRIC_PROCESS_WALL_NS, 0.05, 2 * PERFC_MS },
    { PERFC_METRIC_PROCESS_CPU_NS, 0.05, 2 * PERFC_MS },
    { PERFC_METRIC_GC_PAUSE_TOTAL_NS, 0.10, PERFC_MS },
    { PERFC_METRIC_GC_PAUSE_P99_NS, 0.10, PERFC_MS / 2 },
    { PERFC_METRIC_JIT_CPU_NS, 0.10, 2 * PERFC_MS },
    { PERFC_METRIC_NONE },
};
