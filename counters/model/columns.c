#include "counters/model/columns.h"

#include "counters/model/members.h"

static int64_t *
get_cell (const GArray *records, size_t index, const PerfcColumn *column)
{
    size_t record_size = g_array_get_element_size ((GArray *) records);
    return G_STRUCT_MEMBER_P (records->data, index * record_size + column->offset);
}

json_t *
perfc_columns_to_json (const PerfcColumn *columns, const GArray *records)
{
    json_t *object = json_object ();
    for (const PerfcColumn *column = columns; column->key; column++) {
        json_t *values = json_array (), *value = nullptr;
        for (guint i = 0; i < records->len; i++) {
            /* Runs of equal values are common, and share one allocation. */
            int64_t cell = *get_cell (records, i, column);
            bool is_repeated = i > 0 && cell == *get_cell (records, i - 1, column);
            value = is_repeated ? json_incref (value) : perfc_figure_to_json (cell);
            json_array_append_new (values, value);
        }
        json_object_set_new (object, column->key, values);
    }
    return object;
}

bool
perfc_columns_from_json (const PerfcColumn *columns, const json_t *object, GArray *records)
{
    g_array_set_size (records, (guint) json_array_size (json_object_get (object, columns->key)));
    for (const PerfcColumn *column = columns; column->key; column++) {
        const json_t *values = json_object_get (object, column->key);
        if (values && (!json_is_array (values) || json_array_size (values) != records->len))
            return false;
        for (guint i = 0; i < records->len; i++)
            if (!perfc_figure_from_json (json_array_get (values, i), get_cell (records, i, column)))
                return false;
    }
    return !object || json_is_null (object) || json_is_object (object);
}
