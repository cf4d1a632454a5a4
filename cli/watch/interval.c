#include "cli/watch/interval.h"

#include "cli/analysis/trend.h"

int64_t
perfc_interval_growth (const PerfcInterval *self, PerfcMetric metric)
{
    return perfc_excess (self->after->metrics[metric], self->before ? self->before->metrics[metric] : 0);
}

/* Unknown if the process has taken no sample. */
static int64_t
last_sampled (const PerfcSnapshot *snapshot, PerfcMetric metric)
{
    const PerfcHistory *history = &snapshot->history;
    return history->count > 0 ? perfc_sample_get (&history->samples[history->count - 1], metric)
                              : PERFC_UNKNOWN;
}

static int64_t
sampled_growth (const PerfcInterval *self, PerfcMetric metric)
{
    return perfc_excess (last_sampled (self->after, metric),
                         self->before ? last_sampled (self->before, metric) : 0);
}

double
perfc_interval_rate (const PerfcInterval *self, PerfcMetric metric)
{
    /* The slot of allocated bytes also moves at each collection, with no time beside it. A sample has both. */
    bool sampled = metric == PERFC_METRIC_PROCESS_CPU_NS || metric == PERFC_METRIC_GC_ALLOCATED_BYTES;
    int64_t amount = sampled ? sampled_growth (self, metric) : perfc_interval_growth (self, metric);
    int64_t ns = sampled ? sampled_growth (self, PERFC_METRIC_PROCESS_WALL_NS) : self->elapsed_ns;
    if (metric == PERFC_METRIC_GC_PAUSE_TOTAL_NS) /* elapsed_ns is timed just after the snapshots. */
        amount = MIN (amount, ns);
    return amount >= 0 && ns > 0 ? (double) amount * PERFC_SECOND / (double) ns : -1;
}

PerfcLabel
perfc_interval_rate_label (const PerfcInterval *self, PerfcMetric metric)
{
    double rate = perfc_interval_rate (self, metric);
    PerfcUnit unit = perfc_metrics[metric].unit;
    int64_t rounded = rate >= 0 && rate < (double) INT64_MAX ? (int64_t) (rate + 0.5) : PERFC_UNKNOWN;
    PerfcLabel label =
        unit == PERFC_UNIT_NS ? perfc_percentage (rounded, PERFC_SECOND) : perfc_label (rounded, unit);
    if (unit == PERFC_UNIT_COUNT && rate > 0 && rate < 9.95)
        g_ascii_formatd (label.text, sizeof label.text, rate < 0.095 ? "%.1g" : "%.1f", rate);
    return label;
}

static bool
is_ranked (const PerfcLedger *ledger, const PerfcPause *pause)
{
    for (int i = 0; i < PERFC_N_WORST; i++)
        if (ledger->worst[i].start_ns == pause->start_ns && ledger->worst[i].duration_ns == pause->duration_ns)
            return true;
    return false;
}

/* -1 if no pause of this kind ended. */
static int
top_new_bucket (const PerfcLedger *before, const PerfcLedger *after, PerfcKind kind)
{
    int bucket = PERFC_N_BUCKETS - 1;
    while (bucket >= 0 && after->pauses[kind].buckets[bucket] <= before->pauses[kind].buckets[bucket])
        bucket--;
    return bucket;
}

static void
consider (PerfcPause *longest, const PerfcLedger *before, const PerfcCollection *collection)
{
    /* The first pause of a background collection may belong to an earlier interval. */
    for (int i = collection->index == before->open_background.index; i < 2; i++) {
        if (collection->index > 0 && collection->kind == longest->kind &&
            collection->pauses_ns[i] > longest->duration_ns) {
            longest->duration_ns = collection->pauses_ns[i];
            longest->index = collection->index;
        }
    }
}

/* The longest part of a pause that was charged to one collection, as far as the records still tell. */
static PerfcPause
longest_share (const PerfcLedger *before, const PerfcLedger *after)
{
    PerfcPause longest = { .index = PERFC_UNKNOWN };
    int top = -1;
    for (PerfcKind kind = PERFC_KIND_EPHEMERAL; kind < PERFC_N_PAUSE_KINDS; kind++) {
        int bucket = top_new_bucket (before, after, kind);
        longest.kind = bucket > top ? kind : longest.kind;
        top = MAX (top, bucket);
    }
    int n_recent = perfc_ledger_n_recent (after);
    int64_t n_ended = after->counts[PERFC_KIND_ANY] - before->counts[PERFC_KIND_ANY];
    for (int i = n_recent - (int) CLAMP (n_ended, 0, n_recent); i < n_recent; i++)
        consider (&longest, before, perfc_ledger_recent (after, i));
    consider (&longest, before, &after->open_background);
    if (perfc_histogram_bucket (longest.duration_ns) != top)
        longest.index = PERFC_UNKNOWN;
    return longest;
}

/* Names @pause after a forced collection that began where the pause's own collection ended. */
static void
prefer_forced_collection (PerfcPause *pause, const PerfcLedger *ledger)
{
    for (int i = 1; i < perfc_ledger_n_recent (ledger); i++) {
        const PerfcCollection *first = perfc_ledger_recent (ledger, i - 1),
                              *second = perfc_ledger_recent (ledger, i);
        if (first->index == pause->index && second->induced && second->start_ns == first->end_ns) {
            pause->index = second->index;
            pause->kind = second->kind;
            return;
        }
    }
}

static PerfcPause
find_worst_ended_pause (const PerfcInterval *self)
{
    const PerfcLedger *after = &self->after->gc;
    if (!perfc_is_known (self->after->metrics[PERFC_METRIC_GC_PAUSE_COUNT]))
        return (PerfcPause){ .duration_ns = PERFC_UNKNOWN };
    for (int i = 0; i < PERFC_N_WORST && after->worst[i].duration_ns > 0; i++)
        if (!self->before || !is_ranked (&self->before->gc, &after->worst[i]))
            return after->worst[i];

    int bucket = self->before ? top_new_bucket (&self->before->gc, after, PERFC_KIND_ANY) : -1;
    if (bucket < 0)
        return (PerfcPause){ .duration_ns = 0 };
    PerfcPause worst = longest_share (&self->before->gc, after);
    if (perfc_histogram_bucket (worst.duration_ns) != bucket) {
        int64_t all_ns = perfc_excess (after->pauses[PERFC_KIND_ANY].total_ns,
                                       self->before->gc.pauses[PERFC_KIND_ANY].total_ns);
        worst.duration_ns = MIN (perfc_histogram_bucket_middle (bucket), all_ns);
    }
    prefer_forced_collection (&worst, after);
    return worst;
}

PerfcPause
perfc_interval_worst_pause (const PerfcInterval *self)
{
    PerfcPause worst = find_worst_ended_pause (self);
    int64_t current_ns = perfc_snapshot_get_current_pause_ns (self->after);
    if (current_ns > MAX (worst.duration_ns, 0))
        return (PerfcPause){ .duration_ns = current_ns, .index = PERFC_UNKNOWN, .kind = PERFC_KIND_ANY };
    return worst;
}
