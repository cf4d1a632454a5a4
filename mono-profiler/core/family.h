/* A family of events or sampled figures. Any of its steps may be null. */
#pragma once

#include "mono-profiler/core/options.h"
#include "mono-profiler/core/record.h"
#include "mono-profiler/runtime/mono-api.h"

typedef struct {
    /* When the module is loaded, which may be before the runtime can do anything but take callbacks. */
    void (*install) (void);
    /* Once the runtime is up, on a thread that it knows. */
    void (*start) (void);
    /* On each tick and at the end; one at a time, and perhaps on a thread that the runtime does not know. */
    void (*refresh) (void);
    /* Once, on the thread that ends the program, when counting has stopped and before the last refresh. */
    void (*finish) (void);
    /* After install, and again each time that the module is named. */
    void (*configure) (const PerfcOptions *options);
    /* On the thread that unloads @image, before it and its classes are freed and their addresses used again.
     * This goes on when nothing is counted. */
    void (*forget) (MonoImage *image);
} PerfcFamily;

/* In the order in which each step runs. */
#define PERFC_FAMILIES(PERFC_FAMILY)                                                                           \
    PERFC_FAMILY (stats)                                                                                       \
    PERFC_FAMILY (mirror)                                                                                      \
    PERFC_FAMILY (locks)                                                                                       \
    PERFC_FAMILY (threads)                                                                                     \
    PERFC_FAMILY (gc)                                                                                          \
    PERFC_FAMILY (finalizers)                                                                                  \
    PERFC_FAMILY (threadpool)                                                                                  \
    PERFC_FAMILY (stalls)                                                                                      \
    PERFC_FAMILY (heap)                                                                                        \
    PERFC_FAMILY (induced)                                                                                     \
    PERFC_FAMILY (jit)                                                                                         \
    PERFC_FAMILY (live_code)                                                                                   \
    PERFC_FAMILY (peak_heap)                                                                                   \
    PERFC_FAMILY (settings)                                                                                    \
    PERFC_FAMILY (dynamic_methods)                                                                             \
    PERFC_FAMILY (exceptions)                                                                                  \
    PERFC_FAMILY (loader)                                                                                      \
    PERFC_FAMILY (usage)                                                                                       \
    PERFC_FAMILY (engines)                                                                                     \
    PERFC_FAMILY (thread_dump)                                                                                 \
    PERFC_FAMILY (census)

#define PERFC_DECLARE_FAMILY(name) extern const PerfcFamily perfc_##name##_family;
PERFC_FAMILIES (PERFC_DECLARE_FAMILY)
