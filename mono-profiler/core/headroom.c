#include "mono-profiler/core/headroom.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

constexpr int ENOUGH_BYTES = 8 << 20; /* for the largest report */

/* A thread for which glibc could not map an arena gets a whole page for each block. */
static bool
has_arena (void)
{
    void *block = malloc (1);
    bool small = block && malloc_usable_size (block) < (size_t) getpagesize () / 2;
    free (block);
    return small;
}

bool
perfc_has_headroom (void)
{
    /* Pages that are never touched cost nothing, but count against every limit that makes malloc fail. */
    void *probe = mmap (nullptr, ENOUGH_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return probe != MAP_FAILED && munmap (probe, ENOUGH_BYTES) == 0 && has_arena ();
}
