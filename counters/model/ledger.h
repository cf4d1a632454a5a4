/* All that is kept about collections and pauses. Plain data of a fixed size that starts zeroed. */
#pragma once

#include "counters/model/collection.h"
#include "counters/model/histogram.h"
#include "counters/model/metrics.h"

constexpr int PERFC_N_RECENT = 256;
constexpr int PERFC_N_WORST = 16;

/* One stop of the world, named after its forced collection, or else the one with the largest share of it. */
typedef struct {
    int64_t duration_ns;
    int64_t suspend_ns;
    int64_t start_ns;
    int64_t start_unix_ns;
    int64_t index; /* unknown if the kind is PERFC_KIND_OTHER */
    int64_t kind;
    char reason[PERFC_REASON_SIZE];
    int64_t shared_with_index; /* the other collection in the same stop; unknown or 0 if there is none */
} PerfcPause;

typedef struct {
    int64_t counts[PERFC_N_KINDS]; /* of collections that have ended */
    int64_t induced;
    int64_t concurrent_ns;
    PerfcCollection last[PERFC_N_KINDS];
    PerfcCollection open_background;            /* index 0 if there is none */
    PerfcCollection recent[PERFC_N_RECENT];     /* a ring: the nth to end, from 0, is at n % PERFC_N_RECENT */
    PerfcPause worst[PERFC_N_WORST];            /* longest first; a duration of 0 ends the list */
    PerfcHistogram pauses[PERFC_N_PAUSE_KINDS]; /* whole stops under ANY, their shares under the rest */
} PerfcLedger;

PerfcPause perfc_stop_describe (const PerfcStop *stop);

void perfc_ledger_add_stop (PerfcLedger *self, const PerfcStop *stop);

/* Replaces the stored copies of @collection, which has ended, as when its sweep is logged. */
void perfc_ledger_update_collection (PerfcLedger *self, const PerfcCollection *collection);

/* The same for all of @stop, which must be the last that was added. */
void perfc_ledger_update_stop (PerfcLedger *self, const PerfcStop *stop);

/* The recent collections in the order in which they ended, the oldest at 0. */
int perfc_ledger_n_recent (const PerfcLedger *self);
const PerfcCollection *perfc_ledger_recent (const PerfcLedger *self, int position);

typedef void (*PerfcMetricSink) (PerfcMetric metric, int64_t value, void *data);

/* Gives @sink each metric that follows from the ledger. */
void perfc_ledger_export (const PerfcLedger *self, PerfcMetricSink sink, void *data);
