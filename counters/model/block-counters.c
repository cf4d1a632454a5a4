#include "counters/model/block-counters.h"

#include <string.h>

static const struct {
    const char *category;
    const char *name;
    PerfcField field;
    bool is_promotion_total; /* a rate needs the running total, and the field has the last collection's bytes */
} counters[] = {
    { ".NET CLR JIT", "# of IL Bytes JITted", PERFC_FIELD_jit_bytes },
    { ".NET CLR JIT", "# of IL Methods JITted", PERFC_FIELD_jit_methods },
    { ".NET CLR JIT", "% Time in JIT", PERFC_FIELD_jit_time },
    { ".NET CLR JIT", "IL Bytes Jitted/Sec", PERFC_FIELD_jit_bytes },
    { ".NET CLR JIT", "Standard Jit Failures", PERFC_FIELD_jit_failures },
    { ".NET CLR Exceptions", "# of Exceps Thrown", PERFC_FIELD_exceptions_thrown },
    { ".NET CLR Exceptions", "# of Exceps Thrown/Sec", PERFC_FIELD_exceptions_thrown },
    { ".NET CLR Exceptions", "# of Filters/Sec", PERFC_FIELD_exceptions_filters },
    { ".NET CLR Exceptions", "# of Finallys/Sec", PERFC_FIELD_exceptions_finallys },
    { ".NET CLR Exceptions", "Throw to Catch Depth/Sec", PERFC_FIELD_exceptions_depth },
    { ".NET CLR Memory", "# Gen 0 Collections", PERFC_FIELD_gc_collections0 },
    { ".NET CLR Memory", "# Gen 1 Collections", PERFC_FIELD_gc_collections1 },
    { ".NET CLR Memory", "# Gen 2 Collections", PERFC_FIELD_gc_collections2 },
    { ".NET CLR Memory", "Promoted Memory from Gen 0", PERFC_FIELD_gc_promotions0 },
    { ".NET CLR Memory", "Gen 0 Promoted Bytes/Sec", PERFC_FIELD_gc_promotions0, true },
    { ".NET CLR Memory", "Gen 0 heap size", PERFC_FIELD_gc_gen0size },
    { ".NET CLR Memory", "Gen 2 heap size", PERFC_FIELD_gc_gen2size },
    { ".NET CLR Memory", "Large Object Heap size", PERFC_FIELD_gc_lossize },
    { ".NET CLR Memory", "Finalization Survivors", PERFC_FIELD_gc_fin_survivors },
    { ".NET CLR Memory", "# GC Handles", PERFC_FIELD_gc_num_handles },
    { ".NET CLR Memory", "Allocated Bytes/sec", PERFC_FIELD_gc_allocated },
    { ".NET CLR Memory", "# Induced GC", PERFC_FIELD_gc_induced },
    { ".NET CLR Memory", "% Time in GC", PERFC_FIELD_gc_time },
    { ".NET CLR Memory", "# Bytes in all Heaps", PERFC_FIELD_gc_total_bytes },
    { ".NET CLR Memory", "# Total committed Bytes", PERFC_FIELD_gc_committed_bytes },
    { ".NET CLR Memory", "# Total reserved Bytes", PERFC_FIELD_gc_reserved_bytes },
    { ".NET CLR Memory", "# of Pinned Objects", PERFC_FIELD_gc_num_pinned },
    { ".NET CLR Memory", "# of Sink Blocks in use", PERFC_FIELD_gc_sync_blocks },
    { ".NET CLR Remoting", "Remote Calls/sec", PERFC_FIELD_remoting_calls },
    { ".NET CLR Remoting", "Total Remote Calls", PERFC_FIELD_remoting_calls },
    { ".NET CLR Interop", "# of Stubs", PERFC_FIELD_interop_num_stubs },
    { ".NET CLR Interop", "# of marshalling", PERFC_FIELD_interop_num_marshals },
    { ".NET CLR Remoting", "Contexts", PERFC_FIELD_remoting_contexts },
    { ".NET CLR Loading", "Current Classes Loaded", PERFC_FIELD_loader_classes },
    { ".NET CLR Loading", "Total Classes Loaded", PERFC_FIELD_loader_total_classes },
    { ".NET CLR Loading", "Rate of Classes Loaded", PERFC_FIELD_loader_total_classes },
    { ".NET CLR Loading", "Current appdomains", PERFC_FIELD_loader_appdomains },
    { ".NET CLR Loading", "Total Appdomains", PERFC_FIELD_loader_total_appdomains },
    { ".NET CLR Loading", "Rate of appdomains", PERFC_FIELD_loader_total_appdomains },
    { ".NET CLR Loading", "Current Assemblies", PERFC_FIELD_loader_assemblies },
    { ".NET CLR Loading", "Total Assemblies", PERFC_FIELD_loader_total_assemblies },
    { ".NET CLR Loading", "Rate of Assemblies", PERFC_FIELD_loader_total_assemblies },
    { ".NET CLR Loading", "Total # of Load Failures", PERFC_FIELD_loader_failures },
    { ".NET CLR Loading", "Rate of Load Failures", PERFC_FIELD_loader_failures },
    { ".NET CLR Loading", "Bytes in Loader Heap", PERFC_FIELD_loader_bytes },
    { ".NET CLR Loading", "Total appdomains unloaded", PERFC_FIELD_loader_appdomains_uloaded },
    { ".NET CLR Loading", "Rate of appdomains unloaded", PERFC_FIELD_loader_appdomains_uloaded },
    { ".NET CLR LocksAndThreads", "Total # of Contentions", PERFC_FIELD_thread_contentions },
    { ".NET CLR LocksAndThreads", "Contention Rate / sec", PERFC_FIELD_thread_contentions },
    { ".NET CLR LocksAndThreads", "Current Queue Length", PERFC_FIELD_thread_queue_len },
    { ".NET CLR LocksAndThreads", "Queue Length Peak", PERFC_FIELD_thread_queue_max },
    { ".NET CLR LocksAndThreads", "Queue Length / sec", PERFC_FIELD_thread_queue_max },
    { ".NET CLR LocksAndThreads", "# of current logical Threads", PERFC_FIELD_thread_num_logical },
    { ".NET CLR LocksAndThreads", "# of current physical Threads", PERFC_FIELD_thread_num_physical },
    { ".NET CLR LocksAndThreads", "# of current recognized threads", PERFC_FIELD_thread_cur_recognized },
    { ".NET CLR LocksAndThreads", "# of total recognized threads", PERFC_FIELD_thread_num_recognized },
    { ".NET CLR LocksAndThreads", "rate of recognized threads / sec", PERFC_FIELD_thread_num_recognized },
    { "Mono Threadpool", "Work Items Added", PERFC_FIELD_threadpool_workitems },
    { "Mono Threadpool", "Work Items Added/Sec", PERFC_FIELD_threadpool_workitems },
    { "Mono Threadpool", "# of Threads", PERFC_FIELD_threadpool_threads },
};

static_assert (G_N_ELEMENTS (counters) == PERFC_N_BLOCK_COUNTERS, "the header has the row count");

int
perfc_block_find_counter (const char *category, const char *name)
{
    for (int index = 0; index < PERFC_N_BLOCK_COUNTERS; index++)
        if (strcmp (counters[index].category, category) == 0 && strcmp (counters[index].name, name) == 0)
            return index;
    return -1;
}

int64_t
perfc_block_read_counter (int index, bool boehm, const MonoPerfCounters *mono_block, const PerfcSlots *metrics)
{
    PerfcField field = counters[index].field;
    if (mono_block && perfc_field_writer (field, boehm) == PERFC_WRITER_MONO) {
        int64_t value = perfc_block_get (mono_block, field);
        return perfc_fields[field].bits == 32 ? (uint32_t) value : value;
    }
    PerfcMetric metric =
        counters[index].is_promotion_total ? PERFC_METRIC_GC_PROMOTED_BYTES : perfc_fields[field].metric;
    return metric == PERFC_METRIC_NONE ? PERFC_UNKNOWN : perfc_slots_get (metrics, metric);
}
