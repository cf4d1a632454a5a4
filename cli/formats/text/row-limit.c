#include "cli/formats/text/row-limit.h"

static guint row_limit;

void
perfc_text_set_row_limit (guint row_count)
{
    row_limit = row_count;
}

guint
perfc_text_get_row_limit (guint default_count)
{
    return row_limit > 0 ? row_limit : default_count;
}
