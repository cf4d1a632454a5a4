/* Pauses, lock waits and compiles, each with its time. There is a ring for each kind and order of magnitude of
 * duration, so a long interval is overwritten only by others about as long. */
#pragma once

#include <jansson.h>

#include "counters/base/basics.h"

typedef enum {
    PERFC_INTERVAL_PAUSE,
    PERFC_INTERVAL_WAIT,
    PERFC_INTERVAL_COMPILE,
    PERFC_N_INTERVAL_KINDS,
} PerfcIntervalKind;

constexpr int PERFC_N_TIERS = 5;
constexpr int PERFC_STORED_INTERVALS = 4800;
constexpr int PERFC_EARLY_INTERVALS = 128;
/* Shorter waits and compiles are not recorded. Every pause is. */
constexpr int64_t PERFC_MIN_INTERVAL_NS = PERFC_MS;

/* The least duration of each tier. */
extern const int64_t perfc_tier_bounds_ns[PERFC_N_TIERS];

typedef struct {
    int64_t start_ns; /* CLOCK_MONOTONIC */
    int64_t duration_ns;
    int64_t id;    /* the thread; for a pause the index of its collection, or unknown */
    char name[88]; /* the method of a compile, or the perfc_kind_name of a pause */
} PerfcTimedInterval;

typedef struct {
    PerfcTimedInterval interval;
    uint64_t kind;
    uint64_t checksum; /* Any thread may write, so this tells a whole entry from a torn one. */
} PerfcStoredInterval;

/* Both stores start zeroed. */
typedef struct {
    uint64_t counts[PERFC_N_INTERVAL_KINDS][PERFC_N_TIERS];
    PerfcStoredInterval entries[PERFC_STORED_INTERVALS];
} PerfcIntervalStore;

/* One small ring in the segment, for the intervals that end before the timeline section is added. */
typedef struct {
    uint64_t count;
    PerfcStoredInterval entries[PERFC_EARLY_INTERVALS];
} PerfcEarlyIntervalStore;

/* Any thread, with no lock or allocation, when the interval ends. */
void perfc_interval_store_add (PerfcIntervalStore *self, PerfcIntervalKind kind,
                               const PerfcTimedInterval *interval);
void perfc_early_interval_store_add (PerfcEarlyIntervalStore *self, PerfcIntervalKind kind,
                                     const PerfcTimedInterval *interval);

/* The intervals of one kind in a snapshot. */
typedef struct {
    GArray *list; /* of PerfcTimedInterval, by start; no end overflows */
    /* Of those that last at least the tier's bound, none that ended from this time on is missing. Unknown if
     * they were not recorded. */
    int64_t since_ns[PERFC_N_TIERS];
} PerfcIntervals;

static inline const PerfcTimedInterval *
perfc_intervals_get (const PerfcIntervals *self, guint index)
{
    return &g_array_index (self->list, PerfcTimedInterval, index);
}

static inline int64_t
perfc_interval_get_end (const PerfcTimedInterval *self)
{
    return self->start_ns + self->duration_ns;
}

/* The tier of the shortest intervals of @kind that are recorded. */
static inline int
perfc_interval_get_first_tier (PerfcIntervalKind kind)
{
    return kind != PERFC_INTERVAL_PAUSE;
}

/* "pauses", "waits" or "compiles". */
const char *perfc_interval_get_key (PerfcIntervalKind kind);

/* In the rest, @kinds has PERFC_N_INTERVAL_KINDS elements. */
void perfc_intervals_init (PerfcIntervals *kinds);
void perfc_intervals_clear (PerfcIntervals *kinds);

/* The stores are not trusted and may be changing. Read the early one first; @start_ns is the process's. */
void perfc_intervals_read_early (PerfcIntervals *kinds, const PerfcEarlyIntervalStore *store, int64_t start_ns);
void perfc_intervals_read (PerfcIntervals *kinds, const PerfcIntervalStore *store);

/* These use each kind's key in @timeline. */
void perfc_intervals_to_json (const PerfcIntervals *kinds, json_t *timeline);
bool perfc_intervals_from_json (PerfcIntervals *kinds, const json_t *timeline);
