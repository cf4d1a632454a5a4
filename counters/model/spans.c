#include "counters/model/spans.h"

#include <string.h>

void
perfc_spans_open (PerfcSpans *self, const void *key, const void *frame, int64_t now_ns)
{
    while (self->depth > 0 && self->open[self->depth - 1].frame <= (uintptr_t) frame)
        self->depth--;
    if (self->depth == PERFC_MAX_SPANS)
        memmove (self->open, self->open + 1, (size_t) --self->depth * sizeof *self->open);
    self->open[self->depth++] = (PerfcSpan){ key, (uintptr_t) frame, now_ns, self->closed_ns };
}

int64_t
perfc_spans_close (PerfcSpans *self, const void *key, int64_t now_ns, int64_t *start_ns)
{
    for (int depth = self->depth - 1; depth >= 0; depth--) {
        const PerfcSpan *span = &self->open[depth];
        if (span->key == key) {
            int64_t own_ns = now_ns - span->start_ns - (self->closed_ns - span->closed_before_ns);
            *start_ns = span->start_ns;
            self->closed_ns += own_ns;
            self->depth = depth;
            return own_ns;
        }
    }
    return PERFC_UNKNOWN;
}
