#include "counters/model/deadlock.h"

GPtrArray *
perfc_deadlock_find_cycles (const int *owner_indexes, int thread_count)
{
    GPtrArray *cycles = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
    /* For each thread, 1 + the start of the traversal that first reached it. */
    int *traversals = g_new0 (int, (size_t) thread_count);
    for (int start = 0; start < thread_count; start++) {
        int index = start;
        for (; index >= 0 && traversals[index] == 0; index = owner_indexes[index])
            traversals[index] = start + 1;
        if (index < 0 || traversals[index] != start + 1)
            continue;
        GArray *cycle = g_array_new (FALSE, FALSE, sizeof (int));
        int member = index;
        do {
            g_array_append_val (cycle, member);
            member = owner_indexes[member];
        } while (member != index);
        g_ptr_array_add (cycles, cycle);
    }
    g_free (traversals);
    return cycles;
}
