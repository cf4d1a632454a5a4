/* An engine: one source of events for one kind of profile. Its functions are called one at a time, and any but
 * @start may be null. */
#pragma once

#include "mono-profiler/core/record.h"
#include "mono-profiler/recorder/recorder.h"
#include "mono-profiler/runtime/mono-api.h"

typedef struct {
    PerfcProfileKind kind;
    bool starts_early; /* it can start before the runtime is up */
    /* @level is positive: a rate or a mode, of which a higher one also serves those who asked for a lower. It
     * is called again, without a stop, when the level changes. It fills in what applies of @settings. */
    bool (*start) (int64_t level, PerfcProfileSettings *settings, GError **error);
    void (*stop) (void);
    /* While it runs: on each tick, and at the start and end of each recording. */
    void (*refresh) (void);
    /* On the unloading thread, whether or not the engine runs, before the recorder is flushed and after. */
    void (*prepare_for_unload) (void);
    void (*forget_domain) (MonoDomain *domain);
} PerfcEngine;

#define PERFC_ENGINES(PERFC_ENGINE)                                                                            \
    PERFC_ENGINE (calls)                                                                                       \
    PERFC_ENGINE (cpu)                                                                                         \
    PERFC_ENGINE (wall)                                                                                        \
    PERFC_ENGINE (exception)                                                                                   \
    PERFC_ENGINE (lock)                                                                                        \
    PERFC_ENGINE (alloc)                                                                                       \
    PERFC_ENGINE (live)

#define PERFC_DECLARE_ENGINE(name) extern const PerfcEngine perfc_##name##_engine;
PERFC_ENGINES (PERFC_DECLARE_ENGINE)
