#include "counters/model/table.h"
#include "tests/unit/race.h"
#include "tests/unit/suite.h"

static PerfcTableStore store;
static PerfcTable table;
static PerfcTableId id = PERFC_TABLE_DYNAMIC_SITES;

static GArray *
read_rows (void)
{
    GArray *rows = perfc_rows_new ();
    perfc_table_read (&store, id, rows);
    perfc_rows_rank (rows);
    return rows;
}

static void
count (const char *name, const char *detail, int64_t amount)
{
    perfc_table_add (&table, perfc_table_intern (&table, name, detail), 0, amount);
}

static void
assert_row (const GArray *rows, guint position, const char *name, const char *detail, int64_t first_value)
{
    ck_assert_uint_lt (position, rows->len);
    ck_assert_str_eq (perfc_rows_at (rows, position)->name, name);
    ck_assert_str_eq (perfc_rows_at (rows, position)->detail, detail);
    ck_assert_int_eq (perfc_rows_at (rows, position)->values[0], first_value);
}

START_TEST (a_row_is_one_name_and_detail)
{
    perfc_table_init (&table, &store, id);
    count ("b", nullptr, 1);
    count ("b", "", 1);
    count ("b", "c", 5);
    count ("a", nullptr, 2);
    count ("never counted", nullptr, 0);
    g_autoptr (GArray) rows = read_rows ();
    ck_assert_uint_eq (rows->len, 3);
    assert_row (rows, 0, "b", "c", 5);
    assert_row (rows, 1, "a", "", 2);
    assert_row (rows, 2, "b", "", 2);
}
END_TEST

START_TEST (what_does_not_fit_goes_to_other_in_every_table)
{
    const int n_names = 5000;
    for (id = 0; id < PERFC_N_TABLES; id++) {
        perfc_table_init (&table, &store, id);
        for (int i = 0; i < n_names; i++) {
            g_autofree char *name = g_strdup_printf ("%04d", i);
            count (name, nullptr, 1);
        }
        table = (PerfcTable){};
    }
    for (id = 0; id < PERFC_N_TABLES; id++) {
        g_autoptr (GArray) rows = read_rows ();
        ck_assert_int_eq (rows->len, perfc_table_capacity (id));
        assert_row (rows, rows->len - 1, PERFC_OTHER_NAME, "", n_names - (perfc_table_capacity (id) - 1));
        for (guint i = 0; i < rows->len - 1; i++)
            ck_assert_uint_eq (g_ascii_strtoull (perfc_rows_at (rows, i)->name, nullptr, 10), i);
    }
}
END_TEST

START_TEST (each_cell_of_each_table_is_the_sum_of_its_own_lanes)
{
    for (id = 0; id < PERFC_N_TABLES; id++) {
        perfc_table_init (&table, &store, id);
        *table.last_row = table.capacity - 1;
        for (int cell = 0; cell < table.capacity * PERFC_N_COLUMNS; cell++)
            for (int lane = 0; lane < PERFC_N_LANES; lane++)
                perfc_table_count (&table, lane, cell / PERFC_N_COLUMNS, cell % PERFC_N_COLUMNS,
                                   (int64_t) id + cell + 1);
        table = (PerfcTable){};
    }
    for (id = 0; id < PERFC_N_TABLES; id++) {
        g_autoptr (GArray) rows = perfc_rows_new ();
        perfc_table_read (&store, id, rows);
        ck_assert_int_eq (rows->len, perfc_table_capacity (id));
        for (guint cell = 0; cell < rows->len * PERFC_N_COLUMNS; cell++)
            perfc_race_assert (perfc_rows_at (rows, cell / PERFC_N_COLUMNS)->values[cell % PERFC_N_COLUMNS] ==
                               (int64_t) PERFC_N_LANES * (cell + id + 1));
    }
}
END_TEST

