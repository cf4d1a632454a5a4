/* Bounded tables of named rows, as they lie in the segment. Row 0 of each is "(other)": it takes whatever does
 * not fit, so that totals stay exact. Hooks write ranked tables through table-eviction.h. */
#pragma once

#include "counters/base/lanes.h"
#include "counters/model/table-list.h"

#define PERFC_OTHER_NAME "(other)"

constexpr int PERFC_OTHER_ROW = 0;
constexpr int PERFC_NAME_SIZE = 144; /* longer names are cut */
constexpr int PERFC_ROW_TEXT_SIZE = 192;
constexpr int PERFC_MAX_ROWS = 256;
constexpr int PERFC_MISSED_WEIGHT_BITS = 9;
constexpr int PERFC_STRIP_CELLS = PERFC_LANE_ALIGNMENT / sizeof (int64_t);

typedef struct {
    uint64_t sequence; /* odd while the row is being replaced */
    int64_t values[PERFC_N_COLUMNS];
    char text[PERFC_ROW_TEXT_SIZE]; /* the name, then the detail, each ending in NUL */
} PerfcStoredRow;

/* All the lanes of a few cells. They lie together, so that a short table touches few pages. */
typedef struct {
    alignas (PERFC_LANE_ALIGNMENT) int64_t lanes[PERFC_N_LANES][PERFC_STRIP_CELLS];
} PerfcStrip;

/* The sums of a table's evicted rows, which readers add to "(other)". One step of the sequence switches to the
 * other copy and hides the evicted row, so totals are exact wherever the writer is stopped or killed. */
typedef struct {
    uint64_t sequence; /* odd while @row is being cleared */
    int64_t row;
    int64_t sums[2][PERFC_N_COLUMNS];
} PerfcEvictions;

typedef struct {
    int64_t last_row[PERFC_N_TABLES];
    PerfcEvictions evictions[PERFC_N_TABLES];
    alignas (64) PerfcStoredRow rows[PERFC_N_ROWS];
    PerfcStrip strips[PERFC_N_LANE_CELLS / PERFC_STRIP_CELLS];
} PerfcTableStore;

/* The writing side of one table. */
typedef struct {
    PerfcStoredRow *rows;
    int64_t *last_row;
    PerfcStrip *strips;
    int first_cell;
    int lane_columns;
    int capacity;
    bool is_ranked_by_live_count;
    PerfcEvictions *evictions;
    GMutex lock;                     /* for adding and evicting rows */
    uint32_t hashes[PERFC_MAX_ROWS]; /* of each row's text */

    /* The state of table-eviction.c. */
    uint64_t generations[PERFC_MAX_ROWS]; /* odd during an eviction */
    int64_t credits[PERFC_MAX_ROWS];
    int64_t least_priority;                                /* at the last scan */
    int64_t missed_weights[1 << PERFC_MISSED_WEIGHT_BITS]; /* of names that have no row, by their hash */
    alignas (PERFC_LANE_ALIGNMENT) int16_t pin_counts[PERFC_N_LANES][PERFC_MAX_ROWS];
} PerfcTable;

/* A name and a detail, in the form in which a row stores them. */
typedef struct {
    char text[PERFC_ROW_TEXT_SIZE];
    size_t size;
    uint32_t hash;
} PerfcRowKey;

void perfc_row_key_init (PerfcRowKey *self, const char *name, const char *detail);

/* @self must be zeroed. Its arrays are not written here, so an unused table costs no page faults. */
void perfc_table_init (PerfcTable *self, PerfcTableStore *store, PerfcTableId id);

/* For a table whose row indexes are permanent: the row with this name and detail, made on first use, or
 * "(other)" if the table is full. Any thread, but not with the world stopped. It takes no lock for a row that
 * exists. */
int perfc_table_intern (PerfcTable *self, const char *name, const char *detail);

/* The same, with the table's lock held. */
int perfc_table_intern_locked (PerfcTable *self, const PerfcRowKey *key);

/* Moves the values of @row to "(other)", and renames it to @key. The caller excludes the row's writers and
 * other evictions. */
void perfc_table_evict_row (PerfcTable *self, int row, const PerfcRowKey *key);

/* A cell's value, with its lanes. */
int64_t perfc_table_sum_lanes (const PerfcTable *self, int row, int column);

/* Safe anywhere. */
static inline void
perfc_table_add (PerfcTable *self, int row, int column, int64_t delta)
{
    perfc_add (&self->rows[row].values[column], delta);
}

/* Adds @amount in @lane if the column has lanes; it must then not be negative. */
static inline void
perfc_table_count (PerfcTable *self, int lane, int row, int column, int64_t amount)
{
    unsigned cell = (unsigned) (self->first_cell + row * self->lane_columns + column);
    if (column < self->lane_columns)
        perfc_add (&self->strips[cell / PERFC_STRIP_CELLS].lanes[lane][cell % PERFC_STRIP_CELLS], amount);
    else
        perfc_table_add (self, row, column, amount);
}

/* These two are for columns without lanes. */
static inline void
perfc_table_set (PerfcTable *self, int row, int column, int64_t value)
{
    perfc_store (&self->rows[row].values[column], value);
}

static inline int64_t
perfc_table_get (const PerfcTable *self, int row, int column)
{
    return perfc_load (&self->rows[row].values[column]);
}

/* For a table that reuses its rows instead of interning them. The caller keeps writers apart, and fills rows
 * in order the first time. */
void perfc_table_replace (PerfcTable *self, int row, const char *name, const char *detail,
                          const int64_t values[PERFC_N_COLUMNS]);

typedef struct {
    char *name; /* valid UTF-8, but otherwise as the program gave it */
    char *detail;
    int64_t values[PERFC_N_COLUMNS];
} PerfcRow;

/* An array of PerfcRow that owns their text. */
GArray *perfc_rows_new (void);
PerfcRow *perfc_rows_append (GArray *rows, const char *name, const char *detail);
/* Sorts by descending values, with "(other)" last. */
void perfc_rows_rank (GArray *rows);

static inline PerfcRow *
perfc_rows_at (const GArray *rows, guint position)
{
    return &g_array_index (rows, PerfcRow, position);
}

/* Copies a table into the empty array @rows, out of a store that is not trusted and may be changing. False if
 * evictions invalidated every attempt. */
bool perfc_table_read (const PerfcTableStore *store, PerfcTableId id, GArray *rows);
