#include "mono-profiler/engines/engines.h"

#include "counters/base/file.h"
#include "counters/base/text.h"
#include "mono-profiler/core/family.h"
#include "mono-profiler/core/headroom.h"
#include "mono-profiler/engines/calls.h"
#include "mono-profiler/engines/engine.h"
#include "mono-profiler/metrics/stats.h"
#include "mono-profiler/runtime/fault-guard.h"
#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/thread-registry.h"
#include "mono-profiler/runtime/tools-thread.h"

constexpr int64_t STANDBY_DELAY_NS = PERFC_SECOND; /* A short program does not pay for the thread. */
constexpr int64_t FLUSH_TIMEOUT_NS = 2 * PERFC_SECOND;

#define ENGINE_ADDRESS(name) &perfc_##name##_engine,
static const PerfcEngine *const engines[] = { PERFC_ENGINES (ENGINE_ADDRESS) };

/* Guards all of these, and the calls to the engines. */
static GMutex lock;
static PerfcDemand options_demand, running;
static GSList *demands; /* those of the recordings */
static PerfcProfileSettings settings[PERFC_N_PROFILE_KINDS];
static bool is_runtime_up, is_finished, has_recorder;
static int64_t standby_due_ns;

typedef struct {
    PerfcProfileKind kind;
    PerfcProfileSettings settings;
} SettingsChange;

static void
write_settings (PerfcStoreWriter *writer, void *data)
{
    g_autofree SettingsChange *change = data;
    struct timespec tick;
    clock_getres (CLOCK_MONOTONIC_COARSE, &tick);
    perfc_store (&writer->store->tick_hz, PERFC_SECOND / tick.tv_nsec);
    perfc_store_set_settings (writer, change->kind, change->settings);
}

static void
publish_settings (PerfcProfileKind kind)
{
    if (has_recorder)
        perfc_recorder_post_task (
            write_settings, g_memdup2 (&(SettingsChange){ kind, settings[kind] }, sizeof (SettingsChange)));
}

/* On the unloading thread, when no thread runs in the domain any more and before any of it is freed. */
static void
on_domain_unloading (MonoProfiler *, MonoDomain *domain)
{
    if (!perfc_record_is_open ())
        return;
    for (size_t i = 0; i < G_N_ELEMENTS (engines); i++)
        if (engines[i]->prepare_for_unload)
            engines[i]->prepare_for_unload ();
    /* An engine that has copied another thread's stack holds the registry until the copy is queued. */
    perfc_thread_registry_unlock (perfc_thread_registry_lock ());
    perfc_recorder_forget_domain ();
    for (size_t i = 0; i < G_N_ELEMENTS (engines); i++)
        if (engines[i]->forget_domain)
            engines[i]->forget_domain (domain);
}

static bool
open_recorder (bool allows_private, GError **error)
{
    if (is_runtime_up && !perfc_thread_info_is_located ())
        return perfc_fail (error, PERFC_ERROR_FAILED,
                           "the thread layout of this build of Mono is not recognised");
    if (!perfc_recorder_open (allows_private, error))
        return false;
    if (!has_recorder) {
        has_recorder = true;
        mono.profiler_set_domain_unloading_callback (perfc_mono_create_handle (), on_domain_unloading);
        for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
            if (running.levels[kind] > 0)
                publish_settings (kind);
    }
    return !is_runtime_up || perfc_recorder_start_thread (error);
}

bool
perfc_engines_open_recorder (void)
{
    static bool has_tried, is_open;
    if (perfc_observe (&has_tried))
        return is_open;
    g_autoptr (GMutexLocker) locker = perfc_lock_gc_safe (&lock);
    if (has_tried || !is_runtime_up || is_finished || !perfc_has_headroom ())
        return is_open;
    g_autoptr (GError) error = nullptr;
    is_open = open_recorder (true, &error);
    if (!is_open)
        perfc_say ("the sites of exceptions and locks are unavailable: %s", error->message);
    perfc_publish (&has_tried, true);
    return is_open;
}

/* The kind whose demand runs the engine of @kind. */
static PerfcProfileKind
get_demanding_kind (PerfcProfileKind kind)
{
    return kind == PERFC_PROFILE_LIVE ? PERFC_PROFILE_ALLOC : kind;
}

static int64_t
get_demanded_level (PerfcProfileKind kind)
{
    int64_t level = options_demand.levels[kind];
    for (const GSList *link = demands; link; link = link->next)
        level = MAX (level, ((const PerfcDemand *) link->data)->levels[kind]);
    return is_finished ? 0 : level;
}

static bool
update_engine (const PerfcEngine *engine, GError **error)
{
    PerfcProfileKind kind = engine->kind;
    int64_t level = get_demanded_level (get_demanding_kind (kind));
    if (level == running.levels[kind] || (level > 0 && !is_runtime_up && !engine->starts_early))
        return true;
    PerfcProfileSettings next = settings[kind];
    if (level == 0) {
        if (engine->stop)
            engine->stop ();
        next.end_ns = perfc_now_ns ();
    } else {
        next.start_ns = next.start_ns ? next.start_ns : perfc_now_ns ();
        next.end_ns = PERFC_UNKNOWN;
        if ((!perfc_profile_kinds[kind].is_default &&
             !open_recorder (options_demand.levels[get_demanding_kind (kind)] > 0, error)) ||
            !engine->start (level, &next, error))
            return false;
    }
    running.levels[kind] = level;
    settings[kind] = next;
    publish_settings (kind);
    return true;
}

