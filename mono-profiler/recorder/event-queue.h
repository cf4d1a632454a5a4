/* Raw events, on their way from the thread that took them to the recorder thread. Producers never wait, and may
 * be in a signal handler. There is one consumer. */
#pragma once

#include "counters/segment/store.h"
#include "mono-profiler/recorder/live-samples.h"
#include "mono-profiler/recorder/retained-stack.h"
#include "mono-profiler/runtime/stack-copy.h"

constexpr int PERFC_EVENT_QUEUE_SIZE = 256;

typedef struct {
    PerfcEvent event;             /* without its stack and type */
    void *type;                   /* a MonoClass, or null */
    PerfcRetainedStack *retained; /* gets the stored stack and type; or null */
    PerfcWork native_work; /* names a leaf frame for a thread that is not in managed code; MANAGED for none */
    uintptr_t native_address; /* for PERFC_WORK_NATIVE; 0 if it is unknown */
    bool has_stack;           /* false if the stack could not be copied */
    PerfcLiveObject live_object;
    PerfcStackCopy stack;
} PerfcRawEvent;

typedef struct {
    int states[PERFC_EVENT_QUEUE_SIZE];
    int pending_count;
    PerfcAmount overflow[PERFC_N_PROFILE_KINDS];
    /* The lowest free entry is always taken, and only the pages that a copy needs are touched. */
    PerfcRawEvent entries[PERFC_EVENT_QUEUE_SIZE];
} PerfcEventQueue;

/* @self starts zeroed. Returns an entry with @event and neither type nor stack, which the caller must commit.
 * If the queue is full, the event's amount is added to the overflow, and the result is null. */
PerfcRawEvent *perfc_event_queue_reserve (PerfcEventQueue *self, const PerfcEvent *event);

/* Returns how many entries are now committed and not yet consumed. */
int perfc_event_queue_commit (PerfcEventQueue *self, PerfcRawEvent *entry);

/* Passes each committed entry to @consume, and frees it. */
void perfc_event_queue_drain (PerfcEventQueue *self, void (*consume) (PerfcRawEvent *entry));

/* Returns the overflow of a kind, and resets it. */
PerfcAmount perfc_event_queue_take_overflow (PerfcEventQueue *self, PerfcProfileKind kind);
