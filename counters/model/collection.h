/* Collections, their kinds, and the stops of the world that they take place in. */
#pragma once

#include "counters/base/basics.h"

/* The values of .NET's System.GCKind, and one more for pauses that no collection accounts for. */
typedef enum {
    PERFC_KIND_ANY,
    PERFC_KIND_EPHEMERAL,
    PERFC_KIND_FULL_BLOCKING,
    PERFC_KIND_BACKGROUND,
    PERFC_N_KINDS,
    PERFC_KIND_OTHER = PERFC_N_KINDS,
    PERFC_N_PAUSE_KINDS,
} PerfcKind;

constexpr int PERFC_REASON_SIZE = 40;

/* Any figure may be PERFC_UNKNOWN. Sizes are those just after the collection. */
typedef struct {
    int64_t index; /* from 1, taken at the start; 0 if there is no such collection */
    int64_t kind;
    int64_t generation;
    int64_t induced;
    int64_t start_ns; /* CLOCK_MONOTONIC; where its first pause begins */
    int64_t start_unix_ns;
    int64_t end_ns;       /* where its last pause ends */
    int64_t pauses_ns[2]; /* the second is unknown unless the kind is background */
    int64_t suspend_ns;   /* the part of its pauses that went into stopping the threads */
    int64_t concurrent_ns;
    int64_t total_pause_ns; /* of the whole run, up to its end */
    int64_t pinned_objects;
    int64_t promoted_bytes;
    int64_t heap_used_bytes;
    int64_t heap_committed_bytes;
    int64_t major_used_bytes;
    int64_t los_used_bytes;
    char reason[PERFC_REASON_SIZE]; /* Mono's words; empty if unknown */
} PerfcCollection;

/* The part of one stop that is charged to one collection. */
typedef struct {
    PerfcCollection collection;
    int64_t pause_ns;
    bool ended; /* false for the first pause of a background collection */
} PerfcShare;

constexpr int PERFC_MAX_SHARES = 4;

/* One stop of the world. Its shares add up to its duration; with none, it was not a collection. */
typedef struct {
    int64_t start_ns;
    int64_t start_unix_ns;
    int64_t duration_ns;
    int64_t suspend_ns;
    int n_shares;
    PerfcShare shares[PERFC_MAX_SHARES];
} PerfcStop;

/* Also sets the heap in use, which is this and the large objects. */
void perfc_collection_set_major_used (PerfcCollection *self, int64_t bytes);

/* Whether a pause is named after @self, which had @pause_ns of it, rather than after @other. A forced
 * collection comes first, since the other one had to end, or was started, because of it. */
static inline bool
perfc_collection_outranks (const PerfcCollection *self, int64_t pause_ns, const PerfcCollection *other,
                           int64_t other_pause_ns)
{
    return self->induced != other->induced ? self->induced != 0 : pause_ns > other_pause_ns;
}

/* "full_blocking", as in metric names and JSON. */
const char *perfc_kind_name (PerfcKind kind);
/* "full-blocking", for people. */
const char *perfc_kind_label (PerfcKind kind);
