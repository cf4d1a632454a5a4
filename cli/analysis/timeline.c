#include "cli/analysis/timeline.h"

#include <string.h>

static int64_t
end_of (const PerfcPause *pause)
{
    return perfc_sum (pause->start_ns, pause->duration_ns);
}

static void
add_piece (GArray *pieces, const PerfcTimelineStop *piece)
{
    if (perfc_is_known (end_of (&piece->pause)))
        g_array_append_vals (pieces, piece, 1);
}

static void
add_share (GArray *pieces, const PerfcCollection *collection, int64_t start_ns, int64_t duration_ns)
{
    PerfcTimelineStop piece = {
        .pause = { duration_ns, PERFC_UNKNOWN, start_ns, PERFC_UNKNOWN, collection->index, collection->kind },
        .n_shares = 1,
        .shares = { { start_ns, duration_ns, collection } },
    };
    memcpy (piece.pause.reason, collection->reason, sizeof piece.pause.reason);
    add_piece (pieces, &piece);
}

static void
add_collection (GArray *pieces, const PerfcCollection *collection)
{
    if (collection->index <= 0)
        return;
    const int64_t *pauses_ns = collection->pauses_ns;
    add_share (pieces, collection, collection->start_ns, pauses_ns[0]);
    add_share (pieces, collection, perfc_excess (collection->end_ns, pauses_ns[1]), pauses_ns[1]);
}

static void
add_interval (GArray *pieces, const PerfcTimedInterval *interval)
{
    PerfcKind kind = PERFC_KIND_EPHEMERAL;
    while (kind < PERFC_KIND_OTHER && strcmp (perfc_kind_name (kind), interval->name) != 0)
        kind++;
    add_piece (pieces,
               &(PerfcTimelineStop){ .pause = { interval->duration_ns, PERFC_UNKNOWN, interval->start_ns,
                                                PERFC_UNKNOWN, interval->id, kind, "", PERFC_UNKNOWN } });
}

/* The sort is stable, so a whole stop stays ahead of its first share. */
static int
earliest_first (const void *first, const void *second)
{
    int64_t a = ((const PerfcTimelineStop *) first)->pause.start_ns;
    int64_t b = ((const PerfcTimelineStop *) second)->pause.start_ns;
    return (a > b) - (a < b);
}

/* Like the ledger, names a stop after its forced collection, or else the one with the largest share of it. */
static void
join (PerfcTimelineStop *stop, const PerfcTimelineStop *piece)
{
    PerfcPause *pause = &stop->pause;
    bool renames = piece->n_shares > 0 && end_of (&piece->pause) > end_of (pause);
    for (int i = 0; i < stop->n_shares; i++)
        renames =
            renames && perfc_collection_outranks (piece->shares[0].collection, piece->pause.duration_ns,
                                                  stop->shares[i].collection, stop->shares[i].duration_ns);
    if (renames || (piece->n_shares > 0 && piece->pause.index == pause->index)) {
        pause->index = piece->pause.index;
        pause->kind = piece->pause.kind;
        memcpy (pause->reason, piece->pause.reason, sizeof pause->reason);
    }
    pause->duration_ns = MAX (end_of (pause), end_of (&piece->pause)) - pause->start_ns;
    if (piece->n_shares > 0 && stop->n_shares < PERFC_MAX_SHARES)
        stop->shares[stop->n_shares++] = piece->shares[0];
}

GArray *
perfc_timeline_stops (const PerfcSnapshot *snapshot)
{
    const PerfcLedger *ledger = &snapshot->gc;
    const PerfcIntervals *intervals = &snapshot->timeline.intervals[PERFC_INTERVAL_PAUSE];
    g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (PerfcTimelineStop));
    for (int i = 0; i < PERFC_N_WORST && ledger->worst[i].duration_ns > 0; i++)
        add_piece (pieces, &(PerfcTimelineStop){ .pause = ledger->worst[i] });
    for (guint i = 0; i < intervals->list->len; i++)
        add_interval (pieces, perfc_intervals_get (intervals, i));
    for (int i = 0; i < perfc_ledger_n_recent (ledger); i++)
        add_collection (pieces, perfc_ledger_recent (ledger, i));
    add_collection (pieces, &ledger->open_background);
    g_array_sort (pieces, earliest_first);

    /* Within one stop, each share begins on the nanosecond at which the one before it ends. */
    GArray *stops = g_array_new (FALSE, FALSE, sizeof (PerfcTimelineStop));
    for (guint i = 0; i < pieces->len; i++) {
        const PerfcTimelineStop *piece = &g_array_index (pieces, PerfcTimelineStop, i);
        PerfcTimelineStop *last = i > 0 ? &g_array_index (stops, PerfcTimelineStop, stops->len - 1) : nullptr;
        if (last && piece->pause.start_ns <= end_of (&last->pause))
            join (last, piece);
        else
            g_array_append_vals (stops, piece, 1);
    }
    return stops;
}

int64_t
perfc_timeline_complete_since (const PerfcSnapshot *snapshot)
{
    const PerfcLedger *ledger = &snapshot->gc;
    int64_t since_ns = snapshot->timeline.intervals[PERFC_INTERVAL_PAUSE].since_ns[0];
    if (perfc_is_known (since_ns))
        return since_ns > snapshot->process.start_ns ? since_ns : PERFC_UNKNOWN;
    if (ledger->counts[PERFC_KIND_ANY] <= PERFC_N_RECENT)
        return PERFC_UNKNOWN;
    /* Collections leave in the order in which they ended, so it is the oldest one's last pause that counts. */
    const PerfcCollection *oldest = perfc_ledger_recent (ledger, 0);
    return perfc_excess (oldest->end_ns, perfc_known_or (oldest->pauses_ns[1], oldest->pauses_ns[0]));
}
