#include "counters/segment/event-replay.h"

#include <sys/mman.h>

#include "counters/base/ordering.h"
#include "counters/segment/compaction.h"
#include "counters/segment/event-reader.h"
#include "counters/segment/generation.h"

struct PerfcEventReplay {
    PerfcStoreWriter *writer;
    uint64_t next_event;
    int64_t lost_count;
};

PerfcEventReplay *
perfc_event_replay_new (uint64_t first_event)
{
    void *store =
        mmap (nullptr, sizeof (PerfcStore), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    PerfcEventReplay self = { store == MAP_FAILED ? nullptr : perfc_store_writer_new (store), first_event };
    return self.writer ? g_memdup2 (&self, sizeof self) : nullptr;
}

void
perfc_event_replay_free (PerfcEventReplay *self)
{
    munmap (self->writer->store, sizeof (PerfcStore));
    perfc_store_writer_free (self->writer);
    g_free (self);
}

static GArray *
take_new_events (PerfcEventReplay *self, const PerfcStore *source)
{
    GArray *events = g_array_new (FALSE, FALSE, sizeof (PerfcEvent));
    uint64_t end = perfc_store_copy_ring (source, self->next_event, events);
    uint64_t lost_count = end - self->next_event - events->len;
    for (PerfcProfileKind kind = 0; lost_count > 0 && kind < PERFC_N_PROFILE_KINDS; kind++)
        perfc_raise (&self->writer->store->lost_until_ns[kind], perfc_load (&source->lost_until_ns[kind]));
    self->lost_count = perfc_sum (self->lost_count, (int64_t) MIN (lost_count, INT64_MAX));
    self->next_event = end;
    return events;
}

/* Replays the events from index @first that belong to one generation, and returns the index after them. */
static guint
replay_generation (PerfcEventReplay *self, const PerfcStore *source, const GArray *events, guint first,
                   PerfcEventFilter filter, void *data)
{
    uint16_t low_bits = g_array_index (events, PerfcEvent, first).generation;
    uint64_t current = perfc_observe (&source->generation_number);
    g_autofree PerfcGeneration *generation =
        perfc_generation_copy (source, current - (uint16_t) (current - low_bits));
    g_auto (PerfcImporter) importer = {};
    guint index = first;
    for (; index < events->len && g_array_index (events, PerfcEvent, index).generation == low_bits; index++) {
        PerfcEvent event = g_array_index (events, PerfcEvent, index);
        if (event.kind >= PERFC_N_PROFILE_KINDS || event.amount.weight < 0 || event.amount.count < 0 ||
            !filter (&event, data))
            continue;
        if (perfc_store_make_room (self->writer))
            perfc_importer_clear (&importer);
        bool is_resolvable =
            generation && event.stack_id < generation->node_count && event.type_id < generation->symbol_count;
        if (is_resolvable && !importer.stack_ids)
            importer = perfc_importer_create (generation, self->writer);
        event.stack_id = is_resolvable ? perfc_import_stack (&importer, event.stack_id)
                                       : perfc_get_dropped_stack (PERFC_WORK_MANAGED);
        event.type_id = is_resolvable ? perfc_import_symbol (&importer, event.type_id) : PERFC_SYMBOL_NONE;
        perfc_store_add_event (self->writer, &event);
    }
    return index;
}

void
perfc_event_replay_poll (PerfcEventReplay *self, const PerfcStore *source, PerfcEventFilter filter, void *data)
{
    g_autoptr (GArray) events = take_new_events (self, source);
    for (guint index = 0; index < events->len;)
        index = replay_generation (self, source, events, index, filter, data);
    self->writer->store->tick_hz = perfc_load (&source->tick_hz);
}

int64_t
perfc_event_replay_count_lost (const PerfcEventReplay *self)
{
    return self->lost_count;
}

void
perfc_event_replay_set_settings (PerfcEventReplay *self, PerfcProfileKind kind, PerfcProfileSettings settings)
{
    perfc_store_set_settings (self->writer, kind, settings);
}

const PerfcStore *
perfc_event_replay_get_result (const PerfcEventReplay *self)
{
    return self->writer->store;
}

void
perfc_event_replay_copy_kind (PerfcEventReplay *self, const PerfcStore *source, PerfcProfileKind kind)
{
    g_autofree PerfcGeneration *generation =
        perfc_generation_copy (source, perfc_observe (&source->generation_number));
    if (!generation)
        return;
    g_auto (PerfcImporter) importer = perfc_importer_create (generation, self->writer);
    for (const PerfcStoredStack *row = generation->rows; row < generation->rows + generation->row_count;
         row++) {
        if (row->kind != kind || row->amount.weight == 0)
            continue;
        if (perfc_store_make_room (self->writer)) {
            perfc_importer_clear (&importer);
            importer = perfc_importer_create (generation, self->writer);
        }
        perfc_store_add_amount (self->writer,
                                &(PerfcEvent){ .kind = (uint16_t) kind,
                                               .amount = row->amount,
                                               .stack_id = perfc_import_stack (&importer, row->stack_id),
                                               .type_id = perfc_import_symbol (&importer, row->type_id) });
    }
    perfc_store_set_settings (self->writer, kind, source->settings[kind]);
}
