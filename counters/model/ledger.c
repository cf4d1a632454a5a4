#include "counters/model/ledger.h"

#include <string.h>

PerfcPause
perfc_stop_describe (const PerfcStop *stop)
{
    PerfcPause pause = { stop->duration_ns,
                         stop->suspend_ns,
                         stop->start_ns,
                         stop->start_unix_ns,
                         PERFC_UNKNOWN,
                         PERFC_KIND_OTHER,
                         "",
                         PERFC_UNKNOWN };
    const PerfcShare *named = nullptr;
    for (const PerfcShare *share = stop->shares; share < stop->shares + stop->n_shares; share++)
        if (!named || perfc_collection_outranks (&share->collection, share->pause_ns, &named->collection,
                                                 named->pause_ns))
            named = share;
    if (!named)
        return pause;
    pause.index = named->collection.index;
    pause.kind = named->collection.kind;
    memcpy (pause.reason, named->collection.reason, sizeof pause.reason);
    if (stop->n_shares > 1)
        pause.shared_with_index = stop->shares[named == stop->shares].collection.index;
    return pause;
}

static void
rank_stop (PerfcLedger *self, const PerfcStop *stop)
{
    int place = PERFC_N_WORST - 1;
    if (stop->duration_ns <= self->worst[place].duration_ns)
        return;
    for (; place > 0 && stop->duration_ns > self->worst[place - 1].duration_ns; place--)
        self->worst[place] = self->worst[place - 1];
    self->worst[place] = perfc_stop_describe (stop);
}

static void
add_collection (PerfcLedger *self, const PerfcCollection *collection)
{
    self->recent[self->counts[PERFC_KIND_ANY] % PERFC_N_RECENT] = *collection;
    self->last[PERFC_KIND_ANY] = self->last[collection->kind] = *collection;
    self->counts[PERFC_KIND_ANY]++;
    self->counts[collection->kind]++;
    self->induced += collection->induced;
    self->concurrent_ns += perfc_known_or (collection->concurrent_ns, 0);
    if (collection->kind == PERFC_KIND_BACKGROUND)
        self->open_background.index = 0;
}

void
perfc_ledger_add_stop (PerfcLedger *self, const PerfcStop *stop)
{
    perfc_histogram_add (&self->pauses[PERFC_KIND_ANY], stop->duration_ns);
    if (stop->n_shares == 0)
        perfc_histogram_add (&self->pauses[PERFC_KIND_OTHER], stop->duration_ns);
    for (int i = 0; i < stop->n_shares; i++) {
        const PerfcShare *share = &stop->shares[i];
        perfc_histogram_add (&self->pauses[share->collection.kind], share->pause_ns);
        if (share->ended)
            add_collection (self, &share->collection);
        else
            self->open_background = share->collection;
    }
    rank_stop (self, stop);
}

void
perfc_ledger_update_collection (PerfcLedger *self, const PerfcCollection *collection)
{
    for (PerfcKind kind = 0; kind < PERFC_N_KINDS; kind++)
        if (self->last[kind].index == collection->index)
            self->last[kind] = *collection;
    for (int back = 1; back <= perfc_ledger_n_recent (self); back++) {
        PerfcCollection *record = &self->recent[(self->counts[PERFC_KIND_ANY] - back) % PERFC_N_RECENT];
        if (record->index == collection->index) {
            *record = *collection;
            break;
        }
    }
}

void
perfc_ledger_update_stop (PerfcLedger *self, const PerfcStop *stop)
{
    for (int i = 0; i < stop->n_shares; i++) {
        if (stop->shares[i].ended)
            perfc_ledger_update_collection (self, &stop->shares[i].collection);
        else
            self->open_background = stop->shares[i].collection;
    }
    for (int i = 0; i < PERFC_N_WORST && self->worst[i].duration_ns >= stop->duration_ns; i++)
        if (self->worst[i].start_ns == stop->start_ns)
            self->worst[i] = perfc_stop_describe (stop);
}

int
perfc_ledger_n_recent (const PerfcLedger *self)
{
    return (int) CLAMP (self->counts[PERFC_KIND_ANY], 0, PERFC_N_RECENT);
}

const PerfcCollection *
perfc_ledger_recent (const PerfcLedger *self, int position)
{
    return &self->recent[(self->counts[PERFC_KIND_ANY] - perfc_ledger_n_recent (self) + position) %
                         PERFC_N_RECENT];
}

void
perfc_ledger_export (const PerfcLedger *self, PerfcMetricSink sink, void *data)
{
    const int64_t *counts = self->counts;
    const PerfcHistogram *stops = &self->pauses[PERFC_KIND_ANY];
    sink (PERFC_METRIC_GC_EPHEMERAL_COUNT, counts[PERFC_KIND_EPHEMERAL], data);
    sink (PERFC_METRIC_GC_FULL_BLOCKING_COUNT, counts[PERFC_KIND_FULL_BLOCKING], data);
    sink (PERFC_METRIC_GC_BACKGROUND_COUNT, counts[PERFC_KIND_BACKGROUND], data);
    sink (PERFC_METRIC_GC_MAJOR_COUNT,
          perfc_sum (counts[PERFC_KIND_FULL_BLOCKING], counts[PERFC_KIND_BACKGROUND]), data);
    sink (PERFC_METRIC_GC_INDUCED_COUNT, self->induced, data);
    sink (PERFC_METRIC_GC_CONCURRENT_NS, self->concurrent_ns, data);
    sink (PERFC_METRIC_GC_PAUSE_COUNT, stops->count, data);
    sink (PERFC_METRIC_GC_PAUSE_TOTAL_NS, stops->total_ns, data);
    /* With no pause these are a true 0: a limit on pauses holds for a program that never paused. */
    sink (PERFC_METRIC_GC_PAUSE_MAX_NS, stops->max_ns, data);
    sink (PERFC_METRIC_GC_PAUSE_P50_NS, perfc_known_or (perfc_histogram_percentile (stops, 50), 0), data);
    sink (PERFC_METRIC_GC_PAUSE_P99_NS, perfc_known_or (perfc_histogram_percentile (stops, 99), 0), data);
    sink (PERFC_METRIC_GC_EPHEMERAL_PAUSE_NS, self->pauses[PERFC_KIND_EPHEMERAL].total_ns, data);
    sink (PERFC_METRIC_GC_FULL_BLOCKING_PAUSE_NS, self->pauses[PERFC_KIND_FULL_BLOCKING].total_ns, data);
    sink (PERFC_METRIC_GC_BACKGROUND_PAUSE_NS, self->pauses[PERFC_KIND_BACKGROUND].total_ns, data);
    sink (PERFC_METRIC_GC_OTHER_PAUSE_NS, self->pauses[PERFC_KIND_OTHER].total_ns, data);
}
