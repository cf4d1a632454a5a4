/* Copies the events out of a store that is not trusted and may be changing. */
#pragma once

#include "counters/segment/store.h"

/* Appends the intact entries of the ring to @events, an array of PerfcEvent, from event number @first_number.
 * Returns the number after the last one. */
uint64_t perfc_store_copy_ring (const PerfcStore *store, uint64_t first_number, GArray *events);

typedef struct {
    GArray *events; /* of PerfcEvent */
    int64_t lost_until_ns[PERFC_N_PROFILE_KINDS];
} PerfcEventCopy;

/* The ring, and the retained events that have left it. Call it before copying the current generation, which
 * then has every stack of its own that the events refer to. */
PerfcEventCopy perfc_event_copy_create (const PerfcStore *store);
void perfc_event_copy_clear (PerfcEventCopy *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PerfcEventCopy, perfc_event_copy_clear)

/* Makes every id valid in @current, a private copy, by appending to it the entries of the previous generation
 * that are needed. Removes the events that cannot be resolved or whose kind is not recorded in @profiles, and
 * sets each profile's events_since_ns. */
void perfc_event_copy_resolve (PerfcEventCopy *self, const PerfcStore *store, PerfcGeneration *current,
                               PerfcProfiles *profiles);
