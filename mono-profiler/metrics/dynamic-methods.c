/* Mono has no event for a new dynamic method, but it takes a weak handle to each DynamicMethod that it builds.
 *
 * It frees a dead one only when something happens to wake the finalizer thread, which may be never. So the weak
 * handles are checked here: those of young methods when the next is made after a collection, and all at exit.
 * In between, the ticker wakes the finalizer now and then; it cannot read a handle itself. */
#include "mono-profiler/metrics/dynamic-methods.h"

#include <string.h>

#include "counters/model/live-set.h"
#include "mono-profiler/core/family.h"
#include "mono-profiler/metrics/live-code.h"
#include "mono-profiler/recorder/recorder.h"
#include "mono-profiler/runtime/internal/dead-methods.h"
#include "mono-profiler/runtime/internal/free-method.h"
#include "mono-profiler/runtime/internal/gc-handles.h"
#include "mono-profiler/runtime/names.h"
#include "mono-profiler/runtime/site-finder.h"

/* The finalizer looks at every live method when it wakes. This much rest for each keeps that under 0.2%. */
constexpr int64_t REST_PER_METHOD_NS = 20 * PERFC_US;

static PerfcLiveSet live;
static int64_t images_unloaded;
static int64_t method_free_count;

/* The last method that this thread made. It spares the lock for that method's second handle and its compile,
 * and the search for rows if the next has the same site and owner. The method's address may be reused once
 * any method has been freed; those of a site and an owner, once an image has been unloaded. */
typedef struct {
    const MonoMethod *method;
    MonoMethod *site;
    MonoAssembly *owner;
    int64_t images_unloaded;
    int64_t method_free_count;
    PerfcLiveEntry entry;
} Birth;

static thread_local Birth newest;

static void
count_freed_method (void)
{
    perfc_metric_add (PERFC_METRIC_DYNAMIC_FREED, 1);
    perfc_metric_add (PERFC_METRIC_DYNAMIC_LIVE, -1);
}

/* Returns whether @candidate is dead. Needs a thread that the runtime knows. If Mono has freed the handle
 * meanwhile, on_method_free removes the method either way. */
static bool
remove_if_dead (const PerfcLiveCandidate *candidate)
{
    if (perfc_gc_handles_get_target (candidate->handle))
        return false;
    if (perfc_live_set_remove_candidate (&live, candidate))
        count_freed_method ();
    return true;
}

static int64_t
count_collections (void)
{
    return perfc_metric_get (PERFC_METRIC_GC_EPHEMERAL_COUNT) + perfc_metric_get (PERFC_METRIC_GC_MAJOR_COUNT);
}

/* Each method that was made before the count reached @collections has died or survived. */
static void
settle_young (int64_t collections, bool can_read_handles)
{
    g_autoptr (GArray) young = perfc_live_set_take_young (&live, collections);
    for (guint i = 0; i < young->len; i++) {
        const PerfcLiveCandidate *candidate = &g_array_index (young, PerfcLiveCandidate, i);
        if (!can_read_handles || !remove_if_dead (candidate))
            perfc_live_set_mark_survivor (&live, candidate);
    }
}

/* A reference or pointer field. The classes are mscorlib's, so a field's offset is found once. */
static void *
read_field (MonoObject *object, const char *name, uint32_t *known_offset)
{
    uint32_t offset = perfc_load (known_offset);
    if (object && offset == 0) {
        MonoClassField *field = mono.class_get_field_from_name (perfc_class_of (object), name);
        offset = field ? mono.field_get_offset (field) : 0;
        perfc_store (known_offset, offset);
    }
    return object && offset != 0 ? G_STRUCT_MEMBER (void *, object, offset) : nullptr;
}

/* The method's class says nothing about its owner. A module and a module builder both begin with their
 * assembly. */
static MonoAssembly *
find_owner (MonoObject *dynamic_method)
{
    static uint32_t module_offset, assembly_offset;
    MonoReflectionAssembly *object =
        read_field (read_field (dynamic_method, "module", &module_offset), "assembly", &assembly_offset);
    return object ? mono.reflection_assembly_get_assembly (object) : nullptr;
}

static PerfcLiveEntry
find_rows (const Birth *birth)
{
    PerfcLiveEntry entry = newest.entry;
    bool same_owner = newest.method && newest.owner == birth->owner &&
                      newest.images_unloaded == birth->images_unloaded &&
                      perfc_table_has_row (live.owners, entry.owner_row);
    if (same_owner && newest.site == birth->site && perfc_table_has_row (live.sites, entry.site_row))
        return entry;
    const char *name = birth->owner ? mono.image_get_name (mono.assembly_get_image (birth->owner)) : nullptr;
    const char *owner = name ? name : "(none)";
    PerfcName site = perfc_name_of_site (birth->site);
    entry.site_row = perfc_table_admit_row (live.sites, site.text, owner, 1);
    if (!same_owner)
        entry.owner_row = perfc_table_admit_row (live.owners, owner, nullptr, 1);
    return entry;
}

[[gnu::noinline]] static void
note_birth (MonoObject *object, MonoMethod *method, uint32_t handle)
{
    static int64_t settled_at_collections;
    Birth birth = { method, perfc_find_site (), find_owner (object), perfc_load (&images_unloaded),
                    perfc_load (&method_free_count) };
    birth.entry = find_rows (&birth);
    birth.entry.handle = handle;
    newest = birth;

    int64_t collections = count_collections ();
    if (perfc_load (&settled_at_collections) < collections) {
        perfc_store (&settled_at_collections, collections);
        settle_young (collections, true);
    }
    PerfcOwnCounts *own = perfc_record_own_counts ();
    perfc_metric_count (own, PERFC_LANE_DYNAMIC_CREATED, 1);
    perfc_metric_count (own, PERFC_LANE_DYNAMIC_LIVE, 1);
    perfc_live_set_add (&live, own->lane, method, birth.entry, collections);
}

