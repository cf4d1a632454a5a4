#include "counters/segment/store-writer.h"

#include <string.h>

#include "counters/base/ordering.h"
#include "counters/model/table.h"
#include "counters/segment/section.h"

constexpr int MAX_ROW_FRAMES = 1 << 20;
/* What one event can add: a method and a module for each frame, and a type. */
constexpr int SYMBOLS_PER_EVENT = 2 * PERFC_MAX_DEPTH + 1;

static guint
hash_symbol (const void *data)
{
    const PerfcSymbol *symbol = data;
    return g_str_hash (symbol->text) + symbol->token;
}

static gboolean
are_symbols_equal (const void *first, const void *second)
{
    const PerfcSymbol *a = first, *b = second;
    return a->work == b->work && a->module_id == b->module_id && a->token == b->token &&
           strcmp (a->text, b->text) == 0;
}

/* Nodes and rows both begin with a key of three words. */
static guint
hash_key (const void *data)
{
    const uint32_t *words = data;
    return (guint) perfc_scatter (((uint64_t) words[0] << 32 | words[1]) + ((uint64_t) words[2] << 18), 32);
}

static gboolean
are_keys_equal (const void *first, const void *second)
{
    return memcmp (first, second, 3 * sizeof (uint32_t)) == 0;
}

bool
perfc_store_commit_range (PerfcStoreWriter *self, const void *start, size_t size)
{
    size_t offset = (size_t) ((const char *) start - (const char *) self->store);
    for (size_t chunk = offset / PERFC_STORE_CHUNK_SIZE; chunk <= (offset + size - 1) / PERFC_STORE_CHUNK_SIZE;
         chunk++) {
        if (self->committed_chunks[chunk])
            continue;
        if (!perfc_section_commit ((char *) self->store + chunk * PERFC_STORE_CHUNK_SIZE, 1))
            return false;
        self->committed_chunks[chunk] = true;
    }
    return true;
}

#define COMMIT(self, object) perfc_store_commit_range (self, &(object), sizeof (object))

uint32_t
perfc_store_intern_symbol (PerfcStoreWriter *self, PerfcSymbol symbol)
{
    char truncated[PERFC_SYMBOL_SIZE];
    size_t size = strnlen (symbol.text, sizeof truncated - 1) + 1;
    symbol.text = memcpy (truncated, symbol.text, size - 1);
    truncated[size - 1] = '\0';
    void *known_id;
    if (g_hash_table_lookup_extended (self->symbols, &symbol, nullptr, &known_id))
        return GPOINTER_TO_UINT (known_id);

    PerfcGeneration *generation = self->generation;
    if (self->symbol_count == PERFC_STORE_SYMBOLS || self->text_size + (int64_t) size > PERFC_STORE_TEXT ||
        !COMMIT (self, generation->symbols[self->symbol_count]) ||
        !perfc_store_commit_range (self, generation->text + self->text_size, size))
        return PERFC_SYMBOL_DROPPED + symbol.work;
    uint32_t id = (uint32_t) self->symbol_count;
    symbol.text = memcpy (generation->text + self->text_size, truncated, size);
    generation->symbols[id] =
        (PerfcStoredSymbol){ (uint32_t) self->text_size, symbol.work, symbol.module_id, symbol.token };
    g_hash_table_insert (self->symbols, g_memdup2 (&symbol, sizeof symbol), GUINT_TO_POINTER (id));
    perfc_publish (&generation->text_size, self->text_size += (int64_t) size);
    perfc_publish (&generation->symbol_count, ++self->symbol_count);
    return id;
}

