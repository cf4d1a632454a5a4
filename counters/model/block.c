#include "counters/model/block.h"

#include "counters/base/ordering.h"

const PerfcFieldInfo perfc_fields[PERFC_N_FIELDS] = {
#define PERFC_FIELD(name, bits, writer, metric)                                                                \
    { #name, offsetof (MonoPerfCounters, name), bits, PERFC_WRITER_##writer, PERFC_METRIC_##metric },
#include "counters/model/block-fields.h"
#undef PERFC_FIELD
};

PerfcWriter
perfc_field_writer (PerfcField field, bool boehm)
{
    PerfcWriter writer = perfc_fields[field].writer;
    if (writer == PERFC_WRITER_BOEHM)
        return boehm ? PERFC_WRITER_MONO : PERFC_WRITER_PERFC;
    return writer;
}

static int32_t
wrap (int64_t value)
{
    return (int32_t) (uint32_t) value;
}

static int64_t
saturate_size (PerfcField field, int64_t value, int64_t most)
{
    return perfc_metrics[perfc_fields[field].metric].is_counter ? value : MIN (value, most);
}

int64_t
perfc_block_get (const MonoPerfCounters *block, PerfcField field)
{
    const void *address = (const char *) block + perfc_fields[field].offset;
    if (perfc_fields[field].bits == 32)
        return perfc_load ((const int32_t *) address);
    return perfc_load ((const int64_t *) address);
}

void
perfc_block_set (MonoPerfCounters *block, PerfcField field, int64_t value)
{
    void *address = (char *) block + perfc_fields[field].offset;
    if (perfc_fields[field].bits == 32)
        perfc_store ((int32_t *) address, wrap (value));
    else
        perfc_store ((int64_t *) address, value);
}

void
perfc_block_copy (MonoPerfCounters *to, const MonoPerfCounters *from)
{
    for (PerfcField field = 0; field < PERFC_N_FIELDS; field++)
        perfc_block_set (to, field, perfc_block_get (from, field));
}

void
perfc_block_show (MonoPerfCounters *block, PerfcField field, int64_t value)
{
    if (perfc_is_known (value))
        perfc_block_set (block, field, saturate_size (field, value, UINT32_MAX));
}

int64_t
perfc_block_report (PerfcField field, bool boehm, const MonoPerfCounters *monos, int64_t value)
{
    if (monos && perfc_field_writer (field, boehm) == PERFC_WRITER_MONO)
        return perfc_block_get (monos, field);
    if (!perfc_is_known (value) || perfc_fields[field].bits == 64)
        return value;
    return wrap (saturate_size (field, value, INT32_MAX));
}
