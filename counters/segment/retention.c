#include "counters/segment/retention.h"

#include "counters/base/ordering.h"

constexpr int BATCH_SIZE = PERFC_STORE_EVENTS / 8;
constexpr int MAX_PER_KIND = 512; /* outside passes */
constexpr int64_t IN_NO_PASS = INT64_MAX;

typedef struct {
    PerfcRetainedEvent entry; /* its sequence is unused */
    int64_t pass_ns;          /* the duration of the shortest worst pass that contains it */
} Candidate;

static bool
is_sampled_continuously (PerfcProfileKind kind)
{
    return kind == PERFC_PROFILE_ALLOC || perfc_profile_kinds[kind].max_recording_level == PERFC_MAX_HZ;
}

static void
add_candidate (GArray *candidates, const PerfcRetainedEvent *entry, const GArray *passes)
{
    const PerfcEvent *event = &entry->event;
    Candidate candidate = { *entry, IN_NO_PASS };
    if (event->kind >= PERFC_N_PROFILE_KINDS)
        return;
    for (guint i = 0; passes && i < passes->len; i++) {
        const PerfcWorstPass *pass = &g_array_index (passes, PerfcWorstPass, i);
        if (perfc_worst_pass_contains (pass, event->thread_id, event->time_ns) &&
            (pass->ranking == PERFC_RANKING_WALL || event->kind == PERFC_PROFILE_ALLOC))
            candidate.pass_ns = MIN (candidate.pass_ns, pass->gains[0]);
    }
    if (candidate.pass_ns != IN_NO_PASS || !is_sampled_continuously (event->kind))
        g_array_append_val (candidates, candidate);
}

/* Short passes come first, so that a phase that lasts minutes cannot displace the frames inside it. */
static int
compare_priorities (const void *first, const void *second)
{
    const Candidate *a = first, *b = second;
    if (a->pass_ns != b->pass_ns)
        return a->pass_ns < b->pass_ns ? -1 : 1;
    if (a->pass_ns == IN_NO_PASS && a->entry.event.amount.weight != b->entry.event.amount.weight)
        return a->entry.event.amount.weight > b->entry.event.amount.weight ? -1 : 1;
    /* A hash of the number thins a pass that does not fit evenly over its duration. */
    uint64_t a_rank = a->pass_ns == IN_NO_PASS ? a->entry.number : perfc_scatter (a->entry.number, 32);
    uint64_t b_rank = b->pass_ns == IN_NO_PASS ? b->entry.number : perfc_scatter (b->entry.number, 32);
    return (a_rank < b_rank) - (a_rank > b_rank);
}

void
perfc_retention_commit (PerfcStoreWriter *writer, const GArray *entries)
{
    guint count = 0;
    for (; count < entries->len; count++) {
        PerfcRetainedEvent *stored = &writer->store->retained[count];
        const PerfcRetainedEvent *entry = &g_array_index (entries, PerfcRetainedEvent, count);
        if (!perfc_store_commit_range (writer, stored, sizeof *stored))
            break;
        perfc_sequence_step (&stored->sequence);
        perfc_store (&stored->number, entry->number);
        stored->event = entry->event;
        perfc_sequence_step (&stored->sequence);
    }
    perfc_publish (&writer->store->retained_count, writer->retained_count = count);
}

static int
compare_numbers (const void *first, const void *second)
{
    uint64_t a = ((const PerfcRetainedEvent *) first)->number,
             b = ((const PerfcRetainedEvent *) second)->number;
    return (a > b) - (a < b);
}

static void
retain_until (PerfcStoreWriter *writer, uint64_t end_number)
{
    const PerfcPhaseDetailStore *details = writer->get_phase_details ? writer->get_phase_details () : nullptr;
    g_autoptr (GArray) passes = details ? perfc_phase_details_copy_passes (details) : nullptr;
    g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
    for (uint64_t number = writer->retention_cursor; number < end_number; number++)
        add_candidate (candidates,
                       &(PerfcRetainedEvent){ .number = number,
                                              .event = writer->store->events[number % PERFC_STORE_EVENTS] },
                       passes);
    writer->retention_cursor = end_number;
    if (candidates->len == 0)
        return;
    for (uint64_t i = 0; i < writer->retained_count; i++)
        add_candidate (candidates, &writer->store->retained[i], passes);
    g_array_sort (candidates, compare_priorities);

    g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (PerfcRetainedEvent));
    int counts[PERFC_N_PROFILE_KINDS] = {};
    for (guint i = 0; i < candidates->len && entries->len < PERFC_STORE_RETAINED_EVENTS; i++) {
        const Candidate *candidate = &g_array_index (candidates, Candidate, i);
        if (candidate->pass_ns == IN_NO_PASS ? counts[candidate->entry.event.kind]++ < MAX_PER_KIND
                                             : i < PERFC_STORE_RETAINED_EVENTS - 2 * MAX_PER_KIND)
            g_array_append_val (entries, candidate->entry);
    }
    /* In order of number an entry only moves toward index 0, and a reader that reads the other way, or that
     * finds the writer killed, can skip duplicates. */
    g_array_sort (entries, compare_numbers);
    perfc_retention_commit (writer, entries);
}

void
perfc_retention_advance (PerfcStoreWriter *writer)
{
    if (writer->event_count - writer->retention_cursor >= PERFC_STORE_EVENTS - 1)
        retain_until (writer, writer->retention_cursor + BATCH_SIZE);
}

void
perfc_retention_flush (PerfcStoreWriter *writer)
{
    retain_until (writer, writer->event_count);
}

GArray *
perfc_retention_import (PerfcImporter *importer)
{
    PerfcStoreWriter *writer = importer->writer;
    GArray *entries = g_array_new (FALSE, FALSE, sizeof (PerfcRetainedEvent));
    for (uint64_t i = 0; i < writer->retained_count; i++) {
        PerfcRetainedEvent entry = writer->store->retained[i];
        PerfcEvent *event = &entry.event;
        if (event->stack_id >= importer->source->node_count || event->type_id >= importer->source->symbol_count)
            continue;
        bool has_room = perfc_store_has_room (writer, 4);
        event->stack_id = has_room ? perfc_import_stack (importer, event->stack_id)
                                   : perfc_get_dropped_stack (PERFC_WORK_MANAGED);
        event->type_id = has_room ? perfc_import_symbol (importer, event->type_id) : PERFC_SYMBOL_NONE;
        event->generation = (uint16_t) writer->generation_number;
        g_array_append_val (entries, entry);
    }
    return entries;
}