uint32_t
perfc_store_intern_frame (PerfcStoreWriter *self, uint32_t caller_stack_id, PerfcFrame frame)
{
    PerfcStoredNode key = { caller_stack_id, frame }, *nodes = self->generation->nodes;
    PerfcStoredNode *node = g_hash_table_lookup (self->nodes, &key);
    if (node)
        return (uint32_t) (node - nodes);
    if (self->node_count == PERFC_STORE_NODES || !COMMIT (self, nodes[self->node_count]))
        return perfc_get_dropped_stack (PERFC_WORK_MANAGED);
    node = &nodes[self->node_count];
    *node = key;
    g_hash_table_add (self->nodes, node);
    perfc_publish (&self->generation->node_count, ++self->node_count);
    return (uint32_t) (node - nodes);
}

static int
measure_depth (const PerfcGeneration *generation, uint32_t stack_id)
{
    int depth = 0;
    for (; stack_id != PERFC_EMPTY_STACK && depth < PERFC_MAX_DEPTH; depth++)
        stack_id = generation->nodes[stack_id % PERFC_STORE_NODES].parent_id;
    return depth;
}

/* Null if the row is new and there is no room for it. */
static PerfcStoredStack *
intern_row (PerfcStoreWriter *self, PerfcStoredStack key)
{
    PerfcStoredStack *row = g_hash_table_lookup (self->rows, &key);
    if (row || self->row_count == PERFC_STORE_ROWS || !COMMIT (self, self->generation->rows[self->row_count]))
        return row;
    row = &self->generation->rows[self->row_count];
    *row = key;
    g_hash_table_add (self->rows, row);
    self->row_frame_count += measure_depth (self->generation, key.stack_id);
    perfc_publish (&self->generation->row_count, ++self->row_count);
    return row;
}

uint32_t
perfc_store_add_amount (PerfcStoreWriter *self, const PerfcEvent *event)
{
    PerfcStoredStack *row =
        intern_row (self, (PerfcStoredStack){ event->kind, event->stack_id, event->type_id });
    if (!row)
        row = &self->generation->rows[event->kind];
    perfc_add (&row->amount.weight, event->amount.weight);
    perfc_add (&row->amount.count, event->amount.count);
    return (uint32_t) (row - self->generation->rows);
}

void
perfc_store_subtract_amount (PerfcStoreWriter *self, uint32_t row_index, PerfcAmount amount)
{
    perfc_add (&self->generation->rows[row_index].amount.weight, -amount.weight);
    perfc_add (&self->generation->rows[row_index].amount.count, -amount.count);
}

uint32_t
perfc_store_add_event (PerfcStoreWriter *self, const PerfcEvent *event)
{
    uint32_t row_index = perfc_store_add_amount (self, event);
    PerfcEvent *entry = &self->store->events[self->event_count % PERFC_STORE_EVENTS];
    if (!COMMIT (self, *entry)) {
        perfc_raise (&self->store->lost_until_ns[event->kind], event->time_ns);
        return row_index;
    }
    /* Once this event is published, readers no longer take the next entry as intact. */
    const PerfcEvent *oldest = &self->store->events[(self->event_count + 1) % PERFC_STORE_EVENTS];
    if (self->event_count + 1 >= PERFC_STORE_EVENTS)
        perfc_raise (&self->store->lost_until_ns[oldest->kind % PERFC_N_PROFILE_KINDS], oldest->time_ns);
    *entry = *event;
    entry->generation = (uint16_t) self->generation_number;
    perfc_publish (&self->store->event_count, ++self->event_count);
    perfc_release_fence ();
    return row_index;
}

void
perfc_store_set_settings (PerfcStoreWriter *self, PerfcProfileKind kind, PerfcProfileSettings settings)
{
    PerfcProfileSettings *stored = &self->store->settings[kind];
    perfc_store (&stored->hz, settings.hz);
    perfc_store (&stored->end_ns, settings.end_ns);
    perfc_store (&stored->types_estimated, settings.types_estimated);
    perfc_publish (&stored->start_ns, settings.start_ns);
}

