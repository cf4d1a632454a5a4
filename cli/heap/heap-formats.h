/* The formats of "perfc heap". */
#pragma once

#include "cli/formats/format.h"
#include "cli/heap/heap-report.h"

#define PERFC_HEAP_DEFAULT_ROWS 20

/* @format is text, json, html, folded or pprof. @max_rows bounds each list of the text. */
bool perfc_heap_append (GString *out, const PerfcHeapReport *report, const PerfcFormat *format, guint max_rows,
                        GError **error);

void perfc_heap_append_heading (GString *out, const PerfcHeapReport *report);
void perfc_heap_append_text (GString *out, const PerfcHeapReport *report, guint max_rows);
json_t *perfc_heap_to_json (const PerfcHeapReport *report);
