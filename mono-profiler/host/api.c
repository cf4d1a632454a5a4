/* The host's interface: state, metrics, the block, counters, reports and the GC log. */
#include "mono-profiler/core/mirror.h"
#include "mono-profiler/core/record.h"
#include "mono-profiler/host/perfc/perfc.h"
#include "mono-profiler/lifecycle.h"
#include "mono-profiler/metrics/gc.h"
#include "mono-profiler/metrics/threads.h"
#include "mono-profiler/output.h"
#include "mono-profiler/runtime/mono-api.h"
#include "mono-profiler/runtime/thread-registry.h"

int
perfc_api_version (void)
{
    return PERFC_API_VERSION;
}

int
perfc_is_active (void)
{
    return perfc_is_counting ();
}

int
perfc_metric_id (const char *name)
{
    PerfcMetric metric = name ? perfc_metric_find (name) : PERFC_METRIC_NONE;
    return metric == PERFC_METRIC_NONE ? -1 : (int) metric;
}

const char *
perfc_metric_name (int id)
{
    return id >= 0 && id < PERFC_N_METRICS ? perfc_metrics[id].name : nullptr;
}

int64_t
perfc_metric_value (int id)
{
    if (!perfc_record_is_open () || !perfc_metric_name (id))
        return PERFC_UNKNOWN;
    if (id == PERFC_METRIC_GC_ALLOCATED_BYTES && perfc_is_counting ())
        return perfc_threads_estimate_allocated ();
    if (id == PERFC_METRIC_PROCESS_WALL_NS && perfc_is_counting ())
        return perfc_now_ns () - perfc_record.start_ns;
    return perfc_metric_get ((PerfcMetric) id);
}

int64_t
perfc_allocated_bytes (void)
{
    if (!perfc_is_counting ())
        return perfc_metric_value (PERFC_METRIC_GC_ALLOCATED_BYTES);
    perfc_thread_registry_adopt_current ();
    return perfc_threads_count_allocated ();
}

PerfcStatus
perfc_refresh (void)
{
    return perfc_is_counting () && perfc_lifecycle_refresh () ? PERFC_OK : PERFC_INACTIVE;
}

const char *
perfc_block_name (int id)
{
    return id >= 0 && id < PERFC_N_FIELDS ? perfc_fields[id].name : nullptr;
}

int
perfc_block_id (const char *name)
{
    int id = PERFC_N_FIELDS - 1;
    while (id >= 0 && g_strcmp0 (perfc_fields[id].name, name) != 0)
        id--;
    return id;
}

int64_t
perfc_block_value (int id)
{
    if (!perfc_record_is_open () || !perfc_block_name (id))
        return PERFC_UNKNOWN;
    return perfc_block_report ((PerfcField) id, perfc_mono_is_boehm (), perfc_mirror_block (),
                               perfc_metric_value ((int) perfc_fields[id].metric));
}

PerfcStatus
perfc_write_report (const char *path)
{
    if (!perfc_record_is_open ())
        return PERFC_INACTIVE;
    perfc_refresh ();
    return perfc_output_write (path) ? PERFC_OK : PERFC_FAILED;
}

#define COUNTERS perfc_record_table (PERFC_TABLE_HOST_COUNTERS)

int
perfc_counter_id (const char *name)
{
    int row =
        perfc_is_counting () && name && *name ? perfc_table_intern (COUNTERS, name, nullptr) : PERFC_OTHER_ROW;
    return row == PERFC_OTHER_ROW ? -1 : row;
}

static bool
is_counter (int id)
{
    return perfc_record_is_open () && id > PERFC_OTHER_ROW && id <= perfc_load (COUNTERS->last_row);
}

void
perfc_counter_add (int id, int64_t delta)
{
    if (!is_counter (id))
        return;
    perfc_table_add (COUNTERS, id, PERFC_HOST_VALUE, delta);
    perfc_table_add (COUNTERS, id, PERFC_HOST_UPDATES, 1);
}

void
perfc_counter_set (int id, int64_t value)
{
    if (!is_counter (id))
        return;
    perfc_table_set (COUNTERS, id, PERFC_HOST_VALUE, value);
    perfc_table_add (COUNTERS, id, PERFC_HOST_UPDATES, 1);
}

int64_t
perfc_counter_value (int id)
{
    return is_counter (id) ? perfc_table_get (COUNTERS, id, PERFC_HOST_VALUE) : PERFC_UNKNOWN;
}

PerfcStatus
perfc_take_gc_log (void)
{
    if (!perfc_is_counting ())
        return PERFC_INACTIVE;
    return perfc_gc_take_log () ? PERFC_OK : PERFC_FAILED;
}

PerfcStatus
perfc_expect_gc_log (void)
{
    if (!perfc_is_counting ())
        return PERFC_INACTIVE;
    perfc_gc_expect_log ();
    return PERFC_OK;
}

int
perfc_pass_gc_log (const char *message)
{
    return message && perfc_gc_read_log (message);
}