bool
perfc_store_has_room (const PerfcStoreWriter *self, int divisor)
{
    return self->symbol_count + SYMBOLS_PER_EVENT <= PERFC_STORE_SYMBOLS / divisor &&
           self->text_size + (int64_t) SYMBOLS_PER_EVENT * PERFC_SYMBOL_SIZE <= PERFC_STORE_TEXT / divisor &&
           self->node_count + PERFC_MAX_DEPTH <= PERFC_STORE_NODES / divisor &&
           self->row_count < PERFC_STORE_ROWS / divisor && self->row_frame_count < MAX_ROW_FRAMES / divisor;
}

static void
add_fixed_entries (PerfcStoreWriter *self)
{
    perfc_store_intern_symbol (self, (PerfcSymbol){ "" });
    perfc_store_intern_symbol (self, (PerfcSymbol){ PERFC_OTHER_NAME });
    perfc_store_intern_frame (self, PERFC_EMPTY_STACK, (PerfcFrame){ PERFC_SYMBOL_NONE, PERFC_NO_IL_OFFSET });
    for (PerfcWork work = 0; work < PERFC_N_WORKS; work++) {
        uint32_t dropped_id = perfc_store_intern_symbol (self, (PerfcSymbol){ "[dropped]", work });
        perfc_store_intern_frame (self, PERFC_EMPTY_STACK, (PerfcFrame){ dropped_id, PERFC_NO_IL_OFFSET });
    }
    /* Row number @kind takes the amounts for which no row can be added. */
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        intern_row (self, (PerfcStoredStack){ kind, perfc_get_dropped_stack (PERFC_WORK_MANAGED) });
}

bool
perfc_store_begin_generation (PerfcStoreWriter *self, uint64_t number)
{
    constexpr size_t FIXED_SIZE = 1024; /* covers the fixed entries of each array */
    PerfcGeneration *generation = &self->store->generations[number % 2];
    if (!perfc_store_commit_range (self, generation, FIXED_SIZE) ||
        !perfc_store_commit_range (self, generation->symbols, FIXED_SIZE) ||
        !perfc_store_commit_range (self, generation->nodes, FIXED_SIZE) ||
        !perfc_store_commit_range (self, generation->text, FIXED_SIZE))
        return false;
    perfc_store (&generation->number, 0);
    perfc_release_fence ();
    self->generation = generation;
    self->generation_number = number;
    self->text_size = self->symbol_count = self->node_count = self->row_count = self->row_frame_count = 0;
    g_hash_table_remove_all (self->symbols);
    g_hash_table_remove_all (self->nodes);
    g_hash_table_remove_all (self->rows);
    add_fixed_entries (self);
    return true;
}

void
perfc_store_publish_generation (PerfcStoreWriter *self)
{
    self->carried_row_count = self->row_count;
    self->carried_weights = g_renew (int64_t, self->carried_weights, (size_t) self->row_count);
    for (int64_t i = 0; i < self->row_count; i++)
        self->carried_weights[i] = self->generation->rows[i].amount.weight;
    perfc_publish (&self->generation->number, self->generation_number);
    perfc_publish (&self->store->generation_number, self->generation_number);
}

PerfcStoreWriter *
perfc_store_writer_new (PerfcStore *store)
{
    PerfcStoreWriter *self = g_new0 (PerfcStoreWriter, 1);
    self->store = store;
    self->symbols = g_hash_table_new_full (hash_symbol, are_symbols_equal, g_free, nullptr);
    self->nodes = g_hash_table_new (hash_key, are_keys_equal);
    self->rows = g_hash_table_new (hash_key, are_keys_equal);
    if (perfc_store_commit_range (self, store, offsetof (PerfcStore, events)) &&
        perfc_store_begin_generation (self, 1))
        perfc_store_publish_generation (self);
    else
        g_clear_pointer (&self, perfc_store_writer_free);
    return self;
}

void
perfc_store_writer_free (PerfcStoreWriter *self)
{
    g_hash_table_unref (self->symbols);
    g_hash_table_unref (self->nodes);
    g_hash_table_unref (self->rows);
    g_free (self->carried_weights);
    g_free (self);
}
