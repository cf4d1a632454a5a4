/* The tables of named rows: what each holds, how large it is, and where it stands in a report. */
#pragma once

#include "counters/model/metrics.h"

/* PERFC_TABLE (id, rows, how many of the first columns have lanes). Any change here raises
 * PERFC_SEGMENT_VERSION. */
#define PERFC_TABLES(PERFC_TABLE)                                                                              \
    PERFC_TABLE (REASONS, 32, 0)                                                                               \
    PERFC_TABLE (INDUCED_SITES, 32, 0)                                                                         \
    PERFC_TABLE (LOADED_ASSEMBLIES, 192, 0)                                                                    \
    PERFC_TABLE (JIT_ASSEMBLIES, 192, 3)                                                                       \
    PERFC_TABLE (JIT_SLOWEST, 33, 0)                                                                           \
    PERFC_TABLE (DYNAMIC_SITES, 192, 2)                                                                        \
    PERFC_TABLE (DYNAMIC_ASSEMBLIES, 64, 2)                                                                    \
    PERFC_TABLE (HOST_COUNTERS, 64, 0)                                                                         \
    PERFC_TABLE (EXCEPTIONS, 256, 1)                                                                           \
    PERFC_TABLE (EXCEPTION_MESSAGES, 64, 0)                                                                    \
    PERFC_TABLE (THREADS, 192, 0)                                                                              \
    PERFC_TABLE (CATCHES, 128, 0)                                                                              \
    PERFC_TABLE (UNINSTRUMENTED, 16, 0)                                                                        \
    PERFC_TABLE (CALLS, 1, 0)            /* A snapshot gets its rows from the call table. */                   \
    PERFC_TABLE (ALLOCATION_TYPES, 1, 0) /* A snapshot gets its rows from the store of profiles. */

#define PERFC_TABLE_ID(id, rows, lane_columns) PERFC_TABLE_##id,
#define PERFC_TABLE_ROWS(id, rows, lane_columns) (rows) +
#define PERFC_TABLE_LANE_CELLS(id, rows, lane_columns) (rows) * (lane_columns) +

typedef enum {
    PERFC_TABLES (PERFC_TABLE_ID) PERFC_N_TABLES
} PerfcTableId;

constexpr int PERFC_N_ROWS = PERFC_TABLES (PERFC_TABLE_ROWS) 0;
constexpr int PERFC_N_LANE_CELLS = PERFC_TABLES (PERFC_TABLE_LANE_CELLS) 0;
constexpr int PERFC_N_COLUMNS = 7;

/* The columns of each table. Rows are ranked by the first. */
enum {
    PERFC_TALLY_COUNT,
    PERFC_TALLY_PAUSE_NS
}; /* REASONS, INDUCED_SITES; EXCEPTIONS has the count alone */
enum {
    PERFC_LOADED_COUNT,
    PERFC_LOADED_DYNAMIC
};
enum {
    PERFC_JIT_TIME_NS,
    PERFC_JIT_NATIVE_BYTES,
    PERFC_JIT_METHODS,
    PERFC_JIT_AOT_GAIN_NS
};
enum {
    PERFC_SLOWEST_TIME_NS,
    PERFC_SLOWEST_NATIVE_BYTES,
    PERFC_SLOWEST_START_NS,
    PERFC_SLOWEST_THREAD
};
enum {
    PERFC_DYNAMIC_LIVE,
    PERFC_DYNAMIC_CREATED,
    PERFC_DYNAMIC_FREED,
    PERFC_DYNAMIC_SURVIVED
};
enum {
    PERFC_THREAD_ALLOCATED_BYTES,
    PERFC_THREAD_CPU_NS,
    PERFC_THREAD_LOCK_WAIT_NS,
    PERFC_THREAD_LIVE,
    PERFC_THREAD_RECENT_CPU_PERCENT,
    PERFC_THREAD_ID
};

enum {
    PERFC_ALLOCATION_BYTES,
    PERFC_ALLOCATION_COUNT
};
enum {
    PERFC_CALLS_COUNT,
    PERFC_CALLS_TOTAL_NS,
    PERFC_CALLS_SELF_NS,
    PERFC_CALLS_SLOWEST_NS,
    PERFC_N_CALL_COLUMNS
};
enum {
    PERFC_HOST_VALUE,
    PERFC_HOST_UPDATES
};

typedef struct {
    const char *key; /* null ends the list */
    PerfcUnit unit;
} PerfcColumnInfo;

typedef struct {
    const char *title;
    const char *family; /* the table is report[family][key] */
    const char *key;
    const char *name_key;
    const char *detail_key; /* null if rows have a name alone */
    PerfcColumnInfo columns[PERFC_N_COLUMNS + 1];
    bool is_signed; /* its values may be negative */
} PerfcTableInfo;

extern const PerfcTableInfo perfc_tables[PERFC_N_TABLES];

int perfc_table_capacity (PerfcTableId table);
int perfc_table_lane_columns (PerfcTableId table);
