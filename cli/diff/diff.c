#include "cli/diff/diff.h"

#include <string.h>

const PerfcDiffTableInfo perfc_diff_tables[PERFC_N_DIFF_TABLES] = {
    [PERFC_DIFF_METHODS] = { "methods", "method", "By method" },
    [PERFC_DIFF_INCLUSIVE] = { "inclusive", "method", "By method, with its callees" },
    [PERFC_DIFF_SITES] = { "sites", "site", "By site" },
    [PERFC_DIFF_TYPES] = { "types", "type", "By type" },
    [PERFC_DIFF_PATHS] = { "paths", "path", "By path from a root" },
};

static void
free_row (void *row)
{
    g_free (((PerfcDiffRow *) row)->name);
    g_free (row);
}

PerfcDiff *
perfc_diff_new (const char *kind, const char *title, PerfcUnit unit)
{
    PerfcDiff *self = g_memdup2 (&(PerfcDiff){ kind, title, unit }, sizeof *self);
    for (PerfcDiffTableId table = 0; table < PERFC_N_DIFF_TABLES; table++)
        self->tables[table] = g_hash_table_new_full (g_str_hash, g_str_equal, nullptr, free_row);
    self->stacks = g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, g_free);
    self->names = g_ptr_array_new_with_free_func (g_free);
    self->name_indexes = g_hash_table_new (g_str_hash, g_str_equal);
    return self;
}

void
perfc_diff_free (PerfcDiff *self)
{
    for (PerfcDiffTableId table = 0; table < PERFC_N_DIFF_TABLES; table++)
        g_hash_table_unref (self->tables[table]);
    g_hash_table_unref (self->stacks);
    g_hash_table_unref (self->name_indexes);
    g_ptr_array_unref (self->names);
    g_free (self);
}

void
perfc_change_add (PerfcChange *self, PerfcDiffSample sample)
{
    int64_t *weight = &self->weights[sample.side];
    *weight = perfc_known_or (perfc_sum (*weight, MAX (sample.weight, 0)), INT64_MAX);
    self->variance += sample.variance;
}

PerfcChange *
perfc_diff_add_row (PerfcDiff *self, PerfcDiffTableId table, const char *name, PerfcDiffSample sample)
{
    PerfcDiffRow *row = g_hash_table_lookup (self->tables[table], name);
    if (!row) {
        row = g_memdup2 (&(PerfcDiffRow){ g_strdup (name) }, sizeof *row);
        g_hash_table_insert (self->tables[table], row->name, row);
    }
    perfc_change_add (&row->change, sample);
    return &row->change;
}

void
perfc_diff_add_stack (PerfcDiff *self, const guint *frames, guint depth, PerfcDiffSample sample)
{
    g_autoptr (GBytes) key = g_bytes_new (frames, depth * sizeof *frames);
    PerfcDiffStack *stack = g_hash_table_lookup (self->stacks, key);
    if (!stack) {
        stack = g_memdup2 (&(PerfcDiffStack){ .frames = key }, sizeof *stack);
        g_hash_table_insert (self->stacks, g_bytes_ref (key), stack);
    }
    perfc_change_add (&stack->change, sample);
}

guint
perfc_diff_intern_name (PerfcDiff *self, const char *name)
{
    void *index;
    if (g_hash_table_lookup_extended (self->name_indexes, name, nullptr, &index))
        return GPOINTER_TO_UINT (index);
    char *copy = g_strdup (name);
    g_hash_table_insert (self->name_indexes, copy, GUINT_TO_POINTER (self->names->len));
    g_ptr_array_add (self->names, copy);
    return self->names->len - 1;
}

bool
perfc_change_is_noise (const PerfcChange *self)
{
    double deviation_limit = (double) perfc_change_get_growth (self) / PERFC_NOISE_DEVIATIONS;
    return self->variance > 0 && deviation_limit * deviation_limit <= self->variance;
}

static int
compare_growth_descending (const void *first, const void *second)
{
    const PerfcDiffRow *a = *(const PerfcDiffRow *const *) first, *b = *(const PerfcDiffRow *const *) second;
    int64_t a_growth = perfc_change_get_growth (&a->change), b_growth = perfc_change_get_growth (&b->change);
    return a_growth == b_growth ? strcmp (a->name, b->name) : a_growth < b_growth ? 1 : -1;
}

GPtrArray *
perfc_diff_rank_rows (const PerfcDiff *self, PerfcDiffTableId table)
{
    GPtrArray *rows = g_ptr_array_new ();
    GHashTableIter iterator;
    g_hash_table_iter_init (&iterator, self->tables[table]);
    for (void *row; g_hash_table_iter_next (&iterator, nullptr, &row);)
        g_ptr_array_add (rows, row);
    g_ptr_array_sort (rows, compare_growth_descending);
    return rows;
}
