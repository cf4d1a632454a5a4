#include "mono-profiler/metrics/thread-rows.h"

#include <stdlib.h>
#include <string.h>

#include "mono-profiler/core/cpu-window.h"
#include "mono-profiler/core/record.h"

#define TABLE perfc_record_table (PERFC_TABLE_THREADS)

/* Allocation, CPU time and lock waits. */
constexpr int RANKED_COLUMN_COUNT = PERFC_THREAD_LOCK_WAIT_NS + 1;

/* A thread replaces a row only if its share is this many times larger, so similar threads keep their rows. */
constexpr double PROMOTION_RATIO = 2;

static struct {
    int64_t thread_id;
    PerfcCpuWindow window;
} cpu_windows[PERFC_MAX_ROWS];

static PerfcThreadRow *owners[PERFC_MAX_ROWS]; /* null for the row of an ended thread */
static GHashTable *unlisted_rows;              /* the set of live threads in "(other)" */
static int64_t totals[PERFC_THREAD_SUM_COUNT];

static void
add_to_cell (int index, int column, int64_t delta)
{
    int64_t value = perfc_known_or (perfc_table_get (TABLE, index, column), 0);
    perfc_table_set (TABLE, index, column, MAX (value + delta, 0));
}

/* The largest fraction that @sums has of any ranked column's total. */
static double
compute_share (const int64_t *sums)
{
    double share = 0;
    for (int column = 0; column < RANKED_COLUMN_COUNT; column++)
        if (sums[column] > 0 && totals[column] > 0)
            share = MAX (share, (double) sums[column] / (double) totals[column]);
    return share;
}

/* "(other)", with the largest possible @least_share, if there is no such row. */
static int
find_smallest_row (bool ended_only, double *least_share)
{
    int smallest = PERFC_OTHER_ROW;
    *least_share = G_MAXDOUBLE;
    for (int index = 1; index < TABLE->capacity; index++) {
        double share = ended_only && owners[index] ? G_MAXDOUBLE : compute_share (TABLE->rows[index].values);
        if (share < *least_share) {
            smallest = index;
            *least_share = share;
        }
    }
    return smallest;
}

static void
unlist_row (PerfcThreadRow *row, const char *name)
{
    row->index = PERFC_OTHER_ROW;
    row->name = g_strdup (name);
    g_hash_table_add (unlisted_rows, row);
}

static void
evict_row (int index)
{
    for (int column = 0; column < PERFC_THREAD_SUM_COUNT; column++)
        if (perfc_is_known (perfc_table_get (TABLE, index, column)))
            add_to_cell (PERFC_OTHER_ROW, column, perfc_table_get (TABLE, index, column));
    if (owners[index])
        unlist_row (owners[index], TABLE->rows[index].text);
}

static void
assign_row (PerfcThreadRow *row, int index, const char *name)
{
    int64_t values[PERFC_N_COLUMNS] = { [PERFC_THREAD_RECENT_CPU_PERCENT] = PERFC_UNKNOWN,
                                        [PERFC_THREAD_ID] = row->id };
    memcpy (values, row->sums, sizeof row->sums);
    perfc_table_replace (TABLE, index, name, nullptr, values);
    row->index = index;
    owners[index] = row;
}

/* Moves @row out of "(other)" if it has outgrown the smallest row. */
static bool
try_promote_row (PerfcThreadRow *row)
{
    double least_share;
    int index = find_smallest_row (false, &least_share);
    if (compute_share (row->sums) <= PROMOTION_RATIO * least_share)
        return false;
    g_autofree char *name = g_steal_pointer (&row->name);
    g_hash_table_remove (unlisted_rows, row);
    for (int column = 0; column < PERFC_THREAD_SUM_COUNT; column++)
        if (perfc_is_known (row->sums[column]))
            add_to_cell (PERFC_OTHER_ROW, column, -row->sums[column]);
    evict_row (index);
    assign_row (row, index, name);
    return true;
}

static int
compare_by_descending_share (const void *first, const void *second)
{
    double a = compute_share ((*(PerfcThreadRow *const *) first)->sums);
    double b = compute_share ((*(PerfcThreadRow *const *) second)->sums);
    return (a < b) - (a > b);
}

