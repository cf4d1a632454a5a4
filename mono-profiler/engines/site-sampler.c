#include "mono-profiler/engines/site-sampler.h"

#include "counters/base/random.h"
#include "mono-profiler/core/headroom.h"
#include "mono-profiler/engines/engines.h"
#include "mono-profiler/engines/site-table.h"
#include "mono-profiler/runtime/internal/thread-info.h"

constexpr int64_t WINDOW_NS = 8 * PERFC_SECOND; /* the time constant of the recent weight */
/* When a thread has more keys than that in use, further events are grouped by class alone. */
constexpr int MAX_KEYS = 24;
/* The events of further classes share one state, so that the number of samples stays bounded. */
constexpr guint MAX_CLASSES = 1024;
/* Mono turns a stack overflow into an exception only in managed code, and runs the hook for it in the guard
 * pages. */
constexpr uintptr_t STACK_MARGIN = 32 << 10;

typedef struct {
    PerfcRetainedStack *site; /* of the last sample; null if there is none */
    uint32_t table_epoch;     /* in which @site is valid */
    uint32_t epoch;           /* of the last update of @mean_gap */
    int64_t mean_gap;
    int64_t until_sample;
    int64_t total_weight;
    int64_t reported_weight; /* the part that has been added to the recent weight */
} KeyState;

typedef struct {
    int key_count;
    uint64_t random_state;
    uint64_t keys[MAX_KEYS];
    KeyState states[MAX_KEYS];
    GHashTable *class_states; /* from a MonoClass to a KeyState; null until it is needed */
    uint32_t purge_epoch;     /* in which @class_states last lost its idle entries */
    KeyState shared_state;
} KeyCache;

typedef struct {
    PerfcSiteSampler *sampler;
    PerfcThread *thread;
    MonoClass *klass;
    int64_t weight;
} Event;

/* Changes at each refresh, which makes the next event of each key take the slow path. */
static uint32_t epoch;
constexpr uint32_t IDLE_EPOCHS = 8;

static KeyState *
find_state (KeyCache *cache, uint64_t key)
{
    for (int i = 0; i < cache->key_count; i++)
        if (cache->keys[i] == key)
            return &cache->states[i];
    return nullptr;
}

static bool
is_idle (const KeyState *state)
{
    return perfc_load (&epoch) - state->epoch > IDLE_EPOCHS;
}

/* Returns -1 if all entries are in use. */
static int
find_unused_index (KeyCache *cache)
{
    if (cache->key_count < MAX_KEYS)
        return cache->key_count++;
    for (int i = 0; i < MAX_KEYS; i++)
        if (is_idle (&cache->states[i]))
            return i;
    return -1;
}

static gboolean
is_idle_entry (void *, void *state, void *)
{
    return is_idle (state);
}

static bool
make_room_for_class (KeyCache *cache)
{
    if (!cache->class_states || g_hash_table_size (cache->class_states) < MAX_CLASSES)
        return perfc_has_headroom ();
    uint32_t last_purge_epoch = cache->purge_epoch;
    cache->purge_epoch = perfc_load (&epoch);
    return cache->purge_epoch != last_purge_epoch &&
           g_hash_table_foreach_remove (cache->class_states, is_idle_entry, nullptr) > 0 &&
           perfc_has_headroom ();
}

static KeyState *
get_class_state (KeyCache *cache, MonoClass *klass)
{
    KeyState *state = cache->class_states ? g_hash_table_lookup (cache->class_states, klass) : nullptr;
    if (state)
        return state;
    if (!make_room_for_class (cache))
        return &cache->shared_state;
    if (!cache->class_states)
        cache->class_states = g_hash_table_new_full (nullptr, nullptr, nullptr, g_free);
    state = g_new0 (KeyState, 1);
    g_hash_table_insert (cache->class_states, klass, state);
    return state;
}

static KeyState *
add_state (KeyCache *cache, uint64_t key, MonoClass *klass)
{
    int index = find_unused_index (cache);
    if (index < 0)
        return get_class_state (cache, klass);
    cache->keys[index] = key;
    cache->states[index] = (KeyState){};
    return &cache->states[index];
}

void
perfc_site_sampler_free_cache (void *data)
{
    KeyCache *cache = data;
    g_clear_pointer (&cache->class_states, g_hash_table_unref);
    g_free (cache);
}

static KeyCache *
create_cache (PerfcSiteSampler *self)
{
    KeyCache *cache = perfc_has_headroom () ? g_try_new0 (KeyCache, 1) : nullptr;
    if (cache) {
        cache->random_state = (uint64_t) perfc_now_ns ();
        g_private_set (&self->key_caches, cache);
    }
    return cache;
}

bool
perfc_site_sampler_prepare (const PerfcThread *thread)
{
    if (!perfc_thread_info_is_located ())
        return perfc_engines_open_recorder (); /* It fails, and reports the cause. */
    PerfcStackBounds bounds = perfc_thread_info_get_stack_bounds (thread->info);
    uintptr_t position = (uintptr_t) __builtin_frame_address (0);
    return position >= bounds.start + STACK_MARGIN && position < bounds.end && perfc_engines_open_recorder ();
}

