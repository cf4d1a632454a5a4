#include "mono-profiler/core/mirror.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mono-profiler/core/family.h"

/* The start of Mono's shared area. */
typedef struct {
    char unrelated[20];
    uint16_t block_offset;
    uint16_t block_size;
} AreaHeader;

static MonoPerfCounters *block;

const MonoPerfCounters *
perfc_mirror_block (void)
{
    return perfc_observe (&block);
}

/* mono_shared_area would make a new area. Nor will the file do: a Mono in another pid namespace may have
 * deleted it, or put its own there. Only the mapping is surely the runtime's. */
static AreaHeader *
find_area (void)
{
    FILE *maps = fopen ("/proc/self/maps", "re");
    if (!maps)
        return nullptr;
    g_autofree char *name = g_strdup_printf ("/shm/mono.%d", getpid ());
    char line[512];
    void *area = nullptr;
    while (!area && fgets (line, sizeof line, maps)) {
        const char *found = strstr (line, name);
        if (found && g_ascii_isspace (found[strlen (name)]) && strstr (line, " rw-s 00000000 "))
            area = GSIZE_TO_POINTER (g_ascii_strtoull (line, nullptr, 16));
    }
    fclose (maps);
    return area;
}

static void
start (void)
{
    AreaHeader *area = find_area ();
    /* Other revisions of Mono have another size, and another order of fields. */
    if (!area || area->block_size != sizeof *block || area->block_offset % 8 != 0 ||
        area->block_offset + area->block_size > getpagesize ())
        return;
    perfc_publish (&block, (MonoPerfCounters *) G_STRUCT_MEMBER_P (area, area->block_offset));

    bool boehm = perfc_mono_is_boehm ();
    for (PerfcField field = 0; field < PERFC_N_FIELDS; field++)
        if (perfc_field_writer (field, boehm) == PERFC_WRITER_PERFC)
            perfc_record_mirror_field (block, field);
}

/* Adds what one of Mono's wrapping 32-bit totals has gained. */
static void
follow_total (PerfcMetric metric, PerfcField field)
{
    int64_t total = perfc_known_or (perfc_metric_get (metric), 0);
    perfc_metric_set (metric, total + (uint32_t) (perfc_block_get (block, field) - total));
}

static void
refresh (void)
{
    if (!block)
        return;
    perfc_block_copy (&perfc_record.segment->monos_block, block);
    perfc_publish (&perfc_record.segment->has_monos_block, true);
    follow_total (PERFC_METRIC_JIT_IL_BYTES, PERFC_FIELD_jit_bytes);
    follow_total (PERFC_METRIC_THREADPOOL_STARTED, PERFC_FIELD_threadpool_threads);
    follow_total (PERFC_METRIC_THREADPOOL_WORK_ITEMS, PERFC_FIELD_threadpool_workitems);
    perfc_metric_set (PERFC_METRIC_GC_HANDLES,
                      perfc_excess (perfc_block_get (block, PERFC_FIELD_gc_num_handles),
                                    perfc_load (&perfc_record.own_handle_count)));
}

const PerfcFamily perfc_mirror_family = { .start = start, .refresh = refresh };