void
perfc_thread_rows_promote (void)
{
    if (g_hash_table_size (unlisted_rows) == 0)
        return;
    guint row_count;
    g_autofree void **rows = g_hash_table_get_keys_as_array (unlisted_rows, &row_count);
    qsort (rows, row_count, sizeof *rows, compare_by_descending_share);
    for (guint i = 0; i < row_count && try_promote_row (rows[i]); i++)
        continue;
}

/* An unused row; or the smallest of an ended thread, unless that is over twice the mean; or "(other)". */
static int
take_row (void)
{
    if (*TABLE->last_row + 1 < TABLE->capacity)
        return (int) *TABLE->last_row + 1;
    double least_share;
    int index = find_smallest_row (true, &least_share);
    if (least_share > 2.0 / TABLE->capacity)
        return PERFC_OTHER_ROW;
    evict_row (index);
    return index;
}

void
perfc_thread_rows_add (PerfcThreadRow *row, const char *name, int64_t id)
{
    *row = (PerfcThreadRow){ .id = id, .sums[PERFC_THREAD_ALLOCATED_BYTES] = PERFC_UNKNOWN };
    int index = take_row ();
    if (index == PERFC_OTHER_ROW)
        unlist_row (row, name);
    else
        assign_row (row, index, name);
}

void
perfc_thread_rows_rename (PerfcThreadRow *row, const char *name)
{
    if (row->index != PERFC_OTHER_ROW) {
        assign_row (row, row->index, name);
        return;
    }
    g_free (row->name);
    row->name = g_strdup (name);
}

void
perfc_thread_rows_add_value (PerfcThreadRow *row, int column, int64_t delta)
{
    row->sums[column] = MAX (perfc_known_or (row->sums[column], 0) + delta, 0);
    totals[column] += delta;
    add_to_cell (row->index, column, delta);
}

void
perfc_thread_rows_remove (PerfcThreadRow *row)
{
    if (row->name && !(perfc_is_counting () && try_promote_row (row))) {
        g_hash_table_remove (unlisted_rows, row);
        g_clear_pointer (&row->name, g_free);
    }
    owners[row->index] = nullptr;
    if (row->index != PERFC_OTHER_ROW)
        perfc_table_set (TABLE, row->index, PERFC_THREAD_RECENT_CPU_PERCENT, 0);
}

void
perfc_thread_rows_update_recent_cpu (void)
{
    int64_t now_ns = perfc_now_ns ();
    for (int index = 1; index <= (int) *TABLE->last_row; index++) {
        if (!owners[index])
            continue;
        PerfcCpuReading now = { now_ns, owners[index]->sums[PERFC_THREAD_CPU_NS] };
        PerfcCpuWindow *window = &cpu_windows[index].window;
        if (cpu_windows[index].thread_id != owners[index]->id)
            *window = perfc_cpu_window_start (now);
        else if (perfc_cpu_window_needs_reading (window, now_ns))
            perfc_cpu_window_add_reading (window, now);
        cpu_windows[index].thread_id = owners[index]->id;
        int64_t wall_ns = now_ns - window->older.time_ns, cpu_ns = now.cpu_ns - window->older.cpu_ns;
        perfc_table_set (TABLE, index, PERFC_THREAD_RECENT_CPU_PERCENT,
                         wall_ns > 0 ? (100 * CLAMP (cpu_ns, 0, wall_ns) + wall_ns / 2) / wall_ns
                                     : PERFC_UNKNOWN);
    }
}

void
perfc_thread_rows_install (void)
{
    unlisted_rows = g_hash_table_new (nullptr, nullptr);
    perfc_table_set (TABLE, PERFC_OTHER_ROW, PERFC_THREAD_ALLOCATED_BYTES, PERFC_UNKNOWN);
    perfc_table_set (TABLE, PERFC_OTHER_ROW, PERFC_THREAD_RECENT_CPU_PERCENT, PERFC_UNKNOWN);
    perfc_table_set (TABLE, PERFC_OTHER_ROW, PERFC_THREAD_ID, PERFC_UNKNOWN);
}
