#include "mono-profiler/recorder/event-queue.h"

#include "counters/base/ordering.h"

enum {
    FREE,
    RESERVED,
    COMMITTED,
};

PerfcRawEvent *
perfc_event_queue_reserve (PerfcEventQueue *self, const PerfcEvent *event)
{
    for (int i = 0; i < PERFC_EVENT_QUEUE_SIZE; i++) {
        if (perfc_load (&self->states[i]) == FREE && perfc_claim (&self->states[i], FREE, RESERVED)) {
            PerfcRawEvent *entry = &self->entries[i];
            entry->event = *event;
            entry->type = nullptr;
            entry->retained = nullptr;
            entry->live_object.handle = 0;
            entry->native_work = PERFC_WORK_MANAGED;
            entry->native_address = 0;
            entry->has_stack = false;
            return entry;
        }
    }
    perfc_add (&self->overflow[event->kind].weight, event->amount.weight);
    perfc_add (&self->overflow[event->kind].count, event->amount.count);
    return nullptr;
}

int
perfc_event_queue_commit (PerfcEventQueue *self, PerfcRawEvent *entry)
{
    int pending_count = perfc_add (&self->pending_count, 1);
    perfc_publish (&self->states[entry - self->entries], COMMITTED);
    return pending_count;
}

void
perfc_event_queue_drain (PerfcEventQueue *self, void (*consume) (PerfcRawEvent *entry))
{
    for (int i = 0; i < PERFC_EVENT_QUEUE_SIZE; i++) {
        if (perfc_observe (&self->states[i]) == COMMITTED) {
            consume (&self->entries[i]);
            perfc_publish (&self->states[i], FREE);
            perfc_add (&self->pending_count, -1);
        }
    }
}

PerfcAmount
perfc_event_queue_take_overflow (PerfcEventQueue *self, PerfcProfileKind kind)
{
    return (PerfcAmount){ perfc_exchange (&self->overflow[kind].weight, 0),
                          perfc_exchange (&self->overflow[kind].count, 0) };
}
