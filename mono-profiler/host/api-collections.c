/* The host's interface: collections. */
#include <string.h>

#include "mono-profiler/core/record.h"
#include "mono-profiler/host/perfc/perfc.h"

/* NOLINTNEXTLINE(readability-redundant-casting): GCC warns of comparing two enumerations */
static_assert (PERFC_GC_BACKGROUND == (int) PERFC_KIND_BACKGROUND, "the kinds have the same values");
static_assert (sizeof ((PerfcGCInfo *) nullptr)->reason == PERFC_REASON_SIZE, "a reason is copied whole");

/* The struct as the first version of this interface had it. */
constexpr size_t FIRST_INFO_SIZE = offsetof (PerfcGCInfo, reason) + PERFC_REASON_SIZE;

static void
read_ledger (size_t offset, void *out, size_t size)
{
    /* Only a collection that ends during the copy makes a read fail. */
    while (!perfc_latch_read_part (&perfc_record.segment->ledger, offset, size, out))
        continue;
}

static int64_t
read_number (size_t offset)
{
    int64_t number;
    read_ledger (offset, &number, sizeof number);
    return number;
}

static int64_t
count_ended (void)
{
    return read_number (offsetof (PerfcLedger, counts[PERFC_KIND_ANY]));
}

static void
read_last (PerfcKind kind, PerfcCollection *record)
{
    read_ledger (offsetof (PerfcLedger, last) + kind * sizeof *record, record, sizeof *record);
}

static void
read_recent (int64_t position, PerfcCollection *record)
{
    read_ledger (offsetof (PerfcLedger, recent) + (size_t) position % PERFC_N_RECENT * sizeof *record, record,
                 sizeof *record);
}

/* Empties @info, and tells whether there is anything to look in. */
static PerfcStatus
prepare (PerfcGCInfo *info)
{
    if (!info || info->size < FIRST_INFO_SIZE)
        return PERFC_INVALID;
    memset (&info->kind, 0, info->size - offsetof (PerfcGCInfo, kind));
    return perfc_record_is_open () ? PERFC_OK : PERFC_INACTIVE;
}

static PerfcStatus
give (const PerfcCollection *record, PerfcGCInfo *info)
{
    info->kind = (int32_t) record->kind;
    info->generation = (int32_t) record->generation;
    info->induced = (int32_t) record->induced;
    info->index = record->index;
    info->start_ns = record->start_ns;
    info->start_unix_ns = record->start_unix_ns;
    info->end_ns = record->end_ns;
    info->pauses_ns[0] = record->pauses_ns[0];
    info->pauses_ns[1] = perfc_known_or (record->pauses_ns[1], 0);
    info->suspend_ns = record->suspend_ns;
    info->concurrent_ns = record->concurrent_ns;
    info->promoted_bytes = record->promoted_bytes;
    info->heap_used_bytes = record->heap_used_bytes;
    info->heap_committed_bytes = record->heap_committed_bytes;
    info->major_used_bytes = record->major_used_bytes;
    info->los_used_bytes = record->los_used_bytes;
    info->pinned_objects = record->pinned_objects;
    info->pause_percent =
        100.0 * (double) record->total_pause_ns / (double) (record->end_ns - perfc_record.start_ns);
    memcpy (info->reason, record->reason, sizeof info->reason);
    return PERFC_OK;
}

PerfcStatus
perfc_last_collection (PerfcGCKind kind, PerfcGCInfo *info)
{
    PerfcStatus status = prepare (info);
    if (status != PERFC_OK)
        return status;
    if ((unsigned) kind >= PERFC_N_KINDS)
        return PERFC_INVALID;
    PerfcCollection record;
    read_last ((PerfcKind) kind, &record);
    return record.index > 0 ? give (&record, info) : PERFC_NOT_YET;
}

PerfcStatus
perfc_collection_by_index (int64_t index, PerfcGCInfo *info)
{
    PerfcStatus status = prepare (info);
    if (status != PERFC_OK || index < 1)
        return status != PERFC_OK ? status : PERFC_INVALID;
    /* In this order, a collection that ends meanwhile is found below, and one that starts has a higher index.
     */
    int64_t ended = count_ended ();
    if (index > ended + 1 || index == read_number (offsetof (PerfcLedger, open_background.index)))
        return PERFC_NOT_YET;

    /* The ring is in order of ending. A collection is one place early if a background collection was open, and
     * a background collection is late by all those that it spanned. */
    PerfcCollection record;
    for (int64_t position = MAX (index - 2, MAX (ended - PERFC_N_RECENT, 0)); position <= ended; position++) {
        read_recent (position, &record);
        if (record.index == index)
            return give (&record, info);
    }
    if (index > ended)
        return PERFC_NOT_YET;
    for (PerfcKind kind = PERFC_KIND_EPHEMERAL; kind < PERFC_N_KINDS; kind++) {
        read_last (kind, &record);
        if (record.index == index)
            return give (&record, info);
    }
    return PERFC_GONE;
}

PerfcStatus
perfc_next_collection (int64_t *cursor, PerfcGCInfo *info)
{
    PerfcStatus status = prepare (info);
    if (status != PERFC_OK || !cursor || *cursor < 0)
        return status != PERFC_OK ? status : PERFC_INVALID;
    if (*cursor >= count_ended ())
        return PERFC_NOT_YET;
    PerfcCollection record;
    read_recent (*cursor, &record);
    int64_t oldest = count_ended () - PERFC_N_RECENT;
    if (*cursor < oldest) {
        *cursor = oldest;
        return PERFC_GONE;
    }
    ++*cursor;
    return give (&record, info);
}