static bool
is_live (const MonoMethod *method)
{
    return (method == newest.method && newest.method_free_count == perfc_load (&method_free_count)) ||
           perfc_live_set_has (&live, method);
}

static bool
is_dynamic_method (MonoObject *object)
{
    static MonoClass *known;
    MonoClass *klass = perfc_class_of (object);
    if (!perfc_load (&known) && mono.class_get_image (klass) == mono.get_corlib () &&
        strcmp (mono.class_get_name (klass), "DynamicMethod") == 0)
        perfc_store (&known, klass);
    return klass == perfc_load (&known);
}

/* On the thread that makes any GC handle. A dynamic method gets two; no lock is held for the first. */
static void
on_handle_created (MonoProfiler *, uint32_t handle, MonoGCHandleType type, MonoObject *object)
{
    static uint32_t method_offset;
    if (type != MONO_GC_HANDLE_WEAK_TRACK_RESURRECTION || !object || !perfc_is_counting () ||
        !is_dynamic_method (object))
        return;
    MonoMethod *method = read_field (object, "mhandle", &method_offset);
    if (method && !is_live (method))
        note_birth (object, method, handle);
}

/* Whether a build that failed verification retains the method is unknown: Unity's fork frees it. */
static void
count_retained_method (MonoMethod *method, PerfcFreeMethodResult result)
{
    int64_t size = perfc_dead_methods_add (method);
    if (!perfc_is_counting () || size == 0)
        return;
    if (result == PERFC_FREE_METHOD_OTHER_PROFILER)
        perfc_metric_add (PERFC_METRIC_DYNAMIC_RETAINED_BYTES, size);
    else
        perfc_metric_set (PERFC_METRIC_DYNAMIC_RETAINED_BYTES, PERFC_UNKNOWN);
}

/* On the finalizer thread or one that unloads a domain, for some wrappers too; also when nothing is counted.
 * This must be the module's only method_free callback, and each reference to @method must be dropped before it
 * is freed here. */
static void
on_method_free (MonoProfiler *, MonoMethod *method)
{
    perfc_live_code_remove_method (method);
    perfc_add (&method_free_count, 1);
    if (perfc_is_counting () && perfc_live_set_remove (&live, method))
        count_freed_method ();
    perfc_recorder_forget_method ();
    PerfcFreeMethodResult result = perfc_free_method (method);
    if (result != PERFC_FREE_METHOD_DONE)
        count_retained_method (method, result);
}

bool
perfc_dynamic_methods_note_code (MonoMethod *method, int64_t size)
{
    bool dynamic = is_live (method);
    if (dynamic)
        perfc_metric_count (perfc_record_own_counts (), PERFC_LANE_DYNAMIC_NATIVE_BYTES, size);
    return dynamic;
}

static void
install (void)
{
    live.sites = perfc_record_table (PERFC_TABLE_DYNAMIC_SITES);
    live.owners = perfc_record_table (PERFC_TABLE_DYNAMIC_ASSEMBLIES);
    perfc_metrics_begin (PERFC_METRIC_DYNAMIC_CREATED, PERFC_METRIC_DYNAMIC_FREED, PERFC_METRIC_DYNAMIC_LIVE,
                         PERFC_METRIC_DYNAMIC_NATIVE_BYTES, PERFC_METRIC_DYNAMIC_RETAINED_BYTES);
    perfc_dead_methods_install ();
    perfc_free_method_set_callback (on_method_free);
}

static void
start (void)
{
    if (perfc_gc_handles_verify ()) {
        perfc_hook (gc_handle_created, on_handle_created);
        return;
    }
    perfc_metric_set (PERFC_METRIC_DYNAMIC_CREATED, PERFC_UNKNOWN);
    perfc_metric_set (PERFC_METRIC_DYNAMIC_FREED, PERFC_UNKNOWN);
    perfc_metric_set (PERFC_METRIC_DYNAMIC_LIVE, PERFC_UNKNOWN);
    perfc_metric_set (PERFC_METRIC_DYNAMIC_NATIVE_BYTES, PERFC_UNKNOWN);
}

static void
refresh (void)
{
    static int64_t woken_at_collections, rest_until_ns;
    if (!perfc_is_counting ())
        return;
    /* The finalizer has had a tick in which to free the dead among these. */
    settle_young (woken_at_collections, false);

    int64_t collections = count_collections (), n_live = perfc_metric_get (PERFC_METRIC_DYNAMIC_LIVE),
            now_ns = perfc_now_ns ();
    if (n_live > 0 && collections > woken_at_collections && now_ns >= rest_until_ns) {
        woken_at_collections = collections;
        rest_until_ns = now_ns + n_live * REST_PER_METHOD_NS;
        mono.gc_finalize_notify ();
    }
}

static void
finish (void)
{
    if (!mono.domain_get ())
        return;
    g_autoptr (GArray) all = perfc_live_set_list (&live);
    for (guint i = 0; i < all->len; i++)
        remove_if_dead (&g_array_index (all, PerfcLiveCandidate, i));
    settle_young (count_collections (), true);
}

static void
forget (MonoImage *image)
{
    perfc_add (&images_unloaded, 1);
    perfc_dead_methods_remove_image (image);
}

const PerfcFamily perfc_dynamic_methods_family = {
    .install = install, .start = start, .refresh = refresh, .finish = finish, .forget = forget
};
