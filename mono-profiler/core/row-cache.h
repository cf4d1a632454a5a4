/* Caches which row of a table belongs to one of Mono's classes or images, so that a hook takes no lock and
 * reads no name. Any thread. It starts zeroed. */
#pragma once

#include "counters/model/table-eviction.h"

constexpr int PERFC_ROW_CACHE_BITS = 8;

/* The two words are stored separately. The checksum rejects a pair that two threads have mixed. */
typedef struct {
    PerfcRowId id;
    uint64_t checksum;
} PerfcRowCacheEntry;

typedef struct {
    PerfcRowCacheEntry entries[1 << PERFC_ROW_CACHE_BITS];
} PerfcRowCache;

static inline PerfcRowCacheEntry *
perfc_row_cache_find_entry (PerfcRowCache *self, const void *key)
{
    return &self->entries[perfc_scatter ((uintptr_t) key, PERFC_ROW_CACHE_BITS)];
}

static inline uint64_t
perfc_row_cache_compute_checksum (const void *key, PerfcRowId id)
{
    return (uintptr_t) key ^ perfc_scatter (id, 64);
}

/* PERFC_OTHER_ROW_ID if @key is not cached, or if @table has evicted its row. */
static inline PerfcRowId
perfc_row_cache_get (PerfcRowCache *self, const PerfcTable *table, const void *key)
{
    const PerfcRowCacheEntry *entry = perfc_row_cache_find_entry (self, key);
    PerfcRowId id = perfc_load (&entry->id);
    bool is_valid = perfc_load (&entry->checksum) == perfc_row_cache_compute_checksum (key, id) &&
                    perfc_table_has_row (table, id);
    return is_valid ? id : PERFC_OTHER_ROW_ID;
}

/* Returns @id. */
static inline PerfcRowId
perfc_row_cache_put (PerfcRowCache *self, const void *key, PerfcRowId id)
{
    PerfcRowCacheEntry *entry = perfc_row_cache_find_entry (self, key);
    if (id != PERFC_OTHER_ROW_ID) {
        perfc_store (&entry->id, id);
        perfc_store (&entry->checksum, perfc_row_cache_compute_checksum (key, id));
    }
    return id;
}

/* For when an image unloads, before its addresses are used again. */
static inline void
perfc_row_cache_clear (PerfcRowCache *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS (self->entries); i++)
        perfc_store (&self->entries[i].checksum, 0);
}