START_TEST (long_text_is_cut_and_stays_valid)
{
    g_autoptr (GString) text = g_string_new (nullptr);
    while (text->len < 1000)
        g_string_append (text, "\u00e9");
    perfc_table_init (&table, &store, id);
    count (text->str, text->str, 1);
    count (text->str, text->str, 1);
    g_autoptr (GArray) rows = read_rows ();
    const PerfcRow *row = perfc_rows_at (rows, 0);
    ck_assert_int_eq (row->values[0], 2);
    ck_assert (g_utf8_validate (row->name, -1, nullptr) && g_utf8_validate (row->detail, -1, nullptr));
    ck_assert_mem_eq (row->name, text->str, PERFC_NAME_SIZE - 2);
}
END_TEST

START_TEST (a_row_whose_writer_died_in_it_is_left_out)
{
    perfc_table_init (&table, &store, id);
    count ("whole", nullptr, 1);
    count ("half", nullptr, 1);
    table.rows[2].sequence++;
    g_autoptr (GArray) rows = read_rows ();
    ck_assert_uint_eq (rows->len, 1);
    assert_row (rows, 0, "whole", "", 1);
}
END_TEST

static int64_t n_made;

static void
make_and_free (void)
{
    g_autofree char *name = g_strdup_printf ("%d", (int) (perfc_add (&n_made, 1) % 3));
    int row = perfc_table_intern (&table, name, name);
    for (int i = 0; i < 100; i++) {
        perfc_table_count (&table, i % PERFC_N_LANES, row, PERFC_DYNAMIC_CREATED, 1);
        perfc_table_add (&table, row, PERFC_DYNAMIC_FREED, 1);
    }
}

static void
see_no_death_before_its_birth (void)
{
    g_autoptr (GArray) rows = read_rows ();
    for (guint i = 0; i < rows->len; i++) {
        const PerfcRow *row = perfc_rows_at (rows, i);
        perfc_race_assert (*row->name && strcmp (row->name, row->detail) == 0);
        perfc_race_assert (row->values[PERFC_DYNAMIC_FREED] <= row->values[PERFC_DYNAMIC_CREATED]);
    }
}

START_TEST (threads_that_count_at_once_lose_nothing)
{
    perfc_table_init (&table, &store, id);
    perfc_race (make_and_free, 3, see_no_death_before_its_birth);
    g_autoptr (GArray) rows = read_rows ();
    int64_t total = 0;
    for (guint i = 0; i < rows->len; i++)
        total += perfc_rows_at (rows, i)->values[PERFC_DYNAMIC_CREATED];
    ck_assert_uint_eq (rows->len, 3);
    ck_assert_int_eq (total, 100 * n_made);
}
END_TEST

static void
replace_row (void)
{
    int64_t length = ++n_made % 100 + 1;
    g_autofree char *name = g_strnfill ((gsize) length, (char) length);
    perfc_table_replace (&table, 1, name, nullptr, (const int64_t[PERFC_N_COLUMNS]){ length, length });
}

static void
see_name_fit_values (void)
{
    g_autoptr (GArray) rows = read_rows ();
    for (guint i = 0; i < rows->len; i++) {
        const PerfcRow *row = perfc_rows_at (rows, i);
        g_autofree char *name = g_strnfill ((gsize) row->values[0], (char) row->values[1]);
        perfc_race_assert (strcmp (row->name, name) == 0);
    }
}

START_TEST (a_row_that_is_replaced_is_never_a_mixture)
{
    perfc_table_init (&table, &store, id);
    perfc_race (replace_row, 1, see_name_fit_values);
    g_autoptr (GArray) rows = read_rows ();
    ck_assert_uint_eq (rows->len, 1);
}
END_TEST

PERFC_SUITE ("table", a_row_is_one_name_and_detail, what_does_not_fit_goes_to_other_in_every_table,
             each_cell_of_each_table_is_the_sum_of_its_own_lanes, long_text_is_cut_and_stays_valid,
             a_row_whose_writer_died_in_it_is_left_out, threads_that_count_at_once_lose_nothing,
             a_row_that_is_replaced_is_never_a_mixture)