static void
store_retained_stacks (PerfcStoreWriter *writer, void *time_ns)
{
    perfc_retained_stacks_store (writer, (intptr_t) time_ns);
}

/* What was added to retained stacks gets the time of the previous refresh, so that a recording, which begins
 * and ends with one, selects exactly its own. */
static void
refresh_engines (void)
{
    static int64_t previous_ns;
    for (size_t i = 0; i < G_N_ELEMENTS (engines); i++)
        if (running.levels[engines[i]->kind] > 0 && engines[i]->refresh)
            engines[i]->refresh ();
    if (perfc_retained_stacks_take_changes ())
        perfc_recorder_post_task (store_retained_stacks, (void *) (intptr_t) previous_ns);
    previous_ns = perfc_now_ns ();
}

/* An engine that cannot start is reported, and its option is dropped. */
static void
update_engines (void)
{
    for (size_t i = 0; i < G_N_ELEMENTS (engines); i++) {
        g_autoptr (GError) error = nullptr;
        PerfcProfileKind kind = engines[i]->kind;
        if (!update_engine (engines[i], &error)) {
            perfc_say ("option \"%s\" is unavailable: %s", perfc_profile_kinds[kind].name, error->message);
            options_demand.levels[kind] = MIN (options_demand.levels[kind], running.levels[kind]);
        }
    }
}

bool
perfc_engines_add_demand (const PerfcDemand *demand, int64_t *start_ns, GError **error)
{
    g_autoptr (GMutexLocker) locker = perfc_lock_gc_safe (&lock);
    if (is_finished || !perfc_is_counting ())
        return perfc_fail (error, PERFC_ERROR_FAILED, "it is shutting down");
    if (!open_recorder (false, error))
        return false;
    refresh_engines ();
    *start_ns = perfc_now_ns ();
    demands = g_slist_prepend (demands, (void *) demand);
    for (size_t i = 0; i < G_N_ELEMENTS (engines); i++) {
        if (!update_engine (engines[i], error)) {
            demands = g_slist_remove (demands, demand);
            update_engines ();
            return false;
        }
    }
    return true;
}

int64_t
perfc_engines_remove_demand (const PerfcDemand *demand)
{
    g_autoptr (GMutexLocker) locker = perfc_lock_gc_safe (&lock);
    refresh_engines ();
    demands = g_slist_remove (demands, demand);
    update_engines ();
    g_clear_pointer (&locker, g_mutex_locker_free);
    int64_t end_ns = perfc_now_ns ();
    perfc_recorder_flush (FLUSH_TIMEOUT_NS);
    return end_ns;
}

bool
perfc_engines_start_recorder (GError **error)
{
    g_autoptr (GMutexLocker) locker = perfc_lock_gc_safe (&lock);
    return open_recorder (false, error);
}

void
perfc_engines_clear_options (void)
{
    g_autoptr (GMutexLocker) locker = perfc_lock_gc_safe (&lock);
    options_demand = (PerfcDemand){};
    update_engines ();
}

static void
configure (const PerfcOptions *options)
{
    g_autoptr (GMutexLocker) locker = perfc_lock_gc_safe (&lock);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        if (options->profile_levels[kind] > 0)
            options_demand.levels[kind] = options->profile_levels[kind];
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        if (perfc_profile_kinds[kind].is_default)
            options_demand.levels[kind] =
                options->omits_sites ? 0 : MAX (options_demand.levels[kind], PERFC_SITES_ON);
    perfc_calls_add_filter (options->call_filter);
    update_engines ();
}

static void
start (void)
{
    perfc_fault_guard_watch_mapping (perfc_record.segment, sizeof *perfc_record.segment);
    perfc_fault_guard_install_for_mappings ();
    perfc_thread_info_locate ();
    g_autoptr (GMutexLocker) locker = perfc_lock_gc_safe (&lock);
    is_runtime_up = true;
    standby_due_ns = perfc_now_ns () + STANDBY_DELAY_NS;
    g_autoptr (GError) error = nullptr;
    if (!perfc_recorder_start_thread (&error))
        perfc_say ("%s; stacks will be dropped", error->message);
    update_engines ();
}

static bool
has_requested_profile (void)
{
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        if (options_demand.levels[kind] > 0 && !perfc_profile_kinds[kind].is_default)
            return true;
    return false;
}

static void
refresh (void)
{
    static bool has_warned;
    g_autoptr (GMutexLocker) locker = perfc_lock_gc_safe (&lock);
    refresh_engines ();
    /* Boehm suspends a tools thread in each pause. */
    if (!is_finished && perfc_now_ns () >= standby_due_ns && !perfc_mono_is_boehm ())
        perfc_recorder_start_standby_thread ();
    if (has_requested_profile () && perfc_stat_get (PERFC_STAT_INTERPRETED_METHODS) > 0 &&
        !perfc_exchange (&has_warned, true))
        perfc_say ("Mono does not show interpreted methods to a sampler: stacks will lack them, and their time "
                   "counts as native");
}

static void
finish (void)
{
    g_autoptr (GMutexLocker) locker = perfc_lock_gc_safe (&lock);
    refresh_engines ();
    is_finished = true;
    update_engines ();
    g_clear_pointer (&locker, g_mutex_locker_free);
    perfc_recorder_flush (FLUSH_TIMEOUT_NS);
}

const PerfcFamily perfc_engines_family = {
    .start = start, .refresh = refresh, .finish = finish, .configure = configure
};
