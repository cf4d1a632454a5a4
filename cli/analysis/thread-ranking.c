#include "cli/analysis/thread-ranking.h"

#include <string.h>

static int
compare_threads (const void *first, const void *second, void *uses_recent)
{
    const PerfcRow *a = first, *b = second;
    int order = (strcmp (a->name, PERFC_OTHER_NAME) == 0) - (strcmp (b->name, PERFC_OTHER_NAME) == 0);
    int column = PERFC_THREAD_RECENT_CPU_PERCENT;
    if (!uses_recent || MAX (a->values[column], 0) == MAX (b->values[column], 0))
        column = PERFC_THREAD_CPU_NS;
    return order ? order : (a->values[column] < b->values[column]) - (a->values[column] > b->values[column]);
}

GArray *
perfc_rank_threads_by_cpu (const PerfcSnapshot *snapshot)
{
    const GArray *rows = snapshot->tables[PERFC_TABLE_THREADS];
    GArray *ranked = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (PerfcRow)), rows->data, rows->len);
    g_array_sort_with_data (ranked, compare_threads,
                            GINT_TO_POINTER (snapshot->process.state != PERFC_STATE_EXITED));
    return ranked;
}
