#include "counters/model/table-list.h"

/* clang-format off */
#define COUNT(key) { key, PERFC_UNIT_COUNT }
#define BYTES(key) { key, PERFC_UNIT_BYTES }
#define TIME(key) { key, PERFC_UNIT_NS }
#define ID(key) { key, PERFC_UNIT_ID }

const PerfcTableInfo perfc_tables[PERFC_N_TABLES] = {
    [PERFC_TABLE_REASONS] = { "Reasons for collections", "gc", "reasons", "reason", "kind",
        { COUNT ("count"), TIME ("pause_ns") } },
    [PERFC_TABLE_INDUCED_SITES] = { "Forced collections", "gc", "induced_sites", "site", nullptr,
        { COUNT ("count"), TIME ("pause_ns") } },
    [PERFC_TABLE_LOADED_ASSEMBLIES] = { "Assemblies loaded", "loader", "assemblies", "assembly", nullptr,
        { COUNT ("count"), COUNT ("dynamic") } },
    [PERFC_TABLE_JIT_ASSEMBLIES] = { "JIT by assembly", "jit", "assemblies", "assembly", "path",
        { TIME ("time_ns"), BYTES ("native_bytes"), COUNT ("methods"), TIME ("aot_gain_ns") } },
    [PERFC_TABLE_JIT_SLOWEST] = { "Slowest compiles", "jit", "slowest", "method", "assembly",
        { TIME ("time_ns"), BYTES ("native_bytes"), ID ("start_ns"), ID ("thread") } },
    [PERFC_TABLE_DYNAMIC_SITES] = { "Dynamic methods by site", "dynamic_methods", "sites", "site", "assembly",
        { COUNT ("live"), COUNT ("created"), COUNT ("freed"), COUNT ("survived") } },
    [PERFC_TABLE_DYNAMIC_ASSEMBLIES] = { "Dynamic methods by owner", "dynamic_methods", "assemblies", "assembly", nullptr,
        { COUNT ("live"), COUNT ("created"), COUNT ("freed"), COUNT ("survived") } },
    [PERFC_TABLE_HOST_COUNTERS] = { "The host's counters", "host", "counters", "name", nullptr,
        { COUNT ("value"), COUNT ("updates") }, .is_signed = true },
    [PERFC_TABLE_EXCEPTIONS] = { "Exceptions", "exceptions", "types", "type", nullptr,
        { COUNT ("count") } },
    [PERFC_TABLE_EXCEPTION_MESSAGES] = { "Sampled exception messages", "exceptions", "messages", "message", "type",
        { COUNT ("samples") } },
    [PERFC_TABLE_THREADS] = { "Threads", "threads", "list", "name", nullptr,
        { BYTES ("allocated_bytes"), TIME ("cpu_ns"), TIME ("lock_wait_ns"), COUNT ("live"), { "recent_cpu_percent", PERFC_UNIT_PERCENT }, ID ("id") } },
    [PERFC_TABLE_CATCHES] = { "Exceptions caught", "exceptions", "catches", "method", "type",
        { COUNT ("count") } },
    [PERFC_TABLE_UNINSTRUMENTED] = { "Code whose calls are not traced", "calls", "uninstrumented", "assembly", nullptr,
        { COUNT ("methods") } },
    [PERFC_TABLE_CALLS] = { "Calls by method", "calls", "methods", "method", "kind",
        { COUNT ("count"), TIME ("total_ns"), TIME ("self_ns"), TIME ("slowest_ns") } },
    [PERFC_TABLE_ALLOCATION_TYPES] = { "Allocations by type", "allocations", "types", "type", nullptr,
        { BYTES ("bytes"), COUNT ("count") } },
};
/* clang-format on */

int
perfc_table_capacity (PerfcTableId table)
{
#define ROWS(id, rows, lane_columns) rows,
    static const int capacities[] = { PERFC_TABLES (ROWS) };
    return capacities[table];
}

int
perfc_table_lane_columns (PerfcTableId table)
{
#define LANE_COLUMNS(id, rows, lane_columns) lane_columns,
    static const int counts[] = { PERFC_TABLES (LANE_COLUMNS) };
    return counts[table];
}
