/* Exact calls. Mono instruments a method when it compiles it, and cannot compile it again, so this engine
 * starts only before the runtime does, and never sees code that comes from an AOT image. */
#include "mono-profiler/engines/calls.h"

#include "counters/base/file.h"
#include "counters/model/table-eviction.h"
#include "mono-profiler/engines/call-methods.h"
#include "mono-profiler/engines/call-publisher.h"
#include "mono-profiler/engines/call-tree.h"
#include "mono-profiler/engines/engine.h"
#include "mono-profiler/metrics/stats.h"
#include "mono-profiler/runtime/names.h"
#include "mono-profiler/runtime/native-stack.h"

static MonoProfilerHandle handle;
static bool is_tracing;

void
perfc_calls_add_filter (char *const *terms)
{
    for (; terms && *terms && !mono.get_root_domain (); terms++)
        perfc_call_methods_add_term (*terms);
}

static bool
is_active (void)
{
    return perfc_load (&is_tracing) && perfc_is_counting ();
}

/* On a compiling thread, for the method to compile and for each that might be inlined; Mono inlines none that
 * is instrumented. Also on a throwing thread, for each frame that is unwound. */
static MonoProfilerCallInstrumentationFlags
on_filter (MonoProfiler *, MonoMethod *method)
{
    return is_active () && perfc_call_methods_register (method)
               ? MONO_PROFILER_CALL_INSTRUMENTATION_ENTER | MONO_PROFILER_CALL_INSTRUMENTATION_LEAVE |
                     MONO_PROFILER_CALL_INSTRUMENTATION_TAIL_CALL |
                     MONO_PROFILER_CALL_INSTRUMENTATION_EXCEPTION_LEAVE
               : MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
}

static void
count_uninstrumented (const char *origin, int64_t method_count)
{
    PerfcTable *table = perfc_record_table (PERFC_TABLE_UNINSTRUMENTED);
    perfc_table_add (table, perfc_table_intern (table, origin, nullptr), PERFC_TALLY_COUNT, method_count);
    perfc_metric_add (PERFC_METRIC_CALLS_UNINSTRUMENTED, method_count);
}

/* On the thread that has compiled @method, or loaded it from an AOT image. */
static void
on_code_ready (MonoProfiler *, MonoMethod *method, MonoJitInfo *info)
{
    if (!is_active () || !info || !perfc_call_methods_is_selected (method) ||
        !perfc_native_image_of (mono.jit_info_get_code_start (info)))
        return;
    count_uninstrumented (mono.image_get_name (mono.class_get_image (mono.method_get_class (method))), 1);
}

/* On the throwing thread, before a catch, filter, fault or finally block runs. */
static void
on_exception_clause (MonoProfiler *, MonoMethod *method, [[maybe_unused]] uint32_t clause_index,
                     MonoExceptionEnum clause_type, MonoObject *exception)
{
    if (clause_type != MONO_EXCEPTION_CLAUSE_NONE || !exception || !is_active ())
        return;
    int row = perfc_call_methods_register (method) ? perfc_call_methods_find_row (method) : PERFC_OTHER_ROW;
    PerfcName method_name, type_name = perfc_name_of_class (perfc_class_of (exception));
    if (row == PERFC_OTHER_ROW)
        method_name = perfc_name_of_method (method);
    else
        g_strlcpy (method_name.text, perfc_call_methods_get_name (row), sizeof method_name.text);
    perfc_table_record_event (perfc_record_table (PERFC_TABLE_CATCHES), method_name.text, type_name.text,
                              (const int64_t[PERFC_N_COLUMNS]){ 1 });
}

/* On the unloading thread. */
static void
on_image_unloading (MonoProfiler *, MonoImage *)
{
    perfc_call_methods_invalidate ();
}

static bool
start (int64_t level, PerfcProfileSettings *, GError **error)
{
    if (mono.get_root_domain ())
        return perfc_fail (error, PERFC_ERROR_FAILED,
                           "tracing calls needs the module to be loaded before the runtime starts");
    if (!handle) {
        if (!perfc_call_methods_open (error))
            return false;
        handle = perfc_mono_create_handle ();
    }
    perfc_metrics_begin (PERFC_METRIC_CALLS_UNINSTRUMENTED);
    perfc_call_publisher_start (level == PERFC_CALLS_TIMED);
    perfc_call_trees_install (handle, level == PERFC_CALLS_TIMED);
    mono.profiler_enable_clauses ();
    mono.profiler_set_call_instrumentation_filter_callback (handle, on_filter);
    mono.profiler_set_jit_done_callback (handle, on_code_ready);
    mono.profiler_set_exception_clause_callback (handle, on_exception_clause);
    mono.profiler_set_image_unloading_callback (handle, on_image_unloading);
    perfc_store (&is_tracing, true);
    return true;
}

static void
stop (void)
{
    perfc_store (&is_tracing, false);
    perfc_call_trees_uninstall (handle);
    perfc_call_methods_warn_of_unused_terms ();
}

/* Unlike the JIT, the interpreter inlines an instrumented method, and drops its events. */
static void
refresh (void)
{
    static int64_t counted;
    int64_t inlined = perfc_known_or (perfc_stat_get (PERFC_STAT_INTERPRETER_INLINED_METHODS), 0);
    if (inlined > counted)
        count_uninstrumented ("(inlined by the interpreter)", inlined - perfc_exchange (&counted, inlined));
    perfc_call_publisher_publish ();
}

const PerfcEngine perfc_calls_engine = {
    PERFC_PROFILE_CALLS, .starts_early = true, .start = start, .stop = stop, .refresh = refresh,
};
