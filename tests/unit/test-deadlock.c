#include "counters/model/deadlock.h"
#include "tests/unit/suite.h"

constexpr int MAX_THREAD_COUNT = 12;

static bool
is_on_cycle (const int *owner_indexes, int start)
{
    int index = owner_indexes[start];
    for (int step = 0; step < MAX_THREAD_COUNT && index >= 0 && index != start; step++)
        index = owner_indexes[index];
    return index == start;
}

START_TEST (cycles_hold_exactly_the_threads_that_wait_for_themselves)
{
    g_autoptr (GRand) generator = g_rand_new_with_seed (1);
    for (int round = 0; round < 2000; round++) {
        int thread_count = g_rand_int_range (generator, 0, MAX_THREAD_COUNT + 1);
        int owner_indexes[MAX_THREAD_COUNT] = {}, occurrences[MAX_THREAD_COUNT] = {};
        for (int i = 0; i < thread_count; i++)
            owner_indexes[i] = g_rand_int_range (generator, -1, thread_count);
        g_autoptr (GPtrArray) cycles = perfc_deadlock_find_cycles (owner_indexes, thread_count);
        for (guint i = 0; i < cycles->len; i++) {
            const GArray *cycle = cycles->pdata[i];
            for (guint j = 0; j < cycle->len; j++) {
                int member = g_array_index (cycle, int, j);
                occurrences[member]++;
                ck_assert_int_eq (owner_indexes[member], g_array_index (cycle, int, (j + 1) % cycle->len));
            }
        }
        for (int i = 0; i < thread_count; i++)
            ck_assert_int_eq (occurrences[i], is_on_cycle (owner_indexes, i));
    }
}
END_TEST

PERFC_SUITE ("deadlock", cycles_hold_exactly_the_threads_that_wait_for_themselves)
