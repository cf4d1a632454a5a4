/* Builds profiles from a selection of the events in a store's ring, in bounded memory. */
#pragma once

#include "counters/segment/store.h"

typedef struct PerfcEventReplay PerfcEventReplay;

typedef bool (*PerfcEventFilter) (const PerfcEvent *event, void *data);

/* Begins at event number @first_event. Null if memory for it cannot be allocated. */
PerfcEventReplay *perfc_event_replay_new (uint64_t first_event);
void perfc_event_replay_free (PerfcEventReplay *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcEventReplay, perfc_event_replay_free)

/* Takes the events that @source has gained since the last call and that pass @filter. @source is not trusted.
 * An event whose generation has been overwritten keeps its amount, with a dropped stack. */
void perfc_event_replay_poll (PerfcEventReplay *self, const PerfcStore *source, PerfcEventFilter filter,
                              void *data);

/* Events that the ring overwrote before a poll could take them. */
int64_t perfc_event_replay_count_lost (const PerfcEventReplay *self);

/* A kind is in the result only if it has been given settings. */
void perfc_event_replay_set_settings (PerfcEventReplay *self, PerfcProfileKind kind,
                                      PerfcProfileSettings settings);

/* For perfc_store_read_profiles. */
const PerfcStore *perfc_event_replay_get_result (const PerfcEventReplay *self);

/* For a kind that has no events, but a current state: copies its rows and settings as they are now. */
void perfc_event_replay_copy_kind (PerfcEventReplay *self, const PerfcStore *source, PerfcProfileKind kind);
