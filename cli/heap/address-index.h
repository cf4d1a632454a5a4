/* Finds a dump's objects by address, with two bytes for each. All addresses are in words. */
#pragma once

#include "cli/heap/graph.h"

typedef struct {
    GArray *runs;       /* objects that are consecutive in the dump, and ascend within one page */
    uint16_t *offsets;  /* of each object in its page */
    guint previous_run; /* of the last lookup */
} PerfcAddressIndex;

void perfc_address_index_init (PerfcAddressIndex *self, uint32_t object_count);
void perfc_address_index_clear (PerfcAddressIndex *self);

/* Add the objects in order, and then sort. */
void perfc_address_index_add (PerfcAddressIndex *self, uint32_t object, uint64_t address);
void perfc_address_index_sort (PerfcAddressIndex *self);

/* The object that starts at @address; or, if @word_counts is not null, that contains it. Otherwise
 * PERFC_NO_NODE. */
uint32_t perfc_address_index_find (PerfcAddressIndex *self, uint64_t address, const uint32_t *word_counts);
