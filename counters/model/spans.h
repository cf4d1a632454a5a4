/* Times nested spans of work on one thread, each without those inside it. It starts zeroed. */
#pragma once

#include "counters/base/basics.h"

constexpr int PERFC_MAX_SPANS = 32;

typedef struct {
    const void *key;
    uintptr_t frame;
    int64_t start_ns;
    int64_t closed_before_ns;
} PerfcSpan;

typedef struct {
    int depth;
    int64_t closed_ns; /* the own time of all spans that have closed */
    PerfcSpan open[PERFC_MAX_SPANS];
} PerfcSpans;

/* @frame is where the caller is on its stack, which grows downward. A span that was opened there or below is
 * over, though it never closed, and is forgotten. So is the outermost, if there is no room. */
void perfc_spans_open (PerfcSpans *self, const void *key, const void *frame, int64_t now_ns);

/* Closes the innermost span with @key, and forgets any inside it that never closed. Returns its own time and
 * sets @start_ns, or returns unknown if there is no such span. */
int64_t perfc_spans_close (PerfcSpans *self, const void *key, int64_t now_ns, int64_t *start_ns);
