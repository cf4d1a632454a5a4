#include "mono-profiler/engines/call-publisher.h"

#include "mono-profiler/core/record.h"
#include "mono-profiler/engines/call-methods.h"
#include "mono-profiler/engines/call-tree.h"
#include "mono-profiler/recorder/method-table.h"
#include "mono-profiler/recorder/recorder.h"

/* In trees with more nodes than this, a node gets a stack in the store only if it has at least this fraction's
 * share of all calls. The others are stored by method, which keeps the store from being compacted. */
constexpr int64_t MAX_STORED_NODES = 1 << 14;

typedef struct {
    int64_t values[PERFC_N_CALL_COLUMNS];
} RowSums;

static bool are_calls_timed, is_write_pending;
static int64_t start_ticks, start_ns;

#define FOR_EACH_TREE(tree) for (PerfcCallTree *tree = perfc_call_trees_get_first (); tree; tree = tree->next)

void
perfc_call_publisher_start (bool is_timed)
{
    are_calls_timed = is_timed;
    start_ticks = perfc_read_ticks ();
    start_ns = perfc_now_ns ();
}

static PerfcCallKind
get_node_kind (const PerfcCallNode *node)
{
    return node->totals ? perfc_call_methods_get_kind (node->totals->row) : PERFC_CALL_MANAGED;
}

/* Rows that were added after @sums was allocated wait for the next publication. */
static void
sum_counts (const PerfcCallTree *tree, RowSums *sums, int row_count, int64_t counts_by_kind[PERFC_N_CALL_KINDS])
{
    for (const PerfcCallNode *node = perfc_observe (&tree->nodes); node; node = node->next) {
        if (node->totals->row >= row_count)
            continue;
        int64_t count = perfc_load (&node->count);
        sums[node->totals->row].values[PERFC_CALLS_COUNT] += count;
        /* A cross-domain wrapper falls back to the general remoting wrapper; that is one remote call. */
        PerfcCallKind kind = get_node_kind (node);
        bool is_fallback =
            kind == PERFC_CALL_REMOTING && get_node_kind (node->parent) == PERFC_CALL_CROSS_DOMAIN;
        counts_by_kind[is_fallback ? PERFC_CALL_MANAGED : kind] += count;
    }
}

/* Calls in progress count up to @now. */
static void
sum_ticks (const PerfcCallTree *tree, RowSums *sums, int row_count, int64_t now)
{
    for (const PerfcCallTotals *totals = perfc_observe (&tree->totals); totals; totals = totals->next) {
        if (totals->row >= row_count)
            continue;
        int64_t *values = sums[totals->row].values, completed = perfc_observe (&totals->total);
        int64_t in_progress = perfc_observe (&totals->active_count) > 0
                                  ? perfc_excess (now, perfc_load (&totals->outermost_start))
                                  : 0;
        int64_t slowest = perfc_load (&totals->slowest);
        values[PERFC_CALLS_TOTAL_NS] += completed + in_progress;
        values[PERFC_CALLS_SLOWEST_NS] = MAX (values[PERFC_CALLS_SLOWEST_NS], MAX (slowest, in_progress));
        values[PERFC_CALLS_SELF_NS] += perfc_load (&totals->self);
        if (totals == perfc_observe (&tree->running))
            values[PERFC_CALLS_SELF_NS] += perfc_excess (now, perfc_load (&tree->running_since));
    }
}

static void
write_table (const RowSums *sums, int row_count, double ns_per_tick)
{
    PerfcCallTable *table = perfc_call_methods_get_table ();
    for (int row = 0; row < row_count; row++) {
        int64_t *values = table->rows[row].values;
        for (int column = PERFC_CALLS_TOTAL_NS; column < PERFC_N_CALL_COLUMNS; column++)
            perfc_store (&values[column], are_calls_timed
                                              ? (int64_t) ((double) sums[row].values[column] * ns_per_tick)
                                              : PERFC_UNKNOWN);
        perfc_publish (&values[PERFC_CALLS_COUNT], sums[row].values[PERFC_CALLS_COUNT]);
    }
}

