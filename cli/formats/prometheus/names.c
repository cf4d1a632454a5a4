#include "cli/formats/prometheus/names.h"

#include <string.h>

#include "counters/model/phases.h"

#define BY_KIND "Collections that have ended, by kind"
#define BY_GENERATION "Collections that have ended: gen0 is the nursery, and gen2 the whole heap"
#define HEAP_SIZE_FAMILY "dotnet_gc_last_collection_heap_size_bytes"
#define HEAP_SIZE_HELP "Heap size with free space: gen0 is the nursery, gen2 the major heap, loh large objects"

/* The dotnet_ names are those of OpenTelemetry's conventions for the .NET runtime. */
static const PerfcSeriesName chosen[] = {
    { PERFC_METRIC_GC_EPHEMERAL_COUNT, "mono_gc_collections_total", "kind=\"ephemeral\"", BY_KIND },
    { PERFC_METRIC_GC_FULL_BLOCKING_COUNT, "mono_gc_collections_total", "kind=\"full_blocking\"", BY_KIND },
    { PERFC_METRIC_GC_BACKGROUND_COUNT, "mono_gc_collections_total", "kind=\"background\"", BY_KIND },
    { PERFC_METRIC_GC_EPHEMERAL_COUNT, "dotnet_gc_collections_total", "gc_heap_generation=\"gen0\"",
      BY_GENERATION },
    { PERFC_METRIC_GC_MAJOR_COUNT, "dotnet_gc_collections_total", "gc_heap_generation=\"gen2\"",
      BY_GENERATION },
    { PERFC_METRIC_GC_PAUSE_TOTAL_NS, "dotnet_gc_pause_time_seconds_total" },
    { PERFC_METRIC_GC_ALLOCATED_BYTES, "dotnet_gc_heap_total_allocated_bytes_total" },
    { PERFC_METRIC_JIT_METHODS, "dotnet_jit_compiled_methods_total" },
    { PERFC_METRIC_JIT_IL_BYTES, "dotnet_jit_compiled_il_size_bytes_total" },
    { PERFC_METRIC_JIT_TIME_NS, "dotnet_jit_compilation_time_seconds_total" },
    { PERFC_METRIC_LOCKS_CONTENTIONS, "dotnet_monitor_lock_contentions_total" },
    { PERFC_METRIC_GC_INDUCED_COUNT, "mono_gc_induced_collections_total" },
    { PERFC_METRIC_GC_PAUSE_COUNT, "mono_gc_pauses_total" },
    /* These need no series: they are the sums of the pause histogram. */
    { PERFC_METRIC_GC_EPHEMERAL_PAUSE_NS },
    { PERFC_METRIC_GC_FULL_BLOCKING_PAUSE_NS },
    { PERFC_METRIC_GC_BACKGROUND_PAUSE_NS },
    { PERFC_METRIC_GC_OTHER_PAUSE_NS },
};

/* Further names, which .NET dashboards query. promtool rejects "_count" and "_total" on a gauge, so the
 * families that .NET names so are untyped. */
static const PerfcSeriesName aliases[] = {
    /* Prometheus's OTLP translator drops the inner "total", which the .NET exporter keeps. */
    { PERFC_METRIC_GC_ALLOCATED_BYTES, "dotnet_gc_heap_allocated_bytes_total" },
    { PERFC_METRIC_GC_HEAP_COMMITTED_BYTES, "dotnet_gc_last_collection_memory_committed_size_bytes" },
    { PERFC_METRIC_GC_HEAP_NURSERY_BYTES, HEAP_SIZE_FAMILY, "gc_heap_generation=\"gen0\"", HEAP_SIZE_HELP },
    { PERFC_METRIC_GC_HEAP_MAJOR_BYTES, HEAP_SIZE_FAMILY, "gc_heap_generation=\"gen2\"", HEAP_SIZE_HELP },
    { PERFC_METRIC_GC_HEAP_LOS_BYTES, HEAP_SIZE_FAMILY, "gc_heap_generation=\"loh\"", HEAP_SIZE_HELP },
    { PERFC_METRIC_LOADER_LIVE_ASSEMBLIES, "dotnet_assembly_count", .type = "untyped" },
    { PERFC_METRIC_THREADPOOL_QUEUE_LENGTH, "dotnet_thread_pool_queue_length" },
    /* .NET 9 declares the queue length as a counter, unlike OpenTelemetry's conventions. */
    { PERFC_METRIC_THREADPOOL_QUEUE_LENGTH, "dotnet_thread_pool_queue_length_total", .type = "untyped" },
    { PERFC_METRIC_PROCESS_CPU_NS, "dotnet_process_cpu_time_seconds_total" },
    { PERFC_METRIC_PROCESS_RSS_BYTES, "dotnet_process_memory_working_set_bytes" },
};

