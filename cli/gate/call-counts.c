#include "cli/gate/call-counts.h"

#include <string.h>

#include "cli/base/call-options.h"
#include "cli/diff/method-key.h"
#include "counters/model/members.h"

constexpr guint MAX_LISTED = 300;
constexpr guint MAX_LISTED_WITH_VARYING = 500;
/* Hash codes that depend on addresses move counts by less. */
constexpr double MAX_STEADY_VARIATION = 0.002;

static void
free_range (void *range)
{
    g_free (((PerfcCallRange *) range)->caller);
    g_free (range);
}

static GHashTable *
create_range_table (void)
{
    return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_range);
}

static PerfcCallRange *
intern_range (GHashTable *table, const char *name)
{
    PerfcCallRange *range = g_hash_table_lookup (table, name);
    if (!range)
        g_hash_table_insert (table, g_strdup (name), range = g_new0 (PerfcCallRange, 1));
    return range;
}

PerfcCallCounts *
perfc_call_counts_new (const char *filter)
{
    return g_memdup2 (&(PerfcCallCounts){ g_strdup (filter), .methods = create_range_table () },
                      sizeof (PerfcCallCounts));
}

void
perfc_call_counts_free (PerfcCallCounts *self)
{
    g_free (self->filter);
    g_hash_table_unref (self->methods);
    g_free (self);
}

static int64_t
add_saturating (int64_t total, int64_t count)
{
    return perfc_known_or (perfc_sum (total, MAX (count, 0)), INT64_MAX);
}

typedef struct {
    guint callee, caller; /* frame indexes */
    int64_t count;
} Edge;

/* g_int64_hash takes only the low half in GLib 2.74, so all callers of a method would collide. */
static guint
hash_edge (const void *key)
{
    const Edge *edge = key;
    return (guint) perfc_scatter ((uint64_t) edge->caller << 32 | edge->callee, 32);
}

/* Sums the stacks by their last two frames. Recursion and the frames that stand for pruned ones name no caller.
 */
static GHashTable *
sum_edges (const PerfcProfiles *profiles)
{
    static_assert (offsetof (Edge, count) == sizeof (gint64), "the two indexes are the key");
    GHashTable *edges = g_hash_table_new_full (hash_edge, g_int64_equal, g_free, nullptr);
    const GArray *stacks = profiles->kinds[PERFC_PROFILE_CALLS].stacks;
    for (guint i = 0; i < stacks->len; i++) {
        const PerfcStack *stack = perfc_stacks_at (stacks, i);
        if (stack->depth < 2 || stack->frames[0] == stack->frames[1] ||
            *(const char *) profiles->frames->pdata[stack->frames[1]] == '[')
            continue;
        Edge key = { stack->frames[0], stack->frames[1] }, *edge = g_hash_table_lookup (edges, &key);
        if (!edge)
            g_hash_table_add (edges, edge = g_memdup2 (&key, sizeof key));
        edge->count += stack->amount.weight;
    }
    return edges;
}

/* In @run, a range's maximum is the method's count. */
static void
add_process (GHashTable *run, const PerfcSnapshot *process)
{
    const GArray *rows = process->tables[PERFC_TABLE_CALLS];
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *name = perfc_remove_generated_numbers (perfc_rows_at (rows, i)->name);
        PerfcCallRange *range = intern_range (run, name);
        range->maximum = add_saturating (range->maximum, perfc_rows_at (rows, i)->values[PERFC_CALLS_COUNT]);
    }
    g_autoptr (GHashTable) edges = sum_edges (&process->profiles);
    g_autoptr (GList) edge_list = g_hash_table_get_keys (edges);
    for (const GList *link = edge_list; link; link = link->next) {
        const Edge *edge = link->data;
        g_autofree char *name = perfc_remove_generated_numbers (process->profiles.frames->pdata[edge->callee]);
        PerfcCallRange *range = g_hash_table_lookup (run, name);
        if (range && edge->count > range->caller_count) {
            range->caller_count = edge->count;
            g_free (range->caller);
            range->caller = perfc_remove_generated_numbers (process->profiles.frames->pdata[edge->caller]);
        }
    }
}