static void
record_without_stack (const Event *event)
{
    PerfcRawEvent *raw = perfc_recorder_reserve_event (event->sampler->kind, event->thread->id,
                                                       (PerfcAmount){ event->weight, 1 });
    if (raw) {
        raw->type = event->klass;
        perfc_recorder_record_event (raw);
    }
}

static void
update_mean_gap (PerfcSiteSampler *self, KeyState *state)
{
    int64_t recent_weight = perfc_add (&self->recent_weight, state->total_weight - state->reported_weight);
    state->reported_weight = state->total_weight;
    state->epoch = perfc_load (&epoch);
    state->mean_gap = MAX (1, MIN (recent_weight / PERFC_SITE_SAMPLES_PER_WINDOW,
                                   state->total_weight / PERFC_MIN_SAMPLES_PER_SITE));
    bool has_site = state->site && state->table_epoch == perfc_site_table_get_epoch () &&
                    !perfc_retained_stack_is_dropped (state->site);
    state->until_sample = has_site ? MIN (state->until_sample, 2 * state->mean_gap) : 1;
}

static inline bool
try_add_to_last_sample (const Event *event, KeyState *state)
{
    if (event->weight >= state->until_sample || event->weight >= state->mean_gap ||
        state->table_epoch != perfc_site_table_get_epoch ())
        return false;
    state->until_sample -= event->weight;
    state->total_weight += event->weight;
    perfc_retained_stack_add (state->site, (PerfcAmount){ event->weight, event->sampler->counts_events });
    return true;
}

static void
take_sample (const Event *event, KeyCache *cache, KeyState *state)
{
    PerfcProfileKind kind = event->sampler->kind;
    uint32_t table_epoch = perfc_site_table_get_epoch ();
    state->total_weight += event->weight;
    /* An event that is longer than a gap keeps its whole weight, and stands for no other. */
    if (event->weight >= state->mean_gap) {
        perfc_site_table_add_current_stack (kind, event->thread->id, event->klass,
                                            (PerfcAmount){ event->weight, 1 });
        return;
    }
    int64_t earlier_weight = MIN (state->until_sample, event->weight) - 1;
    if (earlier_weight > 0)
        perfc_retained_stack_add (state->site, (PerfcAmount){ earlier_weight, 0 });
    state->site = perfc_site_table_add_current_stack (kind, event->thread->id, event->klass,
                                                      (PerfcAmount){ event->weight - earlier_weight, 1 });
    state->table_epoch = table_epoch;
    state->until_sample = state->site ? state->until_sample - event->weight : 1;
    while (state->until_sample <= 0)
        state->until_sample += 1 + perfc_random_below (&cache->random_state, 2 * state->mean_gap - 1);
}

[[gnu::noinline]] static bool
record_slowly (const Event *event, KeyCache *cache, KeyState *state, uint64_t key)
{
    if (!perfc_site_sampler_prepare (event->thread) || (!cache && !(cache = create_cache (event->sampler)))) {
        record_without_stack (event);
        return false;
    }
    if (!state)
        state = add_state (cache, key, event->klass);
    update_mean_gap (event->sampler, state);
    if (try_add_to_last_sample (event, state))
        return false;
    take_sample (event, cache, state);
    return true;
}

bool
perfc_site_sampler_record (PerfcSiteSampler *self, PerfcThread *thread, MonoClass *klass, uintptr_t hint,
                           int64_t weight)
{
    constexpr uint64_t ODD_MULTIPLIER = UINT64_C (0x9E3779B97F4A7C15);
    Event event = { self, thread, klass, weight };
    uint64_t key =
        ((uintptr_t) __builtin_frame_address (0) * ODD_MULTIPLIER + hint) * ODD_MULTIPLIER + (uintptr_t) klass;
    KeyCache *cache = g_private_get (&self->key_caches);
    KeyState *state = cache ? find_state (cache, key) : nullptr;
    if (G_LIKELY (state && state->epoch == perfc_load (&epoch) && try_add_to_last_sample (&event, state)))
        return false;
    return record_slowly (&event, cache, state, key);
}

void
perfc_site_sampler_refresh (PerfcSiteSampler *self)
{
    int64_t excess_weight = MAX (perfc_load (&self->recent_weight) - self->decay_floor, 0),
            now_ns = perfc_now_ns ();
    int64_t elapsed_ns = self->refresh_time_ns ? MIN (now_ns - self->refresh_time_ns, WINDOW_NS) : 0;
    self->refresh_time_ns = now_ns;
    perfc_add (&self->recent_weight, -(int64_t) ((double) excess_weight * (double) elapsed_ns / WINDOW_NS));
    perfc_add (&epoch, 1);
}
