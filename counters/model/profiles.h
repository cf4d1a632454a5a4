/* A snapshot's profiles, as plain data. Text is valid UTF-8, every frame index is in range, no value is
 * negative, and the amounts of one profile add up without overflow. */
#pragma once

#include <jansson.h>

#include "counters/model/locations.h"
#include "counters/model/profile-kinds.h"

/* What a stack weighs at one sequence of code offsets. */
typedef struct {
    PerfcAmount amount;
    int64_t location_index; /* of the leaf; with its callers, there is one for each of the stack's frames */
} PerfcStackPart;

typedef struct {
    PerfcAmount amount;
    char *type; /* null unless the kind has a type_prefix */
    guint depth;
    guint *frames; /* indices into PerfcProfiles.frames, leaf first */
    guint part_count;
    PerfcStackPart *parts; /* they add up to no more than @amount */
} PerfcStack;

typedef struct {
    int64_t time_ns;     /* CLOCK_MONOTONIC; for a wait, when it was recorded */
    int64_t thread_id;   /* 0 if the event belongs to no one thread */
    int64_t stack_index; /* into the profile's stacks */
    PerfcAmount amount;
    int64_t work;           /* the PerfcWork of the leaf frame; only the CPU profile saves it */
    int64_t location_index; /* as in PerfcStackPart; may be unknown */
} PerfcProfileEvent;

/* How and when a profile was recorded. A value that does not apply is unknown. */
typedef struct {
    int64_t hz;
    int64_t start_ns;
    int64_t end_ns;          /* unknown while it is being recorded */
    int64_t types_estimated; /* a flag: totals by type come from samples */
} PerfcProfileSettings;

typedef struct {
    bool is_recorded;
    PerfcProfileSettings settings;
    PerfcAmount dropped; /* of the stacks that are incomplete */
    GArray *stacks;      /* of PerfcStack, heaviest first */
    GArray *events;      /* of PerfcProfileEvent, oldest first; a stack that only they refer to has no weight */
    int64_t events_since_ns; /* no event from this time on is missing; unknown if none were kept */
} PerfcProfile;

typedef struct {
    GPtrArray *frames; /* names */
    PerfcLocations locations;
    PerfcProfile kinds[PERFC_N_PROFILE_KINDS];
    int64_t tick_hz; /* the kernel's tick, which limits how often native functions are identified */
    int64_t cpu_split_ns[PERFC_N_WORKS];
} PerfcProfiles;

/* With no profile recorded. */
void perfc_profiles_init (PerfcProfiles *self);
void perfc_profiles_clear (PerfcProfiles *self);

/* Adds a stack whose frames the caller fills in. */
PerfcStack *perfc_stacks_append (GArray *stacks, const char *type, guint depth, PerfcAmount amount);
GArray *perfc_stacks_new (void);

/* The stack's own amount is unchanged. */
void perfc_stack_append_part (PerfcStack *self, PerfcStackPart part);

/* What the parts leave of the stack's amount. Unknown if they exceed it. */
PerfcAmount perfc_stack_get_unlocated_amount (const PerfcStack *self);

static inline const PerfcStack *
perfc_stacks_at (const GArray *stacks, guint position)
{
    return &g_array_index (stacks, PerfcStack, position);
}

/* Either member is unknown if an operand is negative or the sum would overflow. So it is in the next. */
PerfcAmount perfc_amount_sum (PerfcAmount total, PerfcAmount amount);
PerfcAmount perfc_stacks_total (const GArray *stacks);

static inline bool
perfc_amount_is_known (PerfcAmount amount)
{
    return perfc_is_known (amount.weight) && perfc_is_known (amount.count);
}

void perfc_amount_to_json (json_t *object, PerfcAmountKeys keys, PerfcAmount amount);
bool perfc_amount_from_json (const json_t *object, PerfcAmountKeys keys, PerfcAmount *amount);

int64_t perfc_profiles_cpu_ns (const PerfcProfiles *self);

static inline PerfcProfileEvent *
perfc_profile_get_event (const PerfcProfile *self, guint index)
{
    return &g_array_index (self->events, PerfcProfileEvent, index);
}

/* Sorts the stacks by weight and the events by time, and updates each stack_index. False if an event has a
 * value out of range, or if the sum of the amounts overflows. */
bool perfc_profile_sort (PerfcProfile *self);

/* Ranks the stacks. False if the values are not as promised above. */
bool perfc_profiles_settle (PerfcProfiles *self);

/* Adds "frames" and each kind's keys to a report that already has its tables. */
void perfc_profiles_to_json (const PerfcProfiles *self, json_t *report);

/* Returns a key whose value is wrong, or null. */
const char *perfc_profiles_from_json (PerfcProfiles *self, const json_t *report);
