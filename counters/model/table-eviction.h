/* Writing to a ranked table: one that evicts its smallest rows into "(other)" when it is full. Any thread, but
 * not with the world stopped. Nothing here allocates, so it also serves an OutOfMemoryException.
 *
 * A name without a row is counted in "(other)" until it has gained as much weight as the smallest row has, and
 * then replaces that row. So a row counts from its admission, and every column's total stays exact. */
#pragma once

#include "counters/model/table.h"

/* A row's index and generation. It may be stored: after the row's eviction it refers to "(other)", which has
 * taken the row's values. */
typedef uint64_t PerfcRowId;

constexpr PerfcRowId PERFC_OTHER_ROW_ID = 0;

/* The row with @name and @detail, which is admitted if need be. @weight is what the caller is about to add to
 * the column that ranks the table. It takes no lock for a row that exists. */
PerfcRowId perfc_table_admit_row (PerfcTable *self, const char *name, const char *detail, int64_t weight);

/* Whether @id still has a row of its own. False for PERFC_OTHER_ROW_ID, so that no cache keeps that. */
static inline bool
perfc_table_has_row (const PerfcTable *self, PerfcRowId id)
{
    return id != PERFC_OTHER_ROW_ID &&
           perfc_load (&self->generations[id % PERFC_MAX_ROWS]) == id / PERFC_MAX_ROWS;
}

/* Adds @deltas to the first @column_count columns. A delta for a column with lanes is not negative. It takes no
 * lock unless the row is being evicted. */
void perfc_table_add_values (PerfcTable *self, int lane, PerfcRowId id, const int64_t *deltas,
                             int column_count);

/* The same for one column. */
void perfc_table_add_value (PerfcTable *self, int lane, PerfcRowId id, int column, int64_t delta);

/* Admits the row and adds @deltas, for events too rare to need a cached id. */
void perfc_table_record_event (PerfcTable *self, const char *name, const char *detail,
                               const int64_t deltas[PERFC_N_COLUMNS]);
