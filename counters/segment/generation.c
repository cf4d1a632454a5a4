#include "counters/segment/generation.h"

#include "counters/base/ordering.h"

static bool
is_in_range (int64_t value, int64_t minimum, int64_t maximum)
{
    return value >= minimum && value <= maximum;
}

static bool
are_symbols_valid (const PerfcGeneration *self)
{
    bool valid = self->text[self->text_size - 1] == '\0';
    for (uint32_t id = 0; valid && id < self->symbol_count; id++) {
        const PerfcStoredSymbol *symbol = &self->symbols[id];
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the symbols were copied in */
        valid = symbol->text_offset < self->text_size && symbol->work < PERFC_N_WORKS &&
                (symbol->module_id == PERFC_SYMBOL_NONE ||
                 (symbol->module_id < id && self->symbols[symbol->module_id].module_id == PERFC_SYMBOL_NONE));
    }
    return valid;
}

static bool
are_nodes_valid (const PerfcGeneration *self)
{
    g_autofree uint16_t *depths = g_new0 (uint16_t, (size_t) self->node_count);
    bool valid = self->nodes[PERFC_EMPTY_STACK].frame.method_id == PERFC_SYMBOL_NONE;
    for (uint32_t id = 1; valid && id < self->node_count; id++) {
        const PerfcStoredNode *node = &self->nodes[id];
        valid = node->parent_id < id && node->frame.method_id < self->symbol_count &&
                (depths[id] = (uint16_t) (depths[node->parent_id] + 1)) <= PERFC_MAX_STORED_DEPTH;
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses the cleanup attribute */
    return valid;
}

static bool
are_rows_valid (const PerfcGeneration *self)
{
    bool valid = true;
    for (const PerfcStoredStack *row = self->rows; valid && row < self->rows + self->row_count; row++)
        valid = row->kind < PERFC_N_PROFILE_KINDS && row->stack_id < self->node_count &&
                row->type_id < self->symbol_count && row->amount.weight >= 0 && row->amount.count >= 0;
    return valid;
}

#define COPY_ARRAY(array, count)                                                                               \
    perfc_sequence_copy (self->array, source->array, ((size_t) (count) * sizeof *self->array + 7) & -(size_t) 8)

PerfcGeneration *
perfc_generation_copy (const PerfcStore *store, uint64_t number)
{
    const PerfcGeneration *source = &store->generations[number % 2];
    if (number == 0 || perfc_observe (&source->number) != number)
        return nullptr;
    g_autofree PerfcGeneration *self = g_try_new (PerfcGeneration, 1);
    if (!self)
        return nullptr;
    /* In this order, whatever an entry refers to has been published. */
    self->number = number;
    self->row_count = perfc_observe (&source->row_count);
    self->node_count = perfc_observe (&source->node_count);
    self->symbol_count = perfc_observe (&source->symbol_count);
    self->text_size = perfc_observe (&source->text_size);
    if (!is_in_range (self->row_count, 0, PERFC_STORE_ROWS) ||
        !is_in_range (self->node_count, 1, PERFC_STORE_NODES) ||
        !is_in_range (self->symbol_count, PERFC_N_FIXED_SYMBOLS, PERFC_STORE_SYMBOLS) ||
        !is_in_range (self->text_size, 1, PERFC_STORE_TEXT))
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses the cleanup attribute */
        return nullptr;
    COPY_ARRAY (rows, self->row_count);
    COPY_ARRAY (nodes, self->node_count);
    COPY_ARRAY (symbols, self->symbol_count);
    COPY_ARRAY (text, self->text_size);
    bool valid = perfc_sequence_holds (&source->number, number) && are_symbols_valid (self) &&
                 are_nodes_valid (self) && are_rows_valid (self);
    return valid ? g_steal_pointer (&self) : nullptr;
}

PerfcImporter
perfc_importer_create (const PerfcGeneration *source, PerfcStoreWriter *writer)
{
    return (PerfcImporter){ source, writer, g_new0 (uint32_t, (size_t) source->symbol_count),
                            g_new0 (uint32_t, (size_t) source->node_count) };
}

void
perfc_importer_clear (PerfcImporter *self)
{
    g_clear_pointer (&self->symbol_ids, g_free);
    g_clear_pointer (&self->stack_ids, g_free);
}

static uint32_t
import_symbol_in_module (PerfcImporter *self, uint32_t symbol_id, uint32_t imported_module_id)
{
    const PerfcStoredSymbol *symbol = &self->source->symbols[symbol_id];
    if (symbol_id != PERFC_SYMBOL_NONE && self->symbol_ids[symbol_id] == PERFC_SYMBOL_NONE)
        self->symbol_ids[symbol_id] = perfc_store_intern_symbol (
            self->writer, (PerfcSymbol){ perfc_generation_get_text (self->source, symbol_id), symbol->work,
                                         imported_module_id, symbol->token });
    return self->symbol_ids[symbol_id];
}

uint32_t
perfc_import_symbol (PerfcImporter *self, uint32_t symbol_id)
{
    uint32_t module_id =
        import_symbol_in_module (self, self->source->symbols[symbol_id].module_id, PERFC_SYMBOL_NONE);
    return import_symbol_in_module (self, symbol_id, module_id);
}

uint32_t
perfc_import_stack (PerfcImporter *self, uint32_t stack_id)
{
    uint32_t missing_ids[PERFC_MAX_STORED_DEPTH];
    int missing_count = 0;
    for (; stack_id != PERFC_EMPTY_STACK && self->stack_ids[stack_id] == PERFC_EMPTY_STACK;
         stack_id = self->source->nodes[stack_id].parent_id)
        missing_ids[missing_count++] = stack_id;

    uint32_t imported_id = self->stack_ids[stack_id];
    while (missing_count-- > 0) {
        PerfcFrame frame = self->source->nodes[missing_ids[missing_count]].frame;
        frame.method_id = perfc_import_symbol (self, frame.method_id);
        imported_id = perfc_store_intern_frame (self->writer, imported_id, frame);
        self->stack_ids[missing_ids[missing_count]] = imported_id;
    }
    return imported_id;
}
