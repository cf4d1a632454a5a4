/* A validated private copy of a store's generation, and the transfer of its stacks to another. */
#pragma once

#include "counters/segment/store-writer.h"

/* Compaction may put a dropped frame and a leaf below a stack of the greatest depth. */
constexpr int PERFC_MAX_STORED_DEPTH = PERFC_MAX_DEPTH + 2;

/* @store is not trusted and may be changing. Null if generation @number has been overwritten or is corrupt. In
 * the result every id and offset is in range, and every string is terminated. Free it with g_free. */
PerfcGeneration *perfc_generation_copy (const PerfcStore *store, uint64_t number);

static inline const char *
perfc_generation_get_text (const PerfcGeneration *self, uint32_t symbol_id)
{
    return self->text + self->symbols[symbol_id].text_offset;
}

/* Remembers the ids that the entries of @source have in the current generation of @writer. */
typedef struct {
    const PerfcGeneration *source;
    PerfcStoreWriter *writer;
    uint32_t *symbol_ids, *stack_ids;
} PerfcImporter;

PerfcImporter perfc_importer_create (const PerfcGeneration *source, PerfcStoreWriter *writer);
void perfc_importer_clear (PerfcImporter *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PerfcImporter, perfc_importer_clear)

uint32_t perfc_import_symbol (PerfcImporter *self, uint32_t symbol_id);
uint32_t perfc_import_stack (PerfcImporter *self, uint32_t stack_id);
