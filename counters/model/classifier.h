/* Turns a collector's events into stops and collections. A pure state machine that starts zeroed: it takes no
 * lock, reads no clock and allocates nothing, so it may run with the world stopped. */
#pragma once

#include "counters/model/collection.h"

typedef struct {
    PerfcStop stop;
    PerfcCollection background; /* the open one, between its two pauses; index 0 if none */
    int64_t last_index;
    int64_t charged_until_ns;
    int64_t total_pause_ns;
    int64_t background_paused_ns; /* its first pause, and the stops that came after it */
    bool stopped;
} PerfcClassifier;

void perfc_classifier_stop_begins (PerfcClassifier *self, int64_t now_ns, int64_t unix_ns);
void perfc_classifier_threads_stopped (PerfcClassifier *self, int64_t now_ns);
void perfc_classifier_collection_starts (PerfcClassifier *self, PerfcKind kind);
void perfc_classifier_collection_ends (PerfcClassifier *self, PerfcKind kind, int64_t now_ns);

/* Returns the stop, or null if its beginning was not seen. Until the next stop begins the caller may add
 * reasons and sizes to it; a background collection keeps what is added to its first share. */
PerfcStop *perfc_classifier_stop_ends (PerfcClassifier *self, int64_t now_ns);

/* The collection that served a request to collect: the one that the stop began with, unless that was only an
 * open background collection that had to finish first. Null if the stop had none. */
PerfcShare *perfc_stop_requested_share (PerfcStop *stop);
