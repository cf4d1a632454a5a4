/* The bytes that each thread has allocated, read from the counts that SGen keeps anyway. */
#pragma once

#include "counters/base/basics.h"

/* Finds those counts in Mono's private thread block. Call it on a thread that has allocated. */
bool perfc_allocated_locate (void);

/* @info is the block of a live thread, from mono_thread_info_current_unchecked. Unknown if the counts were not
 * found, or if the thread is just changing buffers. From another thread it may be one buffer, 4 KiB, too high.
 */
int64_t perfc_allocated_read (const void *info);

/* The next two are for the calling thread's own @info, once perfc_allocated_read has given a value. */

typedef struct {
    uintptr_t start, next;
    int64_t total;
} PerfcAllocationCursor;

/* Moves @cursor to the present, and returns the bytes allocated in between. @is_included tells whether those
 * include the newest @object, which they do if it is in the thread's buffer. */
int64_t perfc_allocated_advance (PerfcAllocationCursor *cursor, const void *info, const void *object,
                                 bool *is_included);

/* Has the allocation that covers the next @distance bytes leave the fast path, if it falls in the current
 * buffer. */
void perfc_allocated_set_trap (void *info, int64_t distance);