/* With the prefix "mono_", "locks.wait_ns" becomes "mono_locks_wait_seconds_total". */
static const char *
usual_family (const char *prefix, const PerfcMetricInfo *info)
{
    g_autoptr (GString) name = g_string_new (prefix);
    g_strdelimit (g_string_append (name, info->name)->str, ".", '_');
    g_string_replace (name, "_total_", "_", 0);
    if (g_str_has_suffix (name->str, "_count")) /* That ending is for histograms. */
        g_string_truncate (name, name->len - strlen ("_count"));
    const char *unit = info->unit == PERFC_UNIT_NS        ? "_seconds"
                       : info->unit == PERFC_UNIT_PERCENT ? "_ratio"
                                                          : nullptr;
    if (unit)
        g_string_append (g_string_truncate (name, (size_t) (strrchr (name->str, '_') - name->str)), unit);
    return g_intern_string (g_string_append (name, info->is_counter ? "_total" : "")->str);
}

static void
add_name (GArray *names, PerfcSeriesName name)
{
    name.labels = name.labels ? name.labels : "";
    name.help = name.help ? name.help : perfc_metrics[name.metric].help;
    if (!name.type)
        name.type = perfc_metrics[name.metric].is_counter ? "counter" : "gauge";
    if (name.family)
        g_array_append_val (names, name);
}

static void
add_names_of (GArray *names, PerfcMetric metric)
{
    bool is_chosen = false;
    for (size_t i = 0; i < G_N_ELEMENTS (chosen); i++) {
        if (chosen[i].metric == metric) {
            add_name (names, chosen[i]);
            is_chosen = true;
        }
    }
    if (!is_chosen)
        add_name (names, (PerfcSeriesName){ metric, usual_family ("mono_", &perfc_metrics[metric]) });
}

const PerfcSeriesName *
perfc_series_names (void)
{
    static GArray *names;
    if (!names) {
        names = g_array_new (FALSE, FALSE, sizeof (PerfcSeriesName));
        for (PerfcMetric metric = 0; metric < PERFC_N_METRICS; metric++)
            add_names_of (names, metric);
        for (size_t i = 0; i < G_N_ELEMENTS (aliases); i++)
            add_name (names, aliases[i]);
        g_array_append_vals (names, &(PerfcSeriesName){ PERFC_METRIC_NONE }, 1);
    }
    return (const PerfcSeriesName *) names->data;
}

const PerfcSeriesName *
perfc_phase_series_names (void)
{
    static PerfcSeriesName names[PERFC_N_PHASE_METRICS];
    for (int i = 0; i < PERFC_N_PHASE_METRICS && !names[i].family; i++) {
        PerfcMetric metric = perfc_phase_metrics[i].metric;
        const PerfcMetricInfo *info = &perfc_metrics[metric];
        g_autofree char *help = g_strconcat ("Within the phase's passes: ", info->help, nullptr);
        names[i] =
            metric == PERFC_METRIC_PROCESS_WALL_NS
                ? (PerfcSeriesName){ metric, "mono_phase_seconds_total", "", "Time within the phase's passes" }
                : (PerfcSeriesName){ metric, usual_family ("mono_phase_", info), "", g_intern_string (help) };
    }
    return names;
}
