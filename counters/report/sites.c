#include "counters/report/sites.h"

#include <string.h>

#include "counters/model/table.h"
#include "counters/report/attribution.h"

/* The nearest method of the program's own, and what it called in the framework if it is not the leaf. */
char *
perfc_name_site (const PerfcProfiles *profiles, const PerfcStack *stack)
{
    const char *const *names = (const char *const *) profiles->frames->pdata;
    guint level = perfc_find_program_level (profiles, stack);
    if (level == 0 || level == stack->depth)
        return g_strdup (names[stack->frames[0]]);
    return g_strconcat (names[stack->frames[level]], ", through ", names[stack->frames[level - 1]], nullptr);
}

static void
add_weight (GArray *rows, GHashTable *indexes, const char *name, int64_t weight)
{
    void *index;
    if (!g_hash_table_lookup_extended (indexes, name, nullptr, &index)) {
        index = GUINT_TO_POINTER (rows->len);
        g_hash_table_insert (indexes, perfc_rows_append (rows, name, "")->name, index);
    }
    perfc_rows_at (rows, GPOINTER_TO_UINT (index))->values[0] += weight;
}

GArray *
perfc_sites_rank (const PerfcProfiles *profiles, const GArray *stacks, const char *type)
{
    GArray *sites = perfc_rows_new ();
    g_autoptr (GHashTable) indexes = g_hash_table_new (g_str_hash, g_str_equal);
    for (guint i = 0; i < stacks->len; i++) {
        const PerfcStack *stack = perfc_stacks_at (stacks, i);
        if (type && strcmp (stack->type, type) != 0)
            continue;
        g_autofree char *name = perfc_name_site (profiles, stack);
        add_weight (sites, indexes, name, stack->amount.weight);
    }
    perfc_rows_rank (sites);
    return sites;
}

GArray *
perfc_sites_rank_types (const GArray *stacks)
{
    GArray *types = perfc_rows_new ();
    g_autoptr (GHashTable) indexes = g_hash_table_new (g_str_hash, g_str_equal);
    for (guint i = 0; i < stacks->len; i++)
        add_weight (types, indexes, perfc_stacks_at (stacks, i)->type,
                    perfc_stacks_at (stacks, i)->amount.weight);
    perfc_rows_rank (types);
    return types;
}
