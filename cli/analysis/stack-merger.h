/* Builds a list of stacks in which those with equal frames and type are one. */
#pragma once

#include "counters/model/profiles.h"

typedef struct {
    GArray *stacks; /* of PerfcStack, in the order of their first addition */
    GHashTable *indexes;
} PerfcStackMerger;

PerfcStackMerger perfc_stack_merger_create (void);
void perfc_stack_merger_clear (PerfcStackMerger *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PerfcStackMerger, perfc_stack_merger_clear)

/* @frames is an array of guint. Returns the index of the stack to which @amount was added. */
guint perfc_stack_merger_add (PerfcStackMerger *self, const char *type, const GArray *frames,
                              PerfcAmount amount);
