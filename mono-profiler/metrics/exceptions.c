/* Exceptions by type. */
#include "mono-profiler/core/family.h"
#include "mono-profiler/core/row-cache.h"
#include "mono-profiler/engines/exception-sites.h"
#include "mono-profiler/runtime/names.h"

static PerfcRowCache rows;

static PerfcRowId
find_row_id (PerfcTable *table, MonoClass *klass)
{
    PerfcRowId id = perfc_row_cache_get (&rows, table, klass);
    if (id != PERFC_OTHER_ROW_ID)
        return id;
    return perfc_row_cache_put (&rows, klass,
                                perfc_table_admit_row (table, perfc_name_of_class (klass).text, nullptr, 1));
}

/* On the throwing thread. */
static void
on_throw (MonoProfiler *, MonoObject *exception)
{
    if (!perfc_is_counting ())
        return;
    PerfcOwnCounts *own = perfc_record_own_counts ();
    PerfcTable *table = perfc_record_table (PERFC_TABLE_EXCEPTIONS);
    MonoClass *klass = perfc_class_of (exception);
    perfc_table_add_value (table, own->lane, find_row_id (table, klass), PERFC_TALLY_COUNT, 1);
    perfc_metric_count (own, PERFC_LANE_EXCEPTIONS_THROWN, 1);
    perfc_exception_sites_record (exception, klass);
}

static void
forget (MonoImage *)
{
    perfc_row_cache_clear (&rows);
}

static void
install (void)
{
    perfc_metrics_begin (PERFC_METRIC_EXCEPTIONS_THROWN);
    perfc_hook (exception_throw, on_throw);
}

const PerfcFamily perfc_exceptions_family = { .install = install, .forget = forget };
