/* The exact totals of each traced method, as they lie in their section of the segment. The store may prune a
 * call tree; this table is never pruned. Row 0 is "(other)", for the methods that do not fit. */
#pragma once

#include "counters/model/table.h"

constexpr int PERFC_CALL_TABLE_ROWS = 1 << 15;
constexpr int PERFC_CALL_TABLE_TEXT = 3 << 20;

/* What a traced frame is. All but the first are wrappers of the runtime's. */
typedef enum {
    PERFC_CALL_MANAGED,
    PERFC_CALL_NATIVE,
    PERFC_CALL_CALLBACK,
    PERFC_CALL_REMOTING,
    PERFC_CALL_CROSS_DOMAIN,
    PERFC_CALL_COM,
    PERFC_N_CALL_KINDS,
} PerfcCallKind;

typedef struct {
    uint32_t text_offset;
    uint32_t kind;
    int64_t values[PERFC_N_CALL_COLUMNS];
} PerfcStoredCallRow;

typedef struct {
    int64_t row_count; /* publishes the name and kind of each row */
    PerfcStoredCallRow rows[PERFC_CALL_TABLE_ROWS];
    char text[PERFC_CALL_TABLE_TEXT];
} PerfcCallTable;

/* Appends a PerfcRow for each method that was called. @table is not trusted and may be changing; false if it
 * has an invalid value. */
bool perfc_call_table_read (const PerfcCallTable *table, GArray *rows);
