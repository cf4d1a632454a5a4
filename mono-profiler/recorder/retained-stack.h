/* A stack that has been recorded once, and to which further amounts are added without another copy or walk. */
#pragma once

#include "counters/segment/store-writer.h"

typedef struct PerfcRetainedStack PerfcRetainedStack;

/* For the member "retained" of one raw event, which gives it its kind, thread, stack and type. Any thread, but
 * not in a signal handler. The memory is reused and never freed, so an addition that races with the release is
 * harmless. */
PerfcRetainedStack *perfc_retained_stack_acquire (void);
void perfc_retained_stack_release (PerfcRetainedStack *self);

/* Takes no lock. */
void perfc_retained_stack_add (PerfcRetainedStack *self, PerfcAmount amount);

/* Whether its frames could not be read or have lost their ids, so that a new sample should replace it. */
bool perfc_retained_stack_is_dropped (const PerfcRetainedStack *self);

/* Whether anything was added or released since the last call. */
bool perfc_retained_stacks_take_changes (void);

/* The rest is for the recorder thread. */

/* @event has just been stored. */
void perfc_retained_stack_bind (PerfcRetainedStack *self, const PerfcEvent *event);

/* Stores what has been added to each stack as one event at @time_ns, or at the time of the stack's first event
 * if that is later. */
void perfc_retained_stacks_store (PerfcStoreWriter *writer, int64_t time_ns);

/* Before a compaction, which changes the ids: stores what has been added, and marks every stack as dropped. To
 * carry them over could fill the new generation at once. */
void perfc_retained_stacks_drop (PerfcStoreWriter *writer);
