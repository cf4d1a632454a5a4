/* A writer pins a row while it adds to it, and a pinned row is not evicted, so no value is lost or charged to
 * the row's next name. The writer increments its pin count and then loads the generation; the evicting thread
 * makes the generation odd and then loads the pin counts. At least one of them sees the other's store. */
#include "counters/model/table-eviction.h"

#include <string.h>

static PerfcRowId
make_row_id (int row, uint64_t generation)
{
    return generation * PERFC_MAX_ROWS + (uint64_t) row;
}

static void
unpin_row (PerfcTable *self, int lane, int row)
{
    if (row != PERFC_OTHER_ROW)
        perfc_add (&self->pin_counts[lane][row], -1);
}

/* Pins @row and returns its generation, once no eviction of it is in progress. */
static uint64_t
pin_row (PerfcTable *self, int lane, int row)
{
    perfc_add_sequential (&self->pin_counts[lane][row], 1);
    uint64_t generation = perfc_load_sequential (&self->generations[row]);
    if (generation % 2 == 0)
        return generation;
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
    return self->generations[row];
}

/* The pinned row of @id, or "(other)" if it was evicted. */
static int
pin_row_id (PerfcTable *self, int lane, PerfcRowId id)
{
    int row = (int) (id % PERFC_MAX_ROWS);
    if (row == PERFC_OTHER_ROW || pin_row (self, lane, row) == id / PERFC_MAX_ROWS)
        return row;
    unpin_row (self, lane, row);
    return PERFC_OTHER_ROW;
}

void
perfc_table_add_values (PerfcTable *self, int lane, PerfcRowId id, const int64_t *deltas, int column_count)
{
    int row = pin_row_id (self, lane, id);
    for (int column = 0; column < column_count; column++)
        if (deltas[column] != 0)
            perfc_table_count (self, lane, row, column, deltas[column]);
    unpin_row (self, lane, row);
}

void
perfc_table_add_value (PerfcTable *self, int lane, PerfcRowId id, int column, int64_t delta)
{
    int row = pin_row_id (self, lane, id);
    perfc_table_count (self, lane, row, column, delta);
    unpin_row (self, lane, row);
}

/* Without the lock. */
static PerfcRowId
find_row_id (PerfcTable *self, const PerfcRowKey *key)
{
    uint32_t hash = key->hash;
    for (int row = (int) perfc_observe (self->last_row); row > PERFC_OTHER_ROW; row--) {
        if (G_LIKELY (perfc_load (&self->hashes[row]) != hash))
            continue;
        uint64_t generation = pin_row (self, 0, row);
        bool matches = memcmp (self->rows[row].text, key->text, key->size) == 0;
        unpin_row (self, 0, row);
        if (matches)
            return make_row_id (row, generation);
    }
    return PERFC_OTHER_ROW_ID;
}

static int64_t
get_row_weight (const PerfcTable *self, int row)
{
    if (!self->is_ranked_by_live_count)
        return perfc_table_sum_lanes (self, row, 0);
    int64_t freed_count = perfc_table_sum_lanes (self, row, PERFC_DYNAMIC_FREED);
    return perfc_table_sum_lanes (self, row, PERFC_DYNAMIC_CREATED) - freed_count;
}

/* The row with the least priority, which is its weight plus its admission credit. The credit keeps two new
 * names from evicting each other for ever. Rows over twice the mean weight are exempt, so that accumulated
 * credits never displace a large row; at least half of the rows are below that limit. */
static int
select_victim (const PerfcTable *self, int64_t *priority)
{
    int64_t weights[PERFC_MAX_ROWS], total_weight = 0;
    for (int row = 1; row < self->capacity; row++)
        total_weight += weights[row] = get_row_weight (self, row);
    int victim = PERFC_OTHER_ROW;
    *priority = INT64_MAX;
    for (int row = 1; row < self->capacity; row++) {
        if (weights[row] <= 2 * total_weight / (self->capacity - 1) &&
            weights[row] + self->credits[row] < *priority) {
            victim = row;
            *priority = weights[row] + self->credits[row];
        }
    }
    return victim;
}

/* With the lock held. False if @row is pinned. */
static bool
try_evict_row (PerfcTable *self, int row, const PerfcRowKey *key)
{
    uint64_t generation = self->generations[row];
    perfc_add_sequential (&self->generations[row], 1);
    bool is_pinned = false;
    for (int lane = 0; lane < PERFC_N_LANES; lane++)
        is_pinned |= perfc_load_sequential (&self->pin_counts[lane][row]) != 0;
    if (!is_pinned)
        perfc_table_evict_row (self, row, key);
    perfc_publish (&self->generations[row], is_pinned ? generation : generation + 2);
    return !is_pinned;
}

/* With the lock held and the table full. Returns the row that @key has taken, or "(other)". */
static int
replace_smallest_row (PerfcTable *self, const PerfcRowKey *key, int64_t *missed_weight, int64_t weight)
{
    int64_t priority;
    int row = select_victim (self, &priority);
    if (!self->is_ranked_by_live_count) /* A live count can fall again. */
        perfc_store (&self->least_priority, priority);
    if (perfc_load (missed_weight) < priority || !try_evict_row (self, row, key))
        return PERFC_OTHER_ROW;
    self->credits[row] = MAX (priority, weight);
    perfc_store (missed_weight, 0);
    return row;
}

PerfcRowId
perfc_table_admit_row (PerfcTable *self, const char *name, const char *detail, int64_t weight)
{
    PerfcRowKey key;
    perfc_row_key_init (&key, name, detail);
    PerfcRowId id = find_row_id (self, &key);
    if (id != PERFC_OTHER_ROW_ID)
        return id;

    int64_t *missed_weight = &self->missed_weights[perfc_scatter (key.hash, PERFC_MISSED_WEIGHT_BITS)];
    if (perfc_observe (self->last_row) + 1 == self->capacity) {
        /* The table is locked and scanned only each time that the missed weight passes a power of two. */
        int64_t sum = perfc_add (missed_weight, weight);
        if (sum < perfc_load (&self->least_priority) ||
            g_bit_storage ((gulong) sum << 1) == g_bit_storage ((gulong) (sum - weight) << 1))
            return PERFC_OTHER_ROW_ID;
    }
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
    int row = perfc_table_intern_locked (self, &key);
    if (row == PERFC_OTHER_ROW)
        row = replace_smallest_row (self, &key, missed_weight, weight);
    return make_row_id (row, self->generations[row]);
}

void
perfc_table_record_event (PerfcTable *self, const char *name, const char *detail,
                          const int64_t deltas[PERFC_N_COLUMNS])
{
    perfc_table_add_values (self, 0, perfc_table_admit_row (self, name, detail, deltas[0]), deltas,
                            PERFC_N_COLUMNS);
}
