/* Stalls: conditions that keep threads from making progress for seconds, with the stacks of those threads. */
#pragma once

#include <jansson.h>

#include "counters/base/latch.h"

typedef enum {
    PERFC_STALL_DEADLOCK,
    PERFC_STALL_CONVOY,
    PERFC_STALL_STARVATION,
    PERFC_STALL_FINALIZER,
    PERFC_N_STALL_KINDS,
} PerfcStallKind;

constexpr int PERFC_MAX_STALL_GROUPS = 3;

/* Threads with equal stacks. */
typedef struct {
    int64_t thread_count; /* 0 if the group is unused */
    int64_t thread_id;    /* of one of them, as the name is */
    int64_t is_owner;     /* a flag: it holds the monitor of a convoy */
    char thread_name[64];
    char type[128];  /* of the object that it waits for, or finalizes; empty if unknown */
    char stack[808]; /* leaf first, a line for each frame, with at most one framework frame at the top */
} PerfcStallGroup;

/* It starts zeroed. All but the first two members describe the latest episode. */
typedef struct {
    int64_t episode_count;
    int64_t total_ns; /* the duration of all episodes; for monitors, summed over the waiting threads */
    int64_t start_ns, duration_ns;
    int64_t is_ongoing;
    int64_t thread_count; /* the most that were stalled at once */
    int64_t backlog;      /* the most items or objects that were queued; unknown for monitors */
    PerfcStallGroup groups[PERFC_MAX_STALL_GROUPS]; /* largest first, or in the order of a deadlock's cycle */
} PerfcStall;

typedef PERFC_LATCHED (PerfcStall) PerfcSharedStall;

const char *perfc_stall_kind_get_name (PerfcStallKind kind);

/* Each of these takes an array with a stall of each kind. Both readers return false for an invalid value. */
bool perfc_stalls_read (PerfcStall *stalls, const PerfcSharedStall *shared);
bool perfc_stalls_from_json (PerfcStall *stalls, const json_t *object);
json_t *perfc_stalls_to_json (const PerfcStall *stalls);
