/* The writing side of a store, for one thread at a time. An id is valid until the next compaction. */
#pragma once

#include "counters/model/phase-details.h"
#include "counters/segment/store.h"

constexpr int PERFC_STORE_CHUNK_SIZE = 4096;

typedef struct {
    PerfcStore *store;
    PerfcGeneration *generation;
    /* Private copies of the counts: nothing that is read back from the store is used as an index unchecked. */
    uint64_t generation_number, event_count;
    int64_t text_size, symbol_count, node_count, row_count;
    int64_t row_frame_count; /* the sum of the rows' depths, which bounds the size of a report */
    GHashTable *symbols, *nodes, *rows;
    int64_t *carried_weights; /* what each row had when the generation began */
    int64_t carried_row_count;
    double pruning_threshold;
    uint64_t retention_cursor; /* the first event that retention has not examined */
    uint64_t retained_count;
    const PerfcPhaseDetailStore *(*get_phase_details) (void); /* it or its result may be null */
    /* Null, or called after a compaction with the new index of each row that had an amount. */
    void (*on_rows_moved) (const uint32_t *new_indexes);
    bool committed_chunks[sizeof (PerfcStore) / PERFC_STORE_CHUNK_SIZE + 1];
} PerfcStoreWriter;

typedef struct {
    const char *text;
    PerfcWork work;
    uint32_t module_id;
    uint32_t token;
} PerfcSymbol;

/* @store is zeroed and page-aligned. Its pages are committed as they are needed; when that fails, new stacks
 * are recorded as dropped. Null if not even the first pages can be committed. */
PerfcStoreWriter *perfc_store_writer_new (PerfcStore *store);
void perfc_store_writer_free (PerfcStoreWriter *self);

/* Each event may intern one stack and one type without filling the generation; see perfc_store_make_room. */
uint32_t perfc_store_intern_symbol (PerfcStoreWriter *self, PerfcSymbol symbol);
uint32_t perfc_store_intern_frame (PerfcStoreWriter *self, uint32_t caller_stack_id, PerfcFrame frame);

/* The stack of an event whose frames are unavailable. */
static inline uint32_t
perfc_get_dropped_stack (PerfcWork work)
{
    return 1 + work;
}

/* Adds the event's amount to the row of its kind, stack and type, and returns that row's index. */
uint32_t perfc_store_add_amount (PerfcStoreWriter *self, const PerfcEvent *event);

/* The same, and appends the event to the ring. */
uint32_t perfc_store_add_event (PerfcStoreWriter *self, const PerfcEvent *event);

/* Takes back an amount that was added to the row. */
void perfc_store_subtract_amount (PerfcStoreWriter *self, uint32_t row_index, PerfcAmount amount);

void perfc_store_set_settings (PerfcStoreWriter *self, PerfcProfileKind kind, PerfcProfileSettings settings);

/* The rest is for compaction and retention. */

/* False if the pages of a range in the store cannot be committed. */
bool perfc_store_commit_range (PerfcStoreWriter *self, const void *start, size_t size);

/* Whether the generation has room for another event within 1/@divisor of its capacity. */
bool perfc_store_has_room (const PerfcStoreWriter *self, int divisor);

/* Empties the buffer for generation @number and makes it the one that is written. False if its first pages
 * cannot be committed, and then nothing has changed. */
bool perfc_store_begin_generation (PerfcStoreWriter *self, uint64_t number);
void perfc_store_publish_generation (PerfcStoreWriter *self);
