#include "counters/model/classifier.h"

void
perfc_classifier_stop_begins (PerfcClassifier *self, int64_t now_ns, int64_t unix_ns)
{
    for (int i = 0; i < self->stop.n_shares; i++)
        if (!self->stop.shares[i].ended)
            self->background = self->stop.shares[i].collection;

    self->stop.start_ns = now_ns;
    self->stop.start_unix_ns = unix_ns;
    self->stop.suspend_ns = 0;
    self->stop.n_shares = 0;
    self->charged_until_ns = now_ns;
    self->stopped = true;
}

void
perfc_classifier_threads_stopped (PerfcClassifier *self, int64_t now_ns)
{
    if (self->stopped)
        self->stop.suspend_ns = now_ns - self->stop.start_ns;
}

static PerfcCollection
new_collection (PerfcClassifier *self, PerfcKind kind)
{
    return (PerfcCollection){
        .index = ++self->last_index,
        .kind = kind,
        .generation = kind != PERFC_KIND_EPHEMERAL,
        .start_ns = self->charged_until_ns,
        .start_unix_ns = self->stop.start_unix_ns + (self->charged_until_ns - self->stop.start_ns),
        .end_ns = PERFC_UNKNOWN,
        .pauses_ns = { PERFC_UNKNOWN, PERFC_UNKNOWN },
        .total_pause_ns = PERFC_UNKNOWN,
        .pinned_objects = PERFC_UNKNOWN,
        .promoted_bytes = PERFC_UNKNOWN,
        .heap_used_bytes = PERFC_UNKNOWN,
        .heap_committed_bytes = PERFC_UNKNOWN,
        .major_used_bytes = PERFC_UNKNOWN,
        .los_used_bytes = PERFC_UNKNOWN,
    };
}

/* Mono does at most three things in one stop. Any beyond the limit would be charged to the last share. */
static bool
has_room (const PerfcClassifier *self)
{
    return self->stopped && self->stop.n_shares < PERFC_MAX_SHARES;
}

void
perfc_classifier_collection_starts (PerfcClassifier *self, PerfcKind kind)
{
    if (has_room (self))
        self->stop.shares[self->stop.n_shares++] = (PerfcShare){ .collection = new_collection (self, kind) };
}

static void
resume_background (PerfcClassifier *self)
{
    PerfcCollection *collection = &self->background;
    if (collection->index != 0) {
        collection->concurrent_ns = self->stop.start_ns - collection->start_ns - self->background_paused_ns;
    } else { /* It began before the module was loaded. */
        *collection = new_collection (self, PERFC_KIND_BACKGROUND);
        collection->concurrent_ns = PERFC_UNKNOWN;
    }
    self->stop.shares[self->stop.n_shares++] = (PerfcShare){ .collection = *collection };
    collection->index = 0;
}

static void
charge_last_share (PerfcClassifier *self, int64_t now_ns)
{
    self->stop.shares[self->stop.n_shares - 1].pause_ns += now_ns - self->charged_until_ns;
    self->charged_until_ns = now_ns;
}

void
perfc_classifier_collection_ends (PerfcClassifier *self, PerfcKind kind, int64_t now_ns)
{
    if (kind == PERFC_KIND_BACKGROUND && has_room (self))
        resume_background (self);
    if (!self->stopped || self->stop.n_shares == 0)
        return;
    self->stop.shares[self->stop.n_shares - 1].ended = true;
    charge_last_share (self, now_ns);
}

PerfcStop *
perfc_classifier_stop_ends (PerfcClassifier *self, int64_t now_ns)
{
    PerfcStop *stop = &self->stop;
    if (!self->stopped)
        return nullptr;
    self->stopped = false;
    stop->duration_ns = now_ns - stop->start_ns;
    self->background_paused_ns += stop->duration_ns;
    self->total_pause_ns += stop->duration_ns;
    if (stop->n_shares == 0)
        return stop;

    charge_last_share (self, now_ns);
    stop->shares[0].collection.suspend_ns += stop->suspend_ns;
    int64_t share_end_ns = stop->start_ns;
    for (int i = 0; i < stop->n_shares; i++) {
        PerfcShare *share = &stop->shares[i];
        int64_t *pauses_ns = share->collection.pauses_ns;
        pauses_ns[perfc_is_known (pauses_ns[0])] = share->pause_ns;
        share_end_ns += share->pause_ns;
        share->collection.total_pause_ns = self->total_pause_ns - (now_ns - share_end_ns);
        if (share->ended)
            share->collection.end_ns = share_end_ns;
        else
            self->background_paused_ns = share->pause_ns;
    }
    return stop;
}

PerfcShare *
perfc_stop_requested_share (PerfcStop *stop)
{
    if (stop->n_shares == 0)
        return nullptr;
    return &stop->shares[stop->n_shares > 1 && stop->shares[0].collection.kind == PERFC_KIND_BACKGROUND];
}
