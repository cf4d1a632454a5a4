#include "mono-profiler/runtime/metadata-tables.h"

#include <mono/metadata/row-indexes.h>
#include <mono/metadata/tokentype.h>
#include <string.h>

/* Rows are numbered from 1, as in a token. */
typedef struct {
    uint32_t first;
    uint32_t end;
} RowRange;

static uint32_t
count_rows (MonoImage *image, int table)
{
    return (uint32_t) mono.table_info_get_rows (mono.image_get_table_info (image, table));
}

static uint32_t
read_cell (MonoImage *image, int table, uint32_t row, unsigned column)
{
    return mono.metadata_decode_row_col (mono.image_get_table_info (image, table), (int) row - 1, column);
}

void
perfc_metadata_get_type_parameters (MonoImage *image, uint32_t token, const char **names, size_t capacity)
{
    uint32_t table = mono_metadata_token_table (token); /* Mono aborts on any other table */
    if ((table != MONO_TABLE_TYPEDEF && table != MONO_TABLE_METHOD) || mono.image_is_dynamic (image))
        return;
    uint32_t owner, row = mono.metadata_get_generic_param_row (image, token, &owner);
    for (size_t i = 0; row != 0 && i < capacity && row <= count_rows (image, MONO_TABLE_GENERICPARAM) &&
                       read_cell (image, MONO_TABLE_GENERICPARAM, row, MONO_GENERICPARAM_OWNER) == owner;
         i++, row++)
        names[i] = mono.metadata_string_heap (
            image, read_cell (image, MONO_TABLE_GENERICPARAM, row, MONO_GENERICPARAM_NAME));
}

static RowRange
get_method_rows (MonoClass *klass)
{
    MonoImage *image = mono.class_get_image (klass);
    uint32_t row = mono_metadata_token_index (mono.class_get_type_token (klass));
    if (mono.image_is_dynamic (image) || row == 0)
        return (RowRange){};
    uint32_t end = count_rows (image, MONO_TABLE_METHOD) + 1;
    if (row < count_rows (image, MONO_TABLE_TYPEDEF))
        end = MIN (end, read_cell (image, MONO_TABLE_TYPEDEF, row + 1, MONO_TYPEDEF_METHOD_LIST));
    return (RowRange){ MAX (read_cell (image, MONO_TABLE_TYPEDEF, row, MONO_TYPEDEF_METHOD_LIST), 1), end };
}

static const char *
get_method_name (MonoImage *image, uint32_t row)
{
    return mono.metadata_string_heap (image, read_cell (image, MONO_TABLE_METHOD, row, MONO_METHOD_NAME));
}

bool
perfc_metadata_has_method (MonoClass *klass, const char *name)
{
    MonoImage *image = mono.class_get_image (klass);
    RowRange rows = get_method_rows (klass);
    for (uint32_t row = rows.first; row < rows.end; row++)
        if (strcmp (get_method_name (image, row), name) == 0)
            return true;
    return false;
}

/* An attribute whose one argument is a nested type ends in "+NAME" and a 16-bit count of 0 named arguments. */
static bool
is_attribute_of_nested_type (MonoImage *image, uint32_t row, const char *name)
{
    const char *blob = mono.metadata_blob_heap (
        image, read_cell (image, MONO_TABLE_CUSTOMATTRIBUTE, row, MONO_CUSTOM_ATTR_VALUE));
    size_t size = mono.metadata_decode_blob_size (blob, &blob), tail_size = strlen (name) + sizeof (uint16_t);
    return size > tail_size && blob[size - tail_size - 1] == '+' &&
           memcmp (blob + size - tail_size, name, strlen (name) + 1) == 0;
}

/* The token of the one method M for which @class_name begins with "<M>"; 0 if there are none or several. */
static uint32_t
find_only_named_method (MonoImage *image, RowRange methods, const char *class_name)
{
    uint32_t token = 0, match_count = 0;
    for (uint32_t row = methods.first; row < methods.end; row++) {
        const char *name = get_method_name (image, row);
        if (class_name[0] == '<' && g_str_has_prefix (class_name + 1, name) &&
            class_name[1 + strlen (name)] == '>') {
            token = MONO_TOKEN_METHOD_DEF | row;
            match_count++;
        }
    }
    return match_count == 1 ? token : 0;
}

uint32_t
perfc_metadata_find_kickoff_method (MonoClass *state_machine)
{
    MonoClass *parent = mono.class_get_nesting_type (state_machine);
    MonoImage *image = mono.class_get_image (state_machine);
    RowRange methods = parent ? get_method_rows (parent) : (RowRange){};
    for (uint32_t method = methods.first; method < methods.end; method++) {
        uint32_t owner = method << MONO_CUSTOM_ATTR_BITS | MONO_CUSTOM_ATTR_METHODDEF;
        for (uint32_t row = mono.metadata_custom_attrs_from_index (image, owner);
             row != 0 && row <= count_rows (image, MONO_TABLE_CUSTOMATTRIBUTE) &&
             read_cell (image, MONO_TABLE_CUSTOMATTRIBUTE, row, MONO_CUSTOM_ATTR_PARENT) == owner;
             row++)
            if (is_attribute_of_nested_type (image, row, mono.class_get_name (state_machine)))
                return MONO_TOKEN_METHOD_DEF | method;
    }
    return find_only_named_method (image, methods, mono.class_get_name (state_machine));
}
