#include "mono-profiler/engines/site-table.h"

#include "counters/base/random.h"
#include "mono-profiler/core/headroom.h"
#include "mono-profiler/runtime/stack-cache.h"
#include "mono-profiler/runtime/stack-walker.h"

constexpr guint MAX_SITES = 4096;

uint32_t perfc_site_table_epoch;

static GMutex lock;
static GHashTable *sites; /* from a 64-bit hash to a PerfcRetainedStack */

/* A freed dynamic method's address is used again, so its name is part of the hash. */
static uint64_t
hash_frames (const PerfcWalkedFrame *frames, size_t depth)
{
    uint64_t hash = 0;
    for (const PerfcWalkedFrame *frame = frames; frame < frames + depth; frame++) {
        hash = perfc_mix_frame_hash (hash, frame->method, frame->native_offset);
        if (mono.method_get_token (frame->method) == 0)
            hash = perfc_mix_hash (hash, g_str_hash (mono.method_get_name (frame->method)));
    }
    return hash;
}

static void
release_site (void *site)
{
    perfc_retained_stack_release (site);
}

static void
clear_locked (void)
{
    perfc_add (&perfc_site_table_epoch, 1);
    g_clear_pointer (&sites, g_hash_table_unref);
}

static void
insert_site (void *key, PerfcRetainedStack *site)
{
    if (sites && (g_hash_table_size (sites) == MAX_SITES || g_hash_table_contains (sites, key)))
        clear_locked ();
    if (!sites)
        sites = g_hash_table_new_full (nullptr, nullptr, nullptr, release_site);
    g_hash_table_insert (sites, key, site);
}

/* Null if the table lacks the site. */
static PerfcRetainedStack *
add_to_site_locked (uint64_t site_hash, PerfcAmount amount)
{
    PerfcRetainedStack *site = sites ? g_hash_table_lookup (sites, (void *) site_hash) : nullptr;
    if (!site || perfc_retained_stack_is_dropped (site))
        return nullptr;
    perfc_retained_stack_add (site, amount);
    return site;
}

static PerfcRetainedStack *
add_to_cached_site (const PerfcStackKey *key, uint64_t seed, PerfcAmount amount)
{
    PerfcWalkSummary summary;
    if (!perfc_stack_cache_look_up (key, &summary))
        return nullptr;
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    return add_to_site_locked (perfc_mix_hash (seed, summary.frames_hash), amount);
}

PerfcRetainedStack *
perfc_site_table_add_current_stack (PerfcProfileKind kind, int32_t thread_id, MonoClass *klass,
                                    PerfcAmount amount)
{
    uint64_t seed = perfc_mix_hash (perfc_mix_hash (kind, (uint64_t) thread_id), (uintptr_t) klass);
    /* After code has been freed, the same return addresses may be in other methods. */
    uint64_t context = perfc_mix_hash (perfc_mix_hash (kind, perfc_site_table_get_epoch ()),
                                       perfc_recorder_count_freed_methods ());
    PerfcStackKey key = perfc_stack_cache_make_key (__builtin_frame_address (0), context);
    PerfcRetainedStack *site = add_to_cached_site (&key, seed, amount);
    if (site)
        return site;
    PerfcWalkedFrame frames[PERFC_MAX_DEPTH];
    size_t depth = perfc_stack_walk_into (frames, G_N_ELEMENTS (frames));
    uint64_t frames_hash = hash_frames (frames, depth), site_hash = perfc_mix_hash (seed, frames_hash);
    perfc_stack_cache_update (&key, (PerfcWalkSummary){ frames_hash });

    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    site = add_to_site_locked (site_hash, amount);
    if (site)
        return site;
    PerfcRawEvent *raw = perfc_recorder_reserve_event (kind, thread_id, amount);
    if (!raw)
        return nullptr;
    raw->type = klass;
    raw->has_stack = true;
    perfc_stack_copy_set_frames (&raw->stack, frames, depth);
    site = raw->retained = perfc_has_headroom () ? perfc_retained_stack_acquire () : nullptr;
    if (site)
        insert_site ((void *) site_hash, site);
    perfc_recorder_record_event (raw);
    return site;
}

void
perfc_site_table_clear (void)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    clear_locked ();
}
