#pragma once

#include "cli/diff/diff.h"

/* Compares the live bytes of the heap dumps at @paths, by type and by path from a root. */
PerfcDiff *perfc_diff_compare_heap_dumps (char *const paths[PERFC_N_SIDES], GError **error);
