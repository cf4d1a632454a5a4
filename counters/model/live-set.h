/* The dynamic methods that are live, by address, and their counts by site and by owner. Any thread, but not
 * with the world stopped. It starts zeroed but for its two tables.
 *
 * Methods that lie near each other share a part, with a lock and a table of its own. Allocators give each
 * thread its own stretch of addresses, so threads that make methods at once seldom meet in a part. */
#pragma once

#include "counters/model/table-eviction.h"

constexpr int PERFC_LIVE_PART_BITS = 5;

typedef struct {
    uint32_t handle;
    bool survived; /* a collection */
    uint8_t epoch; /* the low bits of its candidate's collections; set by perfc_live_set_add */
    PerfcRowId site_row;
    PerfcRowId owner_row;
} PerfcLiveEntry;

/* Mono reuses the address and the handle of a freed method, but only after a collection. So it takes all three
 * fields to identify a method. */
typedef struct {
    const void *method; /* only ever a key: it may be gone */
    uint32_t handle;
    uint32_t collections; /* how many had ended when it was made; this wraps */
} PerfcLiveCandidate;

typedef struct {
    alignas (PERFC_LANE_ALIGNMENT) GMutex lock;
    GHashTable *entries;
    GArray *young; /* of PerfcLiveCandidate: those that have not been taken yet */
} PerfcLivePart;

typedef struct {
    PerfcTable *sites;
    PerfcTable *owners;
    PerfcLivePart parts[1 << PERFC_LIVE_PART_BITS];
} PerfcLiveSet;

/* @collections is how many have ended. */
void perfc_live_set_add (PerfcLiveSet *self, int lane, const void *method, PerfcLiveEntry entry,
                         int64_t collections);
bool perfc_live_set_has (PerfcLiveSet *self, const void *method);

/* These do nothing for a method that is not there. The first two return whether it was. */
bool perfc_live_set_remove (PerfcLiveSet *self, const void *method);
bool perfc_live_set_remove_candidate (PerfcLiveSet *self, const PerfcLiveCandidate *candidate);
void perfc_live_set_mark_survivor (PerfcLiveSet *self, const PerfcLiveCandidate *candidate);

/* An array of PerfcLiveCandidate: the methods made before the count of collections reached @collections, but
 * for those that an earlier call took. Some may have been removed. */
GArray *perfc_live_set_take_young (PerfcLiveSet *self, int64_t collections);

/* An array of PerfcLiveCandidate, with only the epoch of each count of collections. */
GArray *perfc_live_set_list (PerfcLiveSet *self);
