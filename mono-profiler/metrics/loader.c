/* Domains, contexts, assemblies and classes. Each callback may come on any thread, with the loader lock held.
 */
#include "counters/model/table-eviction.h"
#include "mono-profiler/core/family.h"
#include "mono-profiler/metrics/live-code.h"
#include "mono-profiler/metrics/performance-counter.h"
#include "mono-profiler/metrics/stats.h"

/* Mono raises unload events for what never loaded, and none for classes, so what was counted is remembered. */
static GMutex lock;
static GHashTable *assemblies;       /* a set */
static GHashTable *classes_by_image; /* MonoImage to a count */
static int64_t classes_loaded, classes_unloaded;
static struct {
    MonoImage *image;
    int64_t *classes;
} last;

static void
count (PerfcMetric metric, int64_t delta)
{
    if (perfc_is_counting ())
        perfc_metric_add (metric, delta);
}

static void
on_domain_loaded (MonoProfiler *, MonoDomain *)
{
    count (PERFC_METRIC_LOADER_DOMAINS, 1);
    count (PERFC_METRIC_LOADER_LIVE_DOMAINS, 1);
}

static void
on_domain_unloaded (MonoProfiler *, MonoDomain *domain)
{
    perfc_live_code_remove_domain (domain);
    count (PERFC_METRIC_LOADER_UNLOADED_DOMAINS, 1);
    count (PERFC_METRIC_LOADER_LIVE_DOMAINS, -1);
}

static void
on_context_loaded (MonoProfiler *, MonoAppContext *)
{
    count (PERFC_METRIC_LOADER_LIVE_CONTEXTS, 1);
}

static void
on_context_unloaded (MonoProfiler *, MonoAppContext *)
{
    if (perfc_is_counting () && perfc_metric_get (PERFC_METRIC_LOADER_LIVE_CONTEXTS) > 0)
        count (PERFC_METRIC_LOADER_LIVE_CONTEXTS, -1);
}

static void
on_assembly_loaded (MonoProfiler *, MonoAssembly *assembly)
{
    if (!perfc_is_counting ())
        return;
    MonoImage *image = mono.assembly_get_image (assembly);
    perfc_performance_counter_note_image (image);
    bool dynamic = mono.image_is_dynamic (image);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    if (g_hash_table_add (assemblies, assembly)) {
        PerfcTable *table = perfc_record_table (PERFC_TABLE_LOADED_ASSEMBLIES);
        const char *name = mono.image_get_name (image);
        PerfcRowId id = name ? perfc_table_admit_row (table, name, nullptr, 1) : PERFC_OTHER_ROW_ID;
        const int64_t deltas[] = { [PERFC_LOADED_COUNT] = 1, [PERFC_LOADED_DYNAMIC] = dynamic };
        perfc_table_add_values (table, 0, id, deltas, G_N_ELEMENTS (deltas));
        count (PERFC_METRIC_LOADER_ASSEMBLIES, 1);
        count (PERFC_METRIC_LOADER_LIVE_ASSEMBLIES, 1);
        count (PERFC_METRIC_LOADER_DYNAMIC_ASSEMBLIES, dynamic);
        count (PERFC_METRIC_LOADER_LIVE_DYNAMIC_ASSEMBLIES, dynamic);
    }
}

static void
on_assembly_unloading (MonoProfiler *, MonoAssembly *assembly)
{
    if (!perfc_is_counting ())
        return;
    MonoImage *image = mono.assembly_get_image (assembly);
    bool dynamic = image && mono.image_is_dynamic (image);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    if (g_hash_table_remove (assemblies, assembly)) {
        count (PERFC_METRIC_LOADER_LIVE_ASSEMBLIES, -1);
        count (PERFC_METRIC_LOADER_LIVE_DYNAMIC_ASSEMBLIES, -dynamic);
    }
}

/* Thousands of these come in a short run, so they are only counted here, and published on ticks. */
static void
on_class_loaded (MonoProfiler *, MonoClass *klass)
{
    if (!perfc_is_counting ())
        return;
    MonoImage *image = mono.class_get_image (klass);
    perfc_performance_counter_note_class (image, klass);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    if (image != last.image) {
        last.image = image;
        if (!(last.classes = g_hash_table_lookup (classes_by_image, image)))
            g_hash_table_insert (classes_by_image, image, last.classes = g_new0 (int64_t, 1));
    }
    ++*last.classes;
    classes_loaded++;
}

static void
on_class_failed (MonoProfiler *, MonoClass *)
{
    count (PERFC_METRIC_LOADER_CLASS_FAILURES, 1);
}

static void
forget (MonoImage *image)
{
    if (!perfc_is_counting ())
        return;
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    const int64_t *classes = g_hash_table_lookup (classes_by_image, image);
    classes_unloaded += classes ? *classes : 0;
    last.image = nullptr;
    g_hash_table_remove (classes_by_image, image);
}

static void
install (void)
{
    assemblies = g_hash_table_new (nullptr, nullptr);
    classes_by_image = g_hash_table_new_full (nullptr, nullptr, nullptr, g_free);
    perfc_metrics_begin (PERFC_METRIC_LOADER_DOMAINS, PERFC_METRIC_LOADER_LIVE_DOMAINS,
                         PERFC_METRIC_LOADER_UNLOADED_DOMAINS, PERFC_METRIC_LOADER_LIVE_CONTEXTS,
                         PERFC_METRIC_LOADER_ASSEMBLIES, PERFC_METRIC_LOADER_LIVE_ASSEMBLIES,
                         PERFC_METRIC_LOADER_DYNAMIC_ASSEMBLIES, PERFC_METRIC_LOADER_CLASS_FAILURES,
                         PERFC_METRIC_LOADER_LIVE_DYNAMIC_ASSEMBLIES);
    perfc_hook (domain_loaded, on_domain_loaded);
    perfc_hook (domain_unloaded, on_domain_unloaded);
    perfc_hook (context_loaded, on_context_loaded);
    perfc_hook (context_unloaded, on_context_unloaded);
    perfc_hook (assembly_loaded, on_assembly_loaded);
    perfc_hook (assembly_unloading, on_assembly_unloading);
    perfc_hook (class_loaded, on_class_loaded);
    perfc_hook (class_failed, on_class_failed);
}

static void
take_in_domain (MonoDomain *domain, [[maybe_unused]] void *data)
{
    on_domain_loaded (nullptr, domain);
    on_context_loaded (nullptr, nullptr); /* its default one */
}

static void
take_in_assembly (void *assembly, [[maybe_unused]] void *data)
{
    on_assembly_loaded (nullptr, assembly);
}

/* After a late start, takes in what is loaded already. */
static void
start (void)
{
    if (!perfc_record.partial)
        return;
    mono.domain_foreach (take_in_domain, nullptr);
    mono.assembly_foreach (take_in_assembly, nullptr);
    perfc_performance_counter_start_late ();
    int64_t classes = 0;
    for (PerfcStat sort = PERFC_STAT_CLASSES_FIRST; sort <= PERFC_STAT_CLASSES_LAST; sort++)
        classes += perfc_known_or (perfc_stat_get (sort), 0);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    classes_loaded = MAX (classes_loaded, classes);
}

static void
refresh (void)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    perfc_metric_set (PERFC_METRIC_LOADER_CLASSES, classes_loaded);
    perfc_metric_set (PERFC_METRIC_LOADER_LIVE_CLASSES, classes_loaded - classes_unloaded);
}

const PerfcFamily perfc_loader_family = {
    .install = install, .start = start, .refresh = refresh, .forget = forget
};
