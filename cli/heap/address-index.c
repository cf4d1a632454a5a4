#include "cli/heap/address-index.h"

/* 4 KiB: no page of this size is shared by two blocks of SGen's, so runs do not overlap. */
constexpr uint64_t PAGE_WORDS = 512;

typedef struct {
    uint64_t address; /* of the first object */
    uint32_t first_object, object_count;
} Run;

void
perfc_address_index_init (PerfcAddressIndex *self, uint32_t object_count)
{
    *self = (PerfcAddressIndex){ g_array_new (FALSE, FALSE, sizeof (Run)), g_new (uint16_t, object_count) };
}

void
perfc_address_index_clear (PerfcAddressIndex *self)
{
    g_clear_pointer (&self->runs, g_array_unref);
    g_clear_pointer (&self->offsets, g_free);
}

void
perfc_address_index_add (PerfcAddressIndex *self, uint32_t object, uint64_t address)
{
    Run *last = object > 0 ? &g_array_index (self->runs, Run, self->runs->len - 1) : nullptr;
    self->offsets[object] = (uint16_t) (address % PAGE_WORDS);
    if (last && last->address / PAGE_WORDS == address / PAGE_WORDS &&
        self->offsets[object] > self->offsets[object - 1])
        last->object_count++;
    else
        g_array_append_vals (self->runs, &(Run){ address, object, 1 }, 1);
}

static int
compare_runs (const void *first, const void *second)
{
    uint64_t a = ((const Run *) first)->address, b = ((const Run *) second)->address;
    return (a > b) - (a < b);
}

void
perfc_address_index_sort (PerfcAddressIndex *self)
{
    g_array_sort (self->runs, compare_runs);
}

/* The last run that starts at or before @address, or null. Most references lead near the one before. */
static const Run *
find_run (PerfcAddressIndex *self, uint64_t address)
{
    const Run *runs = (const void *) self->runs->data;
    guint index = self->previous_run, count = self->runs->len;
    if (count == 0 || address < runs[0].address)
        return nullptr;
    if (address < runs[index].address || (index + 1 < count && address >= runs[index + 1].address))
        for (index = 0; count > 1; count -= count / 2)
            index += runs[index + count / 2].address <= address ? count / 2 : 0;
    self->previous_run = index;
    return &runs[index];
}

uint32_t
perfc_address_index_find (PerfcAddressIndex *self, uint64_t address, const uint32_t *word_counts)
{
    const Run *run = find_run (self, address);
    if (!run)
        return PERFC_NO_NODE;
    uint64_t offset = address - run->address + run->address % PAGE_WORDS;
    uint32_t object = run->first_object;
    for (uint32_t count = run->object_count; count > 1; count -= count / 2)
        object += self->offsets[object + count / 2] <= offset ? count / 2 : 0;
    return offset - self->offsets[object] < (word_counts ? word_counts[object] : 1) ? object : PERFC_NO_NODE;
}
