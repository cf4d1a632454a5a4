/* Roots and paths as text. Names are not yet made safe for a terminal. */
#pragma once

#include "cli/heap/analysis.h"

/* As in JSON: "static", "thread_static" and so on. */
const char *perfc_heap_root_kind_get_name (PerfcHeapRootKind kind);

/* "static Prices.Changed", with its domain unless that is the root domain. */
char *perfc_heap_format_root (const PerfcHeapAnalysis *analysis, uint32_t root_index);

/* One type on a path, and the field that leads on from it. */
typedef struct {
    const char *type;
    const char *field; /* empty for the last step and for an array element */
    bool is_recursive;
} PerfcHeapStep;

/* The PerfcHeapStep of a path, from the root down. */
GArray *perfc_heap_list_steps (const PerfcHeapAnalysis *analysis, uint32_t path_index);

/* The root, and a label such as "Session.buffer" for each step. With full type names, they are the same for the
 * same path in any dump. */
GStrv perfc_heap_list_path_labels (const PerfcHeapAnalysis *analysis, uint32_t path_index, bool is_short);

#define PERFC_HEAP_STEP_SEPARATOR " > "

/* "static Prices.Changed > EventHandler.m_target > Session.buffer > byte[]". */
char *perfc_heap_format_path (const PerfcHeapAnalysis *analysis, uint32_t path_index);
