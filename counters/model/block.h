/* MonoPerfCounters, the block of signed 32- and 64-bit fields that PerformanceCounter reads. */
#pragma once

#include "counters/model/metrics.h"

typedef struct {
#define PERFC_FIELD(name, bits, writer, metric) int##bits##_t name;
#include "counters/model/block-fields.h"
#undef PERFC_FIELD
} MonoPerfCounters;

static_assert (offsetof (MonoPerfCounters, exceptions_thrown) == 16, "Mono's layout");
static_assert (offsetof (MonoPerfCounters, gc_collections0) == 40, "Mono's layout");
static_assert (offsetof (MonoPerfCounters, gc_gen0size) == 64, "Mono's layout");
static_assert (offsetof (MonoPerfCounters, gc_total_bytes) == 112, "Mono's layout");
static_assert (offsetof (MonoPerfCounters, remoting_calls) == 144, "Mono's layout");
static_assert (offsetof (MonoPerfCounters, loader_classes) == 168, "Mono's layout");
static_assert (offsetof (MonoPerfCounters, thread_contentions) == 204, "Mono's layout");
static_assert (offsetof (MonoPerfCounters, interop_num_ccw) == 232, "Mono's layout");
static_assert (offsetof (MonoPerfCounters, threadpool_threads) == 264, "Mono's layout");
static_assert (offsetof (MonoPerfCounters, threadpool_workitems) == 272, "Mono's layout");
static_assert (sizeof (MonoPerfCounters) == 296, "Mono's layout");

typedef enum {
#define PERFC_FIELD(name, ...) PERFC_FIELD_##name,
#include "counters/model/block-fields.h"
#undef PERFC_FIELD
    PERFC_N_FIELDS
} PerfcField;

typedef enum {
    PERFC_WRITER_NOBODY,
    PERFC_WRITER_MONO,
    PERFC_WRITER_BOEHM,
    PERFC_WRITER_PERFC,
} PerfcWriter;

typedef struct {
    const char *name;
    size_t offset;
    int bits;
    PerfcWriter writer;
    PerfcMetric metric;
} PerfcFieldInfo;

extern const PerfcFieldInfo perfc_fields[PERFC_N_FIELDS];

/* NOBODY, MONO or PERFC. */
PerfcWriter perfc_field_writer (PerfcField field, bool boehm);

/* Each access is atomic. A value too wide for its field wraps. */
int64_t perfc_block_get (const MonoPerfCounters *block, PerfcField field);
void perfc_block_set (MonoPerfCounters *block, PerfcField field, int64_t value);
void perfc_block_copy (MonoPerfCounters *to, const MonoPerfCounters *from);

/* Writes the field's metric for PerformanceCounter, which reads an unsigned 32 bits of any field: a size stops
 * at 4 GiB - 1, and a running total wraps so that rates stay right. An unknown @value is left out. */
void perfc_block_show (MonoPerfCounters *block, PerfcField field, int64_t value);

/* A field as perfc reports it: in a 32-bit field a size stops at INT32_MAX and a running total wraps.
 * @monos is a copy of Mono's own block, or null. @value is that of the field's metric. */
int64_t perfc_block_report (PerfcField field, bool boehm, const MonoPerfCounters *monos, int64_t value);
