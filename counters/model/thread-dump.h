/* A thread dump: each thread's state and managed stack at one time. The module sends it as the payload of a
 * response, in a JSON encoding that is private to one version of perfc. */
#pragma once

#include "counters/base/basics.h"

typedef enum {
    PERFC_DUMP_RUNNING,   /* on a processor, or ready for one */
    PERFC_DUMP_BLOCKED,   /* waiting to enter a monitor */
    PERFC_DUMP_WAITING,   /* in any other wait, sleep or blocking call */
    PERFC_DUMP_SUSPENDED, /* stopped for a pause */
    PERFC_N_DUMP_STATES,
} PerfcDumpState;

typedef struct {
    char *name;
    char *module; /* from perfc_module_encode; empty, and the token 0, if the method has no metadata */
    uint32_t token;
} PerfcDumpMethod;

typedef struct {
    int32_t method_index;
    int32_t il_offset; /* -1 if unknown */
} PerfcDumpFrame;

/* An index is -1 where there is none, or it is unknown. */
typedef struct {
    int64_t id;
    char *name;
    PerfcDumpState state;
    bool delays_pause; /* it was asked to stop for the pause in progress, and has not */
    int64_t cpu_ns;    /* since it started */
    int64_t recent_cpu_ns, recent_wall_ns;
    int stack_index;
    /* The rest is for PERFC_DUMP_BLOCKED. */
    int monitor_index;
    int owner_index;
    int64_t wait_ns; /* unknown if the wait is older than the module */
} PerfcDumpThread;

typedef struct {
    int64_t pid;
    char *name;
    int64_t profiled_ns; /* since the module was loaded */
    int64_t pause_ns;    /* how long the pause in progress has lasted; unknown if there is none */
    bool is_shutting_down;
    GArray *threads;          /* of PerfcDumpThread */
    GArray *methods;          /* of PerfcDumpMethod */
    GPtrArray *stacks;        /* of GArray of PerfcDumpFrame, leaf first */
    GPtrArray *monitor_types; /* the type name of each locked object; empty if unknown */
    GPtrArray *deadlocks;     /* of GArray of int thread indexes; each thread waits for the next */
    GPtrArray *warnings;      /* what is missing from the dump, and why */
} PerfcThreadDump;

constexpr size_t PERFC_THREAD_DUMP_SIZE_LIMIT = (size_t) 64 << 20;

PerfcThreadDump *perfc_thread_dump_new (void);
void perfc_thread_dump_free (PerfcThreadDump *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcThreadDump, perfc_thread_dump_free)

const char *perfc_dump_state_get_name (PerfcDumpState state);

static inline PerfcDumpThread *
perfc_thread_dump_get_thread (const PerfcThreadDump *self, int index)
{
    return &g_array_index (self->threads, PerfcDumpThread, index);
}

static inline const PerfcDumpMethod *
perfc_thread_dump_get_method (const PerfcThreadDump *self, const GArray *stack, guint level)
{
    return &g_array_index (self->methods, PerfcDumpMethod,
                           g_array_index (stack, PerfcDumpFrame, level).method_index);
}

GString *perfc_thread_dump_encode (const PerfcThreadDump *self);

/* @payload is untrusted. Every index in the result is in range. */
PerfcThreadDump *perfc_thread_dump_decode (const GString *payload, GError **error);
