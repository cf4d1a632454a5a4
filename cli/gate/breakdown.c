#include "cli/gate/breakdown.h"

#include <string.h>

constexpr int MOST_NAMED = 5;

typedef struct {
    PerfcMetric metric;
    PerfcTableId table;
    int column;
} Source;

/* The column, in the metric's own unit, that explains each metric. */
static const Source sources[] = {
    { PERFC_METRIC_GC_ALLOCATED_BYTES, PERFC_TABLE_ALLOCATION_TYPES, PERFC_ALLOCATION_BYTES },
    { PERFC_METRIC_GC_INDUCED_COUNT, PERFC_TABLE_INDUCED_SITES, PERFC_TALLY_COUNT },
    { PERFC_METRIC_JIT_METHODS, PERFC_TABLE_JIT_ASSEMBLIES, PERFC_JIT_METHODS },
    { PERFC_METRIC_JIT_NATIVE_BYTES, PERFC_TABLE_JIT_ASSEMBLIES, PERFC_JIT_NATIVE_BYTES },
    { PERFC_METRIC_DYNAMIC_CREATED, PERFC_TABLE_DYNAMIC_SITES, PERFC_DYNAMIC_CREATED },
    { PERFC_METRIC_DYNAMIC_LIVE, PERFC_TABLE_DYNAMIC_SITES, PERFC_DYNAMIC_LIVE },
    { PERFC_METRIC_EXCEPTIONS_THROWN, PERFC_TABLE_EXCEPTIONS, PERFC_TALLY_COUNT },
    { PERFC_METRIC_LOADER_ASSEMBLIES, PERFC_TABLE_LOADED_ASSEMBLIES, PERFC_LOADED_COUNT },
    { PERFC_METRIC_LOADER_DYNAMIC_ASSEMBLIES, PERFC_TABLE_LOADED_ASSEMBLIES, PERFC_LOADED_DYNAMIC },
};

static json_t *
rows_of (const json_t *breakdowns, const Source *source)
{
    return json_object_get (breakdowns, perfc_metrics[source->metric].name);
}

static int64_t
value_of (const json_t *rows, const char *name)
{
    return json_integer_value (json_object_get (rows, name));
}

/* Rows are matched by name alone: a detail such as a path differs from one checkout to the next. */
void
perfc_breakdowns_add (json_t *sums, const PerfcSnapshot *process)
{
    for (const Source *source = sources; source < sources + G_N_ELEMENTS (sources); source++) {
        const GArray *table = process->tables[source->table];
        for (guint i = 0; i < table->len; i++) {
            const PerfcRow *row = perfc_rows_at (table, i);
            if (row->values[source->column] <= 0)
                continue;
            if (!rows_of (sums, source))
                json_object_set_new (sums, perfc_metrics[source->metric].name, json_object ());
            json_t *rows = rows_of (sums, source);
            int64_t sum = perfc_sum (value_of (rows, row->name), row->values[source->column]);
            json_object_set_new (rows, row->name, json_integer (perfc_known_or (sum, INT64_MAX)));
        }
    }
}

json_t *
perfc_breakdowns_mean (const json_t *sums, guint n_runs)
{
    json_t *means = json_deep_copy (sums), *rows, *value;
    const char *metric, *name;
    json_object_foreach (means, metric, rows)
    {
        json_object_foreach (rows, name, value)
        {
            json_int_t sum = json_integer_value (value);
            json_integer_set (value, sum / n_runs + (sum % n_runs * 2 >= n_runs));
        }
    }
    return means;
}

bool
perfc_breakdowns_are_sound (const json_t *breakdowns)
{
    bool sound = json_is_object (breakdowns);
    json_t *rows, *value;
    const char *metric, *name;
    json_object_foreach ((json_t *) breakdowns, metric, rows)
    {
        sound = sound && json_is_object (rows);
        json_object_foreach (rows, name, value)
        {
            sound = sound && json_is_integer (value) && json_integer_value (value) >= 0;
        }
    }
    return sound;
}

static void
clear_growth (void *growth)
{
    g_free (((PerfcGrowth *) growth)->name);
    g_free (((PerfcGrowth *) growth)->caller);
}

static int
largest_first (const void *first, const void *second)
{
    const PerfcGrowth *a = first, *b = second;
    int64_t a_grew = a->after - a->before, b_grew = b->after - b->before;
    return a_grew == b_grew ? strcmp (a->name, b->name) : a_grew < b_grew ? 1 : -1;
}

GArray *
perfc_growth_list_new (void)
{
    GArray *list = g_array_new (FALSE, FALSE, sizeof (PerfcGrowth));
    g_array_set_clear_func (list, clear_growth);
    return list;
}

void
perfc_growth_list_keep_largest (GArray *list)
{
    g_array_sort (list, largest_first);
    g_array_set_size (list, MIN (list->len, MOST_NAMED));
}

GArray *
perfc_breakdowns_growth (const json_t *before, const json_t *after, PerfcMetric metric)
{
    GArray *grown = perfc_growth_list_new ();
    const json_t *old_rows = json_object_get (before, perfc_metrics[metric].name);
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get (after, perfc_metrics[metric].name), name, value)
    {
        if (json_integer_value (value) > value_of (old_rows, name))
            g_array_append_vals (
                grown, &(PerfcGrowth){ g_strdup (name), value_of (old_rows, name), json_integer_value (value) },
                1);
    }
    perfc_growth_list_keep_largest (grown);
    return grown;
}
