#include "cli/analysis/stack-merger.h"

#include <string.h>

static guint
hash_stack (const void *key)
{
    const PerfcStack *stack = key;
    uint64_t hash = stack->type ? g_str_hash (stack->type) : 0;
    for (guint level = 0; level < stack->depth; level++)
        hash = perfc_scatter (hash + stack->frames[level] + 1, 32);
    return (guint) hash;
}

static gboolean
are_stacks_equal (const void *first, const void *second)
{
    const PerfcStack *a = first, *b = second;
    return a->depth == b->depth && g_strcmp0 (a->type, b->type) == 0 &&
           memcmp (a->frames, b->frames, a->depth * sizeof *a->frames) == 0;
}

PerfcStackMerger
perfc_stack_merger_create (void)
{
    return (PerfcStackMerger){ perfc_stacks_new (),
                               g_hash_table_new_full (hash_stack, are_stacks_equal, g_free, nullptr) };
}

void
perfc_stack_merger_clear (PerfcStackMerger *self)
{
    g_hash_table_unref (self->indexes);
    g_array_unref (self->stacks);
}

guint
perfc_stack_merger_add (PerfcStackMerger *self, const char *type, const GArray *frames, PerfcAmount amount)
{
    PerfcStack key = { .type = (char *) type, .depth = frames->len, .frames = (void *) frames->data };
    void *index;
    if (!g_hash_table_lookup_extended (self->indexes, &key, nullptr, &index)) {
        index = GUINT_TO_POINTER (self->stacks->len);
        PerfcStack *added = perfc_stacks_append (self->stacks, type, key.depth, (PerfcAmount){});
        memcpy (added->frames, key.frames, key.depth * sizeof *key.frames);
        g_hash_table_insert (self->indexes, g_memdup2 (added, sizeof *added), index);
    }
    PerfcStack *stack = &g_array_index (self->stacks, PerfcStack, GPOINTER_TO_UINT (index));
    stack->amount = perfc_amount_sum (stack->amount, amount);
    return GPOINTER_TO_UINT (index);
}
