#include "counters/model/table.h"

#include <string.h>

constexpr int MAX_READ_ATTEMPTS = 1000;

static_assert (PERFC_N_LANE_CELLS % PERFC_STRIP_CELLS == 0, "the strips hold every cell");

#define ASSERT_CAPACITY(id, rows, lane_columns)                                                                \
    static_assert ((rows) <= PERFC_MAX_ROWS, #id " has too many rows");
PERFC_TABLES (ASSERT_CAPACITY)

/* Where a table, or one of its rows, begins in the store. */
typedef struct {
    int row;
    int cell;
} Start;

static Start
start_of (PerfcTableId id)
{
    Start start = { 0, 0 };
    for (PerfcTableId before = 0; before < id; before++) {
        start.row += perfc_table_capacity (before);
        start.cell += perfc_table_capacity (before) * perfc_table_lane_columns (before);
    }
    return start;
}

static const char *
detail_of (const char *text)
{
    return text + strlen (text) + 1;
}

static char *
put_text (char *to, const char *text, size_t room)
{
    char *end = mempcpy (to, text, strnlen (text, room - 1));
    *end = '\0';
    return end + 1;
}

/* Returns the bytes used. */
static size_t
pack_text (char text[PERFC_ROW_TEXT_SIZE], const char *name, const char *detail)
{
    char *next = put_text (text, name, PERFC_NAME_SIZE);
    next = put_text (next, detail ? detail : "", PERFC_ROW_TEXT_SIZE - (size_t) (next - text));
    return (size_t) (next - text);
}

void
perfc_row_key_init (PerfcRowKey *self, const char *name, const char *detail)
{
    self->size = pack_text (self->text, name, detail);
    self->hash = g_str_hash (self->text) * 31 + g_str_hash (detail_of (self->text));
}

void
perfc_table_init (PerfcTable *self, PerfcTableStore *store, PerfcTableId id)
{
    Start start = start_of (id);
    self->rows = &store->rows[start.row];
    self->last_row = &store->last_row[id];
    self->strips = store->strips;
    self->first_cell = start.cell;
    self->lane_columns = perfc_table_lane_columns (id);
    self->capacity = perfc_table_capacity (id);
    self->is_ranked_by_live_count = id == PERFC_TABLE_DYNAMIC_SITES || id == PERFC_TABLE_DYNAMIC_ASSEMBLIES;
    self->evictions = &store->evictions[id];
}

static int
find_row (const PerfcTable *self, const PerfcRowKey *key)
{
    int row = (int) perfc_observe (self->last_row);
    while (row > PERFC_OTHER_ROW &&
           (self->hashes[row] != key->hash || memcmp (self->rows[row].text, key->text, key->size) != 0))
        row--;
    return row;
}

static void
set_row_key (PerfcTable *self, int row, const PerfcRowKey *key)
{
    memcpy (self->rows[row].text, key->text, key->size);
    perfc_store (&self->hashes[row], key->hash);
}

int
perfc_table_intern_locked (PerfcTable *self, const PerfcRowKey *key)
{
    int row = find_row (self, key);
    if (row == PERFC_OTHER_ROW && *self->last_row + 1 < self->capacity) {
        row = (int) *self->last_row + 1;
        set_row_key (self, row, key);
        perfc_publish (self->last_row, row);
    }
    return row;
}

int
perfc_table_intern (PerfcTable *self, const char *name, const char *detail)
{
    PerfcRowKey key;
    perfc_row_key_init (&key, name, detail);
    int row = find_row (self, &key);
    if (row != PERFC_OTHER_ROW)
        return row;
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
    return perfc_table_intern_locked (self, &key);
}

static int64_t
sum_cell (const PerfcStrip *strips, const int64_t *own_word, int cell)
{
    const PerfcStrip *strip = &strips[cell / PERFC_STRIP_CELLS];
    return perfc_lanes_sum (own_word, strip, sizeof strip->lanes[0], (size_t) (cell % PERFC_STRIP_CELLS));
}

int64_t
perfc_table_sum_lanes (const PerfcTable *self, int row, int column)
{
    const int64_t *own_word = &self->rows[row].values[column];
    return column < self->lane_columns
               ? sum_cell (self->strips, own_word, self->first_cell + row * self->lane_columns + column)
               : perfc_observe (own_word);
}

/* Which copy of PerfcEvictions.sums is current at @sequence. */
static size_t
get_sums_index (uint64_t sequence)
{
    return (sequence + 1) / 2 % 2;
}

void
perfc_table_evict_row (PerfcTable *self, int row, const PerfcRowKey *key)
{
    PerfcEvictions *evictions = self->evictions;
    size_t current = get_sums_index (evictions->sequence);
    for (int column = 0; column < PERFC_N_COLUMNS; column++)
        perfc_store (&evictions->sums[1 - current][column],
                     evictions->sums[current][column] + perfc_table_sum_lanes (self, row, column));
    perfc_store (&evictions->row, row);

    perfc_sequence_step (&evictions->sequence);
    for (int column = 0; column < PERFC_N_COLUMNS; column++) {
        int cell = self->first_cell + row * self->lane_columns + column;
        for (int lane = 0; column < self->lane_columns && lane < PERFC_N_LANES; lane++)
            perfc_store (&self->strips[cell / PERFC_STRIP_CELLS].lanes[lane][cell % PERFC_STRIP_CELLS], 0);
        perfc_table_set (self, row, column, 0);
    }
    set_row_key (self, row, key);
    perfc_sequence_step (&evictions->sequence);
}

void
perfc_table_replace (PerfcTable *self, int row, const char *name, const char *detail,
                     const int64_t values[PERFC_N_COLUMNS])
{
    perfc_sequence_step (&self->rows[row].sequence);
    pack_text (self->rows[row].text, name, detail);
    for (int column = 0; column < PERFC_N_COLUMNS; column++)
        perfc_table_set (self, row, column, values[column]);
    perfc_sequence_step (&self->rows[row].sequence);
    if (row > *self->last_row)
        perfc_publish (self->last_row, row);
}

static void
clear_row (void *data)
{
    PerfcRow *row = data;
    g_free (row->name);
    g_free (row->detail);
}

GArray *
perfc_rows_new (void)
{
    GArray *rows = g_array_new (FALSE, FALSE, sizeof (PerfcRow));
    g_array_set_clear_func (rows, clear_row);
    return rows;
}

PerfcRow *
perfc_rows_append (GArray *rows, const char *name, const char *detail)
{
    PerfcRow row = { g_utf8_make_valid (name, -1), g_utf8_make_valid (detail, -1), {} };
    g_array_append_val (rows, row);
    return perfc_rows_at (rows, rows->len - 1);
}

static int
compare_rows (const void *first, const void *second)
{
    const PerfcRow *a = first, *b = second;
    int order = (strcmp (a->name, PERFC_OTHER_NAME) == 0) - (strcmp (b->name, PERFC_OTHER_NAME) == 0);
    if (order != 0)
        return order;
    for (int column = 0; column < PERFC_N_COLUMNS; column++)
        if (a->values[column] != b->values[column])
            return a->values[column] > b->values[column] ? -1 : 1;
    return strcmp (a->name, b->name);
}

void
perfc_rows_rank (GArray *rows)
{
    g_array_sort (rows, compare_rows);
}

/* False if the writer stopped or died in the middle of replacing the row. */
static bool
copy_row (const PerfcTableStore *store, Start start, int lane_columns, PerfcStoredRow *copy)
{
    const PerfcStoredRow *stored = &store->rows[start.row];
    for (int attempt = 0; attempt < MAX_READ_ATTEMPTS; attempt++) {
        uint64_t seen = perfc_observe (&stored->sequence);
        perfc_sequence_copy (copy->text, stored->text, sizeof copy->text);
        /* Backwards, so that a row never shows more freed than created. */
        for (int column = PERFC_N_COLUMNS - 1; column >= 0; column--)
            copy->values[column] = column < lane_columns
                                       ? sum_cell (store->strips, &stored->values[column], start.cell + column)
                                       : perfc_observe (&stored->values[column]);
        if (seen % 2 == 0 && perfc_sequence_holds (&stored->sequence, seen)) {
            copy->text[strnlen (copy->text, PERFC_NAME_SIZE - 1)] = '\0';
            copy->text[sizeof copy->text - 1] = '\0';
            return true;
        }
    }
    return false;
}

static bool
is_empty (const PerfcStoredRow *row)
{
    for (int column = 0; column < PERFC_N_COLUMNS; column++)
        if (perfc_known_or (row->values[column], 0) != 0)
            return false;
    return true;
}

/* Appends the rows as of the eviction @sequence. They are valid only if that still holds afterwards. */
static void
append_rows (const PerfcTableStore *store, PerfcTableId id, uint64_t sequence, GArray *rows)
{
    Start start = start_of (id);
    int lane_columns = perfc_table_lane_columns (id);
    const PerfcEvictions *evictions = &store->evictions[id];
    int64_t last_row = perfc_observe (&store->last_row[id]);
    int64_t evicted_row = sequence % 2 != 0 ? perfc_load (&evictions->row) : -1;
    for (int i = 0; i <= last_row && i < perfc_table_capacity (id); i++) {
        PerfcStoredRow copy;
        if (i == evicted_row ||
            !copy_row (store, (Start){ start.row + i, start.cell + i * lane_columns }, lane_columns, &copy))
            continue;
        for (int column = 0; i == PERFC_OTHER_ROW && column < PERFC_N_COLUMNS; column++)
            copy.values[column] = perfc_sum (copy.values[column],
                                             perfc_load (&evictions->sums[get_sums_index (sequence)][column]));
        if (is_empty (&copy))
            continue;
        PerfcRow *row = perfc_rows_append (rows, i == PERFC_OTHER_ROW ? PERFC_OTHER_NAME : copy.text,
                                           detail_of (copy.text));
        memcpy (row->values, copy.values, sizeof row->values);
    }
}

bool
perfc_table_read (const PerfcTableStore *store, PerfcTableId id, GArray *rows)
{
    const uint64_t *sequence = &store->evictions[id].sequence;
    for (int attempt = 0; attempt < MAX_READ_ATTEMPTS; attempt++) {
        uint64_t seen = perfc_observe (sequence);
        append_rows (store, id, seen, rows);
        if (perfc_sequence_holds (sequence, seen))
            return true;
        g_array_set_size (rows, 0);
    }
    return false;
}
