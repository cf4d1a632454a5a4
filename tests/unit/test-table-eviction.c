#include "counters/model/live-set.h"
#include "tests/unit/race.h"
#include "tests/unit/suite.h"

static PerfcTableStore store;
static PerfcTable table;

/* Each name is a number, which column 1 multiplies by the count, so a value under a wrong name is detected. */
static void
record_number (int number, int64_t count)
{
    char name[16];
    g_snprintf (name, sizeof name, "%d", number);
    perfc_table_record_event (&table, name, nullptr, (const int64_t[PERFC_N_COLUMNS]){ count, count * number });
}

/* The value in the row @name, or in all rows if @name is null. */
static int64_t
sum_column (PerfcTableId id, const char *name, int column)
{
    g_autoptr (GArray) rows = perfc_rows_new ();
    while (!perfc_table_read (&store, id, rows))
        continue;
    int64_t sum = 0;
    for (guint i = 0; i < rows->len; i++)
        if (!name || strcmp (perfc_rows_at (rows, i)->name, name) == 0)
            sum += perfc_rows_at (rows, i)->values[column];
    return sum;
}

START_TEST (late_hot_names_that_alternate_get_rows_and_keep_them)
{
    const PerfcTableId id = PERFC_TABLE_EXCEPTIONS;
    perfc_table_init (&table, &store, id);
    for (int number = 100; number < 1100; number++)
        record_number (number, 1);
    for (int i = 0; i < 3000; i++)
        record_number (1 + i % 3, 1);
    for (int number = 2000; number < 102000; number++)
        record_number (number, 1);
    for (const char *const *name = (const char *const[]){ "1", "2", "3", nullptr }; *name; name++)
        ck_assert_int_ge (sum_column (id, *name, 0), 990);
    ck_assert_int_eq (sum_column (id, nullptr, 0), 1000 + 3000 + 100000);
}
END_TEST

START_TEST (equally_frequent_names_do_not_thrash)
{
    const PerfcTableId id = PERFC_TABLE_EXCEPTIONS;
    perfc_table_init (&table, &store, id);
    for (int i = 0; i < 300 * 1000; i++)
        record_number (i % 300, 1);
    /* 45 of the 300 names cannot have a row. */
    ck_assert_int_lt (sum_column (id, PERFC_OTHER_NAME, 0), INT64_C (2) * 45 * 1000);
}
END_TEST

START_TEST (totals_are_exact_if_the_writer_dies_in_an_eviction)
{
    const PerfcTableId id = PERFC_TABLE_INDUCED_SITES;
    perfc_table_init (&table, &store, id);
    for (int number = 1; number < table.capacity; number++)
        record_number (number, 10);
    PerfcRowKey key;
    perfc_row_key_init (&key, "late", nullptr);
    perfc_table_evict_row (&table, 5, &key);
    /* The state after the commit, before the row is cleared. */
    table.evictions->sequence--;
    perfc_table_set (&table, 5, 0, 10);
    ck_assert_int_eq (sum_column (id, nullptr, 0), (table.capacity - 1) * INT64_C (10));
    ck_assert_int_eq (sum_column (id, "late", 0), 0);
}
END_TEST

START_TEST (the_death_of_a_method_follows_its_evicted_row_to_other)
{
    const PerfcTableId id = PERFC_TABLE_DYNAMIC_SITES;
    static PerfcTable owners;
    static PerfcLiveSet set = { &table, &owners };
    perfc_table_init (&table, &store, id);
    perfc_table_init (&owners, &store, PERFC_TABLE_DYNAMIC_ASSEMBLIES);
    for (gsize number = 1; number <= 1500; number++) {
        g_autofree char *name = number > 1000 ? g_strdup ("leak") : g_strdup_printf ("%zu", number);
        PerfcLiveEntry entry = { .site_row = perfc_table_admit_row (&table, name, nullptr, 1) };
        perfc_live_set_add (&set, 0, GSIZE_TO_POINTER (number), entry, 0);
        perfc_live_set_mark_survivor (&set, &(PerfcLiveCandidate){ GSIZE_TO_POINTER (number) });
    }
    for (gsize number = 1; number <= 1000; number++)
        perfc_live_set_remove (&set, GSIZE_TO_POINTER (number));
    ck_assert_int_ge (sum_column (id, "leak", PERFC_DYNAMIC_SURVIVED), 490);
    ck_assert_int_eq (sum_column (id, "leak", PERFC_DYNAMIC_FREED), 0);
    ck_assert_int_eq (sum_column (id, nullptr, PERFC_DYNAMIC_FREED), 1000);
    ck_assert_int_eq (sum_column (id, nullptr, PERFC_DYNAMIC_SURVIVED), 500);
}
END_TEST

static int64_t event_count;

static void
record_next_number (void)
{
    int64_t index = perfc_add (&event_count, 1);
    record_number ((int) (index / 500 + index % 40), 1);
}

static void
assert_total_is_monotonic (void)
{
    static thread_local int64_t previous_total;
    int64_t total = sum_column (PERFC_TABLE_INDUCED_SITES, nullptr, 0);
    perfc_race_assert (previous_total <= total && total <= perfc_load (&event_count));
    previous_total = total;
}

START_TEST (concurrent_evictions_lose_nothing_and_charge_no_wrong_name)
{
    const PerfcTableId id = PERFC_TABLE_INDUCED_SITES;
    perfc_table_init (&table, &store, id);
    perfc_race (record_next_number, 3, assert_total_is_monotonic);
    ck_assert_int_eq (sum_column (id, nullptr, 0), event_count);
    ck_assert_uint_gt (table.evictions->sequence, 0);
    for (int row = 1; row < table.capacity; row++)
        ck_assert_int_eq (table.rows[row].values[1],
                          table.rows[row].values[0] * g_ascii_strtoll (table.rows[row].text, nullptr, 10));
}
END_TEST

PERFC_SUITE ("table-eviction", late_hot_names_that_alternate_get_rows_and_keep_them,
             equally_frequent_names_do_not_thrash, totals_are_exact_if_the_writer_dies_in_an_eviction,
             the_death_of_a_method_follows_its_evicted_row_to_other,
             concurrent_evictions_lose_nothing_and_charge_no_wrong_name)