static void
write_metrics (const RowSums *sums, int row_count, const int64_t counts[PERFC_N_CALL_KINDS])
{
    int64_t call_count = 0, stub_count = 0;
    for (int row = 0; row < row_count; row++) {
        PerfcCallKind kind = perfc_call_methods_get_kind (row);
        call_count += sums[row].values[PERFC_CALLS_COUNT];
        stub_count += sums[row].values[PERFC_CALLS_COUNT] > 0 &&
                      (kind == PERFC_CALL_NATIVE || kind == PERFC_CALL_CALLBACK);
    }
    perfc_metric_set (PERFC_METRIC_CALLS_COUNT, call_count);
    perfc_metric_set (PERFC_METRIC_INTEROP_NATIVE_CALLS, counts[PERFC_CALL_NATIVE]);
    perfc_metric_set (PERFC_METRIC_INTEROP_CALLBACKS, counts[PERFC_CALL_CALLBACK]);
    perfc_metric_set (PERFC_METRIC_INTEROP_TRANSITIONS,
                      counts[PERFC_CALL_NATIVE] + counts[PERFC_CALL_CALLBACK]);
    perfc_metric_set (PERFC_METRIC_INTEROP_STUBS, stub_count);
    perfc_metric_set (PERFC_METRIC_INTEROP_COM_CALLS, counts[PERFC_CALL_COM]);
    perfc_metric_set (PERFC_METRIC_REMOTING_CALLS,
                      counts[PERFC_CALL_REMOTING] + counts[PERFC_CALL_CROSS_DOMAIN]);
    perfc_metric_set (PERFC_METRIC_REMOTING_CROSS_DOMAIN_CALLS, counts[PERFC_CALL_CROSS_DOMAIN]);
}

static uint32_t
intern_method_frame (PerfcStoreWriter *writer, uint32_t caller_stack_id, int row)
{
    PerfcSymbol symbol = { perfc_call_methods_get_name (row), PERFC_WORK_MANAGED };
    return perfc_store_intern_frame (
        writer, caller_stack_id,
        (PerfcFrame){ perfc_store_intern_symbol (writer, symbol), PERFC_NO_IL_OFFSET });
}

static uint32_t
intern_node (PerfcStoreWriter *writer, const PerfcCallTree *tree, PerfcCallNode *node)
{
    PerfcCallNode *path[PERFC_MAX_DEPTH];
    int depth = 0;
    for (; node->parent && node->generation_number != (uint32_t) writer->generation_number; node = node->parent)
        path[depth++] = node;
    uint32_t stack_id = node->parent          ? node->stack_id
                        : node == &tree->root ? PERFC_EMPTY_STACK
                                              : perfc_get_dropped_stack (PERFC_WORK_MANAGED);
    while (depth-- > 0) {
        stack_id = path[depth]->stack_id = intern_method_frame (writer, stack_id, path[depth]->totals->row);
        path[depth]->generation_number = (uint32_t) writer->generation_number;
    }
    return stack_id;
}

static void
add_calls (PerfcStoreWriter *writer, uint32_t stack_id, int64_t count)
{
    perfc_store_add_amount (
        writer, &(PerfcEvent){ .kind = PERFC_PROFILE_CALLS, .amount = { count, count }, .stack_id = stack_id });
}

/* On the recorder thread. Adds the calls that were made since the last time. */
static void
write_trees (PerfcStoreWriter *writer, [[maybe_unused]] void *data)
{
    (void) perfc_exchange (&is_write_pending, false);
    int64_t minimum_count = perfc_call_trees_count_nodes () > MAX_STORED_NODES
                                ? perfc_metric_get (PERFC_METRIC_CALLS_COUNT) / MAX_STORED_NODES
                                : 0;
    int row_count = perfc_call_methods_count_rows ();
    g_autofree int64_t *light_counts = g_new0 (int64_t, (size_t) row_count);
    FOR_EACH_TREE (tree)
    {
        for (PerfcCallNode *node = perfc_observe (&tree->nodes); node; node = node->next) {
            int64_t count = perfc_load (&node->count), added = count - node->written_count;
            node->written_count = count;
            if (count < minimum_count && node->totals->row < row_count) {
                light_counts[node->totals->row] += added;
            } else if (added > 0) {
                perfc_method_table_make_room (writer);
                add_calls (writer, intern_node (writer, tree, node), added);
            }
        }
    }
    for (int row = 0; row < row_count; row++) {
        if (light_counts[row] == 0)
            continue;
        perfc_method_table_make_room (writer);
        add_calls (writer, intern_method_frame (writer, perfc_get_dropped_stack (PERFC_WORK_MANAGED), row),
                   light_counts[row]);
    }
}

void
perfc_call_publisher_publish (void)
{
    int row_count = perfc_call_methods_count_rows ();
    g_autofree RowSums *sums = g_new0 (RowSums, (size_t) row_count);
    int64_t counts_by_kind[PERFC_N_CALL_KINDS] = {}, now = perfc_read_ticks (), now_ns = perfc_now_ns ();
    FOR_EACH_TREE (tree)
    {
        sum_counts (tree, sums, row_count, counts_by_kind);
        sum_ticks (tree, sums, row_count, now);
    }
    write_table (sums, row_count, (double) (now_ns - start_ns) / (double) MAX (now - start_ticks, 1));
    write_metrics (sums, row_count, counts_by_kind);
    if (!perfc_exchange (&is_write_pending, true))
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses the cleanup attribute */
        perfc_recorder_post_task (write_trees, nullptr);
}
