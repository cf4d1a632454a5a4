#include "mono-profiler/runtime/internal/allocated.h"

#include <sys/mman.h>
#include <unistd.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/thread-info-header.h"
#include "mono-profiler/runtime/mono-api.h"

/* The end of SgenThreadInfo. What comes before it differs between builds, so its place is found by looking for
 * the words that give the same answer as GC.GetAllocatedBytesForCurrentThread. */
typedef struct {
    uintptr_t start;
    uintptr_t next;
    uintptr_t scan_end;
    uintptr_t end;
    int64_t retired_bytes;
} Buffer;

constexpr size_t SEARCH_BYTES = PERFC_THREAD_INFO_SEARCH_WORDS * sizeof (void *);
constexpr int READ_ATTEMPTS = 4;

static size_t buffer_offset;

static int64_t
read_buffer (const Buffer *buffer)
{
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        int64_t retired = perfc_observe (&buffer->retired_bytes);
        uintptr_t start = perfc_observe (&buffer->start), next = perfc_observe (&buffer->next),
                  end = perfc_observe (&buffer->end);
        /* The owner writes these one by one when it takes a new buffer, and so does a collection. */
        if (start <= next && next <= end && end - start <= G_MAXINT32 && retired >= 0 &&
            start == perfc_observe (&buffer->start) && retired == perfc_load (&buffer->retired_bytes))
            return perfc_sum (retired, (int64_t) (next - start));
    }
    return PERFC_UNKNOWN;
}

int64_t
perfc_allocated_read (const void *info)
{
    size_t offset = perfc_load (&buffer_offset);
    return offset && info ? read_buffer (G_STRUCT_MEMBER_P (info, offset)) : PERFC_UNKNOWN;
}

/* An object outside the buffer may be missing from SGen's count, so its size is left to the caller. */
int64_t
perfc_allocated_advance (PerfcAllocationCursor *cursor, const void *info, const void *object, bool *is_included)
{
    const Buffer *buffer = G_STRUCT_MEMBER_P (info, buffer_offset);
    uintptr_t start = perfc_load (&buffer->start), next = perfc_load (&buffer->next);
    PerfcAllocationCursor previous = *cursor;
    *cursor =
        (PerfcAllocationCursor){ start, next, perfc_load (&buffer->retired_bytes) + (int64_t) (next - start) };
    *is_included = (uintptr_t) object >= start && (uintptr_t) object < next;
    if (*is_included)
        return MAX (cursor->total - previous.total, 0);
    return start == previous.start && next > previous.next ? (int64_t) (next - previous.next) : 0;
}

void
perfc_allocated_set_trap (void *info, int64_t distance)
{
    Buffer *buffer = G_STRUCT_MEMBER_P (info, buffer_offset);
    uintptr_t limit = perfc_load (&buffer->scan_end), trap = perfc_load (&buffer->next) + (uintptr_t) distance;
    /* Under preemptive suspend, a collection may clear the buffer at any moment. */
    if (trap < limit)
        __atomic_compare_exchange_n (&buffer->scan_end, &limit, trap, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

/* How much of the search range may be read, should the words not be there. */
static size_t
readable_bytes (char *info)
{
    size_t page_size = (size_t) getpagesize (), size = page_size - (uintptr_t) info % page_size;
    unsigned char resident;
    while (size < SEARCH_BYTES && mincore (info + size, 1, &resident) == 0)
        size += page_size;
    return MIN (size, SEARCH_BYTES);
}

bool
perfc_allocated_locate (void)
{
    MonoClass *gc = mono.class_from_name (mono.get_corlib (), "System", "GC");
    MonoMethod *method =
        gc ? mono.class_get_method_from_name (gc, "GetAllocatedBytesForCurrentThread", 0) : nullptr;
    int64_t (*ask) (void) = method ? (int64_t (*) (void)) mono.lookup_internal_call (method) : nullptr;
    char *info = mono.thread_info_current_unchecked ();
    int64_t answer = ask && info ? ask () : 0;
    if (answer <= 0)
        return false;

    size_t limit = readable_bytes (info);
    for (size_t offset = sizeof (void *); offset + sizeof (Buffer) <= limit; offset += sizeof (void *)) {
        const Buffer *buffer = G_STRUCT_MEMBER_P (info, offset);
        if (read_buffer (buffer) == answer && buffer->start <= buffer->scan_end &&
            buffer->scan_end <= buffer->end) {
            perfc_store (&buffer_offset, offset);
            return true;
        }
    }
    return false;
}
