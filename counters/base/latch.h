/* Data of many fields with one writer at a time, whose readers neither wait nor see half an update.
 *
 * There are two copies, and each change is made to both in turn while readers are sent to the other. A writer
 * that is stopped or killed at any point leaves one copy whole. It starts zeroed. */
#pragma once

#include "counters/base/basics.h"

#define PERFC_LATCHED(type)                                                                                    \
    struct {                                                                                                   \
        uint64_t sequence;                                                                                     \
        type copies[2];                                                                                        \
    }

/* Runs twice for one change, so it may depend only on its arguments. */
typedef void (*PerfcLatchUpdate) (void *copy, const void *change);

#define perfc_latch_update(latch, update, change)                                                              \
    perfc_latch_update_copies (&(latch)->sequence, (latch)->copies, sizeof (latch)->copies[0], update, change)

/* Copies @size bytes from @offset to @out; both are multiples of 8. False only if a writer outran many
 * attempts. */
#define perfc_latch_read_part(latch, offset, size, out)                                                        \
    perfc_latch_read_copies (&(latch)->sequence, (latch)->copies, sizeof (latch)->copies[0], offset, size, out)

#define perfc_latch_read(latch, out) perfc_latch_read_part (latch, 0, sizeof (latch)->copies[0], out)

/* For the writer alone, between its own updates. */
#define perfc_latch_peek(latch) (&(latch)->copies[0])

void perfc_latch_update_copies (uint64_t *sequence, void *copies, size_t copy_size, PerfcLatchUpdate update,
                                const void *change);
bool perfc_latch_read_copies (const uint64_t *sequence, const void *copies, size_t copy_size, size_t offset,
                              size_t size, void *out);