void
perfc_call_counts_add_run (PerfcCallCounts *self, const GPtrArray *processes)
{
    g_autoptr (GHashTable) run = create_range_table ();
    for (guint i = 0; i < processes->len; i++)
        add_process (run, processes->pdata[i]);
    GHashTableIter iterator;
    void *name, *value;
    for (g_hash_table_iter_init (&iterator, run); g_hash_table_iter_next (&iterator, &name, nullptr);)
        intern_range (self->methods, name);
    for (g_hash_table_iter_init (&iterator, self->methods);
         g_hash_table_iter_next (&iterator, &name, &value);) {
        PerfcCallRange *range = value, *counted = intern_range (run, name);
        range->minimum = self->run_count == 0 ? counted->maximum : MIN (range->minimum, counted->maximum);
        range->maximum = MAX (range->maximum, counted->maximum);
        g_free (range->caller);
        range->caller = g_steal_pointer (&counted->caller);
        range->caller_count = counted->caller_count;
    }
    self->run_count++;
}

bool
perfc_call_range_varies (const PerfcCallRange *range)
{
    return (double) (range->maximum - range->minimum) > MAX_STEADY_VARIATION * (double) range->maximum;
}

static int
compare_counts_descending (const void *first, const void *second, void *methods)
{
    const PerfcCallRange *a = g_hash_table_lookup (methods, first), *b = g_hash_table_lookup (methods, second);
    return a->maximum == b->maximum ? strcmp (first, second) : a->maximum < b->maximum ? 1 : -1;
}

json_t *
perfc_call_counts_to_json (const PerfcCallCounts *self, json_t *header)
{
    json_t *methods = json_object ();
    int64_t unlisted_total = 0, unlisted_maximum = 0;
    g_autoptr (GList) names =
        g_list_sort_with_data (g_hash_table_get_keys (self->methods), compare_counts_descending, self->methods);
    for (const GList *name = names; name; name = name->next) {
        const PerfcCallRange *range = g_hash_table_lookup (self->methods, name->data);
        if (json_object_size (methods) <
            (perfc_call_range_varies (range) ? MAX_LISTED_WITH_VARYING : MAX_LISTED)) {
            json_object_set_new (
                methods, name->data,
                range->minimum == range->maximum
                    ? json_integer (range->maximum)
                    : json_pack ("[II]", (json_int_t) range->minimum, (json_int_t) range->maximum));
        } else {
            unlisted_total = add_saturating (unlisted_total, range->maximum);
            unlisted_maximum = MAX (unlisted_maximum, range->maximum);
        }
    }
    json_object_update_new (header, json_pack ("{ss? sI sI}", "filter", self->filter, "unlisted_total",
                                               (json_int_t) unlisted_total, "unlisted_maximum",
                                               (json_int_t) unlisted_maximum));
    return methods;
}

static bool
read_count (const json_t *json, int64_t *count)
{
    return perfc_figure_from_json (json, count) && *count >= 0;
}

PerfcCallCounts *
perfc_call_counts_from_json (const json_t *json)
{
    PerfcCallCounts *self = perfc_call_counts_new (json_string_value (json_object_get (json, "filter")));
    json_t *methods = json_object_get (json, "methods"), *value;
    bool valid = json_is_object (methods) && self->filter &&
                 (!*self->filter || !perfc_call_options_validate_filter (self->filter)) &&
                 read_count (json_object_get (json, "unlisted_total"), &self->unlisted_total) &&
                 read_count (json_object_get (json, "unlisted_maximum"), &self->unlisted_maximum);
    const char *name;
    json_object_foreach (methods, name, value)
    {
        PerfcCallRange *range = intern_range (self->methods, name);
        bool is_pair = json_array_size (value) == 2;
        valid = valid && read_count (is_pair ? json_array_get (value, 0) : value, &range->minimum) &&
                read_count (is_pair ? json_array_get (value, 1) : value, &range->maximum) &&
                range->minimum <= range->maximum;
    }
    self->run_count = 1;
    if (!valid)
        g_clear_pointer (&self, perfc_call_counts_free);
    return self;
}
