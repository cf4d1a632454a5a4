#include "counters/base/latch.h"

#include <string.h>

#include "counters/base/ordering.h"

constexpr int MAX_ATTEMPTS = 20000;

void
perfc_latch_update_copies (uint64_t *sequence, void *copies, size_t copy_size, PerfcLatchUpdate update,
                           const void *change)
{
    perfc_sequence_step (sequence);
    update (copies, change);
    perfc_sequence_step (sequence);
    update ((char *) copies + copy_size, change);
}

bool
perfc_latch_read_copies (const uint64_t *sequence, const void *copies, size_t copy_size, size_t offset,
                         size_t size, void *out)
{
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        uint64_t seen = perfc_observe (sequence);
        if (seen == 0) { /* Reading a page that was never written would cost a fault. */
            memset (out, 0, size);
            return true;
        }
        perfc_sequence_copy (out, (const char *) copies + (seen % 2) * copy_size + offset, size);
        if (perfc_sequence_holds (sequence, seen))
            return true;
    }
    return false;
}
