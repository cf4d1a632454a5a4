/* The formats of "perfc diff". docs/diff.md describes them. */
#pragma once

#include "cli/diff/diff.h"

typedef struct {
    const char *labels[PERFC_N_SIDES]; /* valid UTF-8 */
    GPtrArray *diffs;                  /* of PerfcDiff; at least one */
    guint row_limit;                   /* for each table of text and Markdown */
} PerfcComparison;

void perfc_comparison_append_text (GString *out, const PerfcComparison *comparison);
void perfc_comparison_append_markdown (GString *out, const PerfcComparison *comparison);
void perfc_comparison_append_json (GString *out, const PerfcComparison *comparison);
void perfc_comparison_append_html (GString *out, const PerfcComparison *comparison);
