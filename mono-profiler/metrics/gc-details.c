#include "mono-profiler/metrics/gc-details.h"

#include "counters/model/table-eviction.h"
#include "mono-profiler/core/record.h"
#include "mono-profiler/metrics/heap.h"
#include "mono-profiler/metrics/live-heap.h"

static PerfcStop *pending_stop; /* whose lines have not all been read */
static int logged_share_count;
static PerfcCollection unswept; /* the major collection whose sweep line is due; index 0 if there is none */

static void
apply_details (void *ledger, const void *stop)
{
    perfc_ledger_update_stop (ledger, stop);
}

static void
apply_sweep (void *ledger, const void *collection)
{
    perfc_ledger_update_collection (ledger, collection);
}

static void
tally_reasons (const PerfcStop *stop)
{
    for (int i = 0; i < stop->n_shares; i++) {
        const PerfcCollection *collection = &stop->shares[i].collection;
        if (!stop->shares[i].ended || !*collection->reason)
            continue;
        const int64_t deltas[PERFC_N_COLUMNS] = {
            [PERFC_TALLY_COUNT] = 1,
            [PERFC_TALLY_PAUSE_NS] = collection->pauses_ns[0] + perfc_known_or (collection->pauses_ns[1], 0),
        };
        perfc_table_record_event (perfc_record_table (PERFC_TABLE_REASONS), collection->reason,
                                  perfc_kind_name ((PerfcKind) collection->kind), deltas);
    }
}

static bool
lacks_sweep (const PerfcShare *share)
{
    return share->ended && share->collection.kind != PERFC_KIND_EPHEMERAL &&
           !perfc_is_known (share->collection.major_used_bytes);
}

void
perfc_gc_details_note_stop (PerfcStop *stop, bool expects_log)
{
    logged_share_count = 0;
    if (expects_log && stop->n_shares > 0)
        pending_stop = stop;
    else
        tally_reasons (stop);
}

bool
perfc_gc_details_flush (void)
{
    const PerfcStop *stop = g_steal_pointer (&pending_stop);
    if (!stop)
        return false;
    perfc_latch_update (&perfc_record.segment->ledger, apply_details, stop);
    perfc_live_heap_update_metric ();
    tally_reasons (stop);
    for (int i = 0; i < stop->n_shares; i++)
        if (lacks_sweep (&stop->shares[i]))
            unswept = stop->shares[i].collection;
    return true;
}

/* Each major collection has one sweep line. It comes before the collection's own line, after it, or after a
 * later stop, but always before that of the next major. A census walks the heap, which completes its sweep. */
static void
note_sweep (int64_t major_used_bytes)
{
    if (unswept.index != 0) {
        perfc_collection_set_major_used (&unswept, major_used_bytes);
        perfc_latch_update (&perfc_record.segment->ledger, apply_sweep, &unswept);
        perfc_live_heap_update_metric ();
        unswept.index = 0;
        return;
    }
    for (int i = 0; pending_stop && i < pending_stop->n_shares; i++) {
        if (lacks_sweep (&pending_stop->shares[i])) {
            perfc_collection_set_major_used (&pending_stop->shares[i].collection, major_used_bytes);
            return;
        }
    }
}

void
perfc_gc_details_read_line (const PerfcLogLine *line)
{
    perfc_heap_note_log_line (line);
    if (line->type == PERFC_LOG_SWEEP) {
        note_sweep (line->major_used_bytes);
    } else if (pending_stop) {
        bool matches = perfc_gc_log_annotate (line, &pending_stop->shares[logged_share_count]);
        logged_share_count += matches;
        if (!matches || logged_share_count == pending_stop->n_shares)
            perfc_gc_details_flush ();
    }
    if (!pending_stop)
        perfc_heap_update_retained ();
}
