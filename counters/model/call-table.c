#include "counters/model/call-table.h"

#include "counters/base/ordering.h"

constexpr size_t MAX_NAME_LENGTH = 511;

static const char *const kind_names[PERFC_N_CALL_KINDS] = { "managed",  "native",       "callback",
                                                            "remoting", "cross-domain", "com" };

static bool
read_row (const PerfcCallTable *table, const PerfcStoredCallRow *stored, GArray *rows)
{
    size_t offset = perfc_load (&stored->text_offset), kind = perfc_load (&stored->kind);
    if (offset >= sizeof table->text || kind >= PERFC_N_CALL_KINDS)
        return false;
    if (perfc_observe (&stored->values[PERFC_CALLS_COUNT]) == 0)
        return true;
    g_autofree char *name =
        g_strndup (table->text + offset, MIN (MAX_NAME_LENGTH, sizeof table->text - offset));
    int64_t *values = perfc_rows_append (rows, name, kind_names[kind])->values;
    for (int column = 0; column < PERFC_N_CALL_COLUMNS; column++) {
        values[column] = perfc_load (&stored->values[column]);
        if (values[column] < 0 && perfc_is_known (values[column]))
            return false;
    }
    return true;
}

bool
perfc_call_table_read (const PerfcCallTable *table, GArray *rows)
{
    int64_t row_count = perfc_observe (&table->row_count);
    bool valid = row_count >= 0 && row_count <= PERFC_CALL_TABLE_ROWS;
    for (int64_t index = 0; valid && index < row_count; index++)
        valid = read_row (table, &table->rows[index], rows);
    perfc_rows_rank (rows);
    return valid;
}
