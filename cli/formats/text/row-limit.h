/* The --top option, which replaces the default length of each ranked table of the text format. */
#pragma once

#include "counters/base/basics.h"

/* 0 restores the defaults. */
void perfc_text_set_row_limit (guint row_count);
guint perfc_text_get_row_limit (guint default_count);
