#include "counters/segment/event-reader.h"

#include <string.h>

#include "counters/base/ordering.h"
#include "counters/segment/generation.h"

constexpr uint32_t NO_ID = UINT32_MAX;

/* The writer may be overwriting the oldest entry of a full ring. */
static uint64_t
get_oldest_intact_event (uint64_t event_count)
{
    return event_count >= PERFC_STORE_EVENTS ? event_count - PERFC_STORE_EVENTS + 1 : 0;
}

uint64_t
perfc_store_copy_ring (const PerfcStore *store, uint64_t first_number, GArray *events)
{
    uint64_t end = perfc_observe (&store->event_count);
    if (end <= first_number)
        return first_number;
    uint64_t start = MAX (first_number, get_oldest_intact_event (end));
    guint first_index = events->len;
    g_array_set_size (events, first_index + (guint) (end - start));
    for (guint i = 0; i < end - start; i++)
        perfc_sequence_copy (&g_array_index (events, PerfcEvent, first_index + i),
                             &store->events[(start + i) % PERFC_STORE_EVENTS], sizeof (PerfcEvent));
    perfc_acquire_fence ();
    uint64_t intact = CLAMP (get_oldest_intact_event (perfc_load (&store->event_count)), start, end);
    g_array_remove_range (events, first_index, (guint) (intact - start));
    return end;
}

PerfcEventCopy
perfc_event_copy_create (const PerfcStore *store)
{
    PerfcEventCopy self = { g_array_new (FALSE, FALSE, sizeof (PerfcEvent)) };
    uint64_t end = perfc_store_copy_ring (store, 0, self.events), number_limit = end - self.events->len;
    uint64_t retained_count = perfc_observe (&store->retained_count);
    /* The entries are sorted by number, and the writer moves them toward index 0. */
    for (uint64_t i = MIN (retained_count, PERFC_STORE_RETAINED_EVENTS); i-- > 0;) {
        const PerfcRetainedEvent *entry = &store->retained[i];
        PerfcEvent event;
        uint64_t sequence = perfc_observe (&entry->sequence), number = perfc_load (&entry->number);
        perfc_sequence_copy (&event, &entry->event, sizeof event);
        if (sequence % 2 == 0 && perfc_sequence_holds (&entry->sequence, sequence) && number < number_limit) {
            g_array_append_val (self.events, event);
            number_limit = number;
        }
    }
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        self.lost_until_ns[kind] = perfc_load (&store->lost_until_ns[kind]);
    return self;
}

void
perfc_event_copy_clear (PerfcEventCopy *self)
{
    g_clear_pointer (&self->events, g_array_unref);
}

/* Entries are appended without interning, since the store's reader merges those with equal names. */
typedef struct {
    PerfcGeneration *source, *target;
    uint32_t *symbol_ids, *stack_ids; /* in the target; 0 until appended */
} Appender;

static uint32_t
append_symbol_in_module (Appender *self, uint32_t id, uint32_t module_id)
{
    if (id < PERFC_N_FIXED_SYMBOLS || self->symbol_ids[id] != 0)
        return id < PERFC_N_FIXED_SYMBOLS ? id : self->symbol_ids[id];
    PerfcGeneration *target = self->target;
    const char *text = perfc_generation_get_text (self->source, id);
    int64_t size = (int64_t) strlen (text) + 1;
    if (module_id == NO_ID || target->symbol_count == PERFC_STORE_SYMBOLS ||
        target->text_size + size > PERFC_STORE_TEXT)
        return NO_ID;
    PerfcStoredSymbol *symbol = &target->symbols[target->symbol_count];
    *symbol = self->source->symbols[id];
    symbol->text_offset = (uint32_t) target->text_size;
    symbol->module_id = module_id;
    memcpy (target->text + target->text_size, text, (size_t) size);
    target->text_size += size;
    return self->symbol_ids[id] = (uint32_t) target->symbol_count++;
}

/* NO_ID if the target is full. So it is in the next. */
static uint32_t
append_symbol (Appender *self, uint32_t id)
{
    return append_symbol_in_module (
        self, id, append_symbol_in_module (self, self->source->symbols[id].module_id, PERFC_SYMBOL_NONE));
}

static uint32_t
append_stack (Appender *self, uint32_t id)
{
    uint32_t missing_ids[PERFC_MAX_STORED_DEPTH];
    int missing_count = 0;
    for (; id != PERFC_EMPTY_STACK && self->stack_ids[id] == 0; id = self->source->nodes[id].parent_id)
        missing_ids[missing_count++] = id;
    uint32_t appended_id = self->stack_ids[id];
    while (missing_count-- > 0) {
        PerfcFrame frame = self->source->nodes[missing_ids[missing_count]].frame;
        frame.method_id = append_symbol (self, frame.method_id);
        if (frame.method_id == NO_ID || self->target->node_count == PERFC_STORE_NODES)
            return NO_ID;
        self->target->nodes[self->target->node_count] = (PerfcStoredNode){ appended_id, frame };
        appended_id = self->stack_ids[missing_ids[missing_count]] = (uint32_t) self->target->node_count++;
    }
    return appended_id;
}

static bool
resolve_previous_event (Appender *self, PerfcEvent *event)
{
    const PerfcGeneration *source = self->source;
    if (!source || event->generation != (uint16_t) source->number || event->stack_id >= source->node_count ||
        event->type_id >= source->symbol_count)
        return false;
    event->stack_id = append_stack (self, event->stack_id);
    event->type_id = append_symbol (self, event->type_id);
    return event->stack_id != NO_ID && event->type_id != NO_ID;
}

void
perfc_event_copy_resolve (PerfcEventCopy *self, const PerfcStore *store, PerfcGeneration *current,
                          PerfcProfiles *profiles)
{
    g_autofree PerfcGeneration *previous = perfc_generation_copy (store, current->number - 1);
    g_autofree uint32_t *symbol_ids = g_new0 (uint32_t, previous ? (size_t) previous->symbol_count : 0);
    g_autofree uint32_t *stack_ids = g_new0 (uint32_t, previous ? (size_t) previous->node_count : 0);
    Appender appender = { previous, current, symbol_ids, stack_ids };
    guint first_kept = self->events->len;
    /* From the end, so that the retained events and the newest get the room that is left. */
    for (guint i = self->events->len; i-- > 0;) {
        PerfcEvent event = g_array_index (self->events, PerfcEvent, i);
        if (event.kind >= PERFC_N_PROFILE_KINDS || !profiles->kinds[event.kind].is_recorded ||
            event.amount.weight <= 0)
            continue;
        bool is_resolved = event.generation == (uint16_t) current->number
                               ? event.stack_id < current->node_count && event.type_id < current->symbol_count
                               : resolve_previous_event (&appender, &event);
        if (is_resolved && event.stack_id != PERFC_EMPTY_STACK)
            g_array_index (self->events, PerfcEvent, --first_kept) = event;
        else
            self->lost_until_ns[event.kind] = MAX (self->lost_until_ns[event.kind], event.time_ns);
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses the cleanup attribute */
    g_array_remove_range (self->events, 0, first_kept);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        if (profiles->kinds[kind].is_recorded)
            profiles->kinds[kind].events_since_ns =
                MAX (profiles->kinds[kind].settings.start_ns, perfc_sum (self->lost_until_ns[kind], 1));
}
