#include "counters/model/live-set.h"
#include "tests/unit/race.h"
#include "tests/unit/suite.h"

static PerfcTableStore store;
static PerfcTable sites, owners;
static PerfcLiveSet set = { &sites, &owners };

static void
begin (void)
{
    perfc_table_init (&sites, &store, PERFC_TABLE_DYNAMIC_SITES);
    perfc_table_init (&owners, &store, PERFC_TABLE_DYNAMIC_ASSEMBLIES);
}

/* Some share a part, and all parts are used. */
static const void *
method (int64_t number)
{
    return GSIZE_TO_POINTER ((gsize) number * 100000);
}

static void
add (int64_t number, int64_t collections)
{
    PerfcLiveEntry entry = { .handle = (uint32_t) number };
    perfc_live_set_add (&set, (int) (number % PERFC_N_LANES), method (number), entry, collections);
}

static int64_t
counted (PerfcTableId id, int column)
{
    g_autoptr (GArray) rows = perfc_rows_new ();
    perfc_table_read (&store, id, rows);
    return rows->len > 0 ? perfc_rows_at (rows, 0)->values[column] : 0;
}

static void
assert_counts (int64_t created, int64_t freed, int64_t survived)
{
    for (PerfcTableId id = PERFC_TABLE_DYNAMIC_SITES; id <= PERFC_TABLE_DYNAMIC_ASSEMBLIES; id++) {
        ck_assert_int_eq (counted (id, PERFC_DYNAMIC_CREATED), created);
        ck_assert_int_eq (counted (id, PERFC_DYNAMIC_FREED), freed);
        ck_assert_int_eq (counted (id, PERFC_DYNAMIC_SURVIVED), survived);
    }
}

/* Takes @candidates, which must be the methods from @first to @last. */
static void
assert_are (GArray *candidates, int64_t first, int64_t last)
{
    int64_t sum = 0;
    for (guint i = 0; i < candidates->len; i++) {
        PerfcLiveCandidate candidate = g_array_index (candidates, PerfcLiveCandidate, i);
        ck_assert (candidate.method == method (candidate.handle));
        ck_assert (first <= candidate.handle && candidate.handle <= last);
        sum += candidate.handle;
    }
    ck_assert_int_eq (sum, (first + last) * (last - first + 1) / 2);
    g_array_unref (candidates);
}

START_TEST (a_method_survives_once_and_dies_once)
{
    begin ();
    ck_assert (!perfc_live_set_has (&set, method (1)) && !perfc_live_set_remove (&set, method (1)));
    for (int number = 1; number <= 1000; number++)
        add (number, 0);
    for (int round = 0; round < 2; round++) {
        for (int number = 1; number <= 300; number++)
            perfc_live_set_mark_survivor (&set, &(PerfcLiveCandidate){ method (number), (uint32_t) number });
        for (int number = 1; number <= 100; number++)
            ck_assert (perfc_live_set_remove (&set, method (number)) == (round == 0));
        assert_counts (1000, 100, 200);
    }
    ck_assert (!perfc_live_set_has (&set, method (100)) && perfc_live_set_has (&set, method (101)));
    assert_are (perfc_live_set_list (&set), 101, 1000);
}
END_TEST

START_TEST (the_young_are_taken_once_a_collection_has_met_them_even_as_the_count_wraps)
{
    const int64_t before = UINT32_MAX;
    begin ();
    for (int number = 1; number <= 1000; number++)
        add (number, number <= 605 ? before : before + 1);
    assert_are (perfc_live_set_take_young (&set, before), 1, 0);
    assert_are (perfc_live_set_take_young (&set, before + 1), 1, 605);
    assert_are (perfc_live_set_take_young (&set, before + 1), 1, 0);
    assert_are (perfc_live_set_take_young (&set, before + 2), 606, 1000);
}
END_TEST

START_TEST (a_stale_candidate_does_not_match_the_method_that_reuses_its_address_and_handle)
{
    begin ();
    add (1, 0);
    ck_assert (perfc_live_set_remove (&set, method (1)));
    add (1, 1);
    g_autoptr (GArray) young = perfc_live_set_take_young (&set, 1);
    ck_assert_uint_eq (young->len, 1);
    const PerfcLiveCandidate *stale = &g_array_index (young, PerfcLiveCandidate, 0);
    perfc_live_set_mark_survivor (&set, stale);
    ck_assert (!perfc_live_set_remove_candidate (&set, stale));
    assert_counts (2, 1, 0);

    g_autoptr (GArray) all = perfc_live_set_list (&set);
    ck_assert (perfc_live_set_remove_candidate (&set, &g_array_index (all, PerfcLiveCandidate, 0)));
    assert_counts (2, 2, 0);
}
END_TEST

static int64_t n_made, n_collections;

static void
make_and_drop (void)
{
    int64_t number = perfc_add (&n_made, 1);
    add (number, perfc_load (&n_collections));
    perfc_race_assert (perfc_live_set_remove (&set, method (number)));
}

static void
collect_and_look (void)
{
    g_autoptr (GArray) young = perfc_live_set_take_young (&set, perfc_add (&n_collections, 1));
    for (guint i = 0; i < young->len; i++)
        perfc_live_set_mark_survivor (&set, &g_array_index (young, PerfcLiveCandidate, i));
    perfc_race_assert (counted (PERFC_TABLE_DYNAMIC_SITES, PERFC_DYNAMIC_SURVIVED) >= 0);
}

START_TEST (deaths_that_race_a_collection_leave_no_survivor)
{
    begin ();
    perfc_race (make_and_drop, 3, collect_and_look);
    assert_counts (n_made, n_made, 0);
}
END_TEST

PERFC_SUITE ("live-set", a_method_survives_once_and_dies_once,
             the_young_are_taken_once_a_collection_has_met_them_even_as_the_count_wraps,
             a_stale_candidate_does_not_match_the_method_that_reuses_its_address_and_handle,
             deaths_that_race_a_collection_leave_no_survivor)
