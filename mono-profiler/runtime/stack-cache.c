#include "mono-profiler/runtime/stack-cache.h"

#include <string.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/thread-info.h"

constexpr size_t ENTRY_COUNT = 16;
constexpr size_t MAX_STACK_SIZE = 64 << 10;
constexpr size_t MAX_CHECKS = 2048;
constexpr uintptr_t LOWEST_CODE_ADDRESS = 1 << 16;

typedef struct {
    const uintptr_t *address;
    uintptr_t word;
} Check;

typedef struct {
    PerfcStackKey key; /* zeroed in an unused entry */
    PerfcWalkSummary summary;
    Check *checks; /* MAX_CHECKS of them; null until the entry is first used */
    size_t check_count;
} Entry;

static GMutex lock;
static Entry entries[ENTRY_COUNT];
static uint64_t generation;
static bool is_enabled;

/* The interpreter's frames need not be on the stack. */
void
perfc_stack_cache_start (void)
{
    const mono_bool *uses_interpreter = perfc_mono_lookup ("mono_use_interpreter");
    perfc_store (&is_enabled, uses_interpreter && !*uses_interpreter);
}

PerfcStackKey
perfc_stack_cache_make_key (const void *frame_address, uint64_t context)
{
    const void *info = perfc_thread_info_is_located () && perfc_load (&is_enabled)
                           ? mono.thread_info_current_unchecked ()
                           : nullptr;
    PerfcStackBounds bounds = info ? perfc_thread_info_get_stack_bounds (info) : (PerfcStackBounds){};
    uintptr_t start = (uintptr_t) frame_address;
    if (start < bounds.start || start >= bounds.end || bounds.end - start > MAX_STACK_SIZE)
        return (PerfcStackKey){};
    return (PerfcStackKey){ frame_address, (const uintptr_t *) bounds.end, context,
                            perfc_observe (&generation) };
}

static bool
has_key (const Entry *entry, const PerfcStackKey *key)
{
    return entry->key.start == key->start && memcmp (&entry->key, key, sizeof *key) == 0;
}

[[gnu::no_sanitize_address]] static bool
matches_stack (const Entry *entry)
{
    for (const Check *check = entry->checks; check < entry->checks + entry->check_count; check++)
        if (*check->address != check->word)
            return false;
    return true;
}

bool
perfc_stack_cache_look_up (const PerfcStackKey *key, PerfcWalkSummary *summary)
{
    if (!key->start || !g_mutex_trylock (&lock))
        return false;
    const Entry *entry = entries;
    while (entry < entries + ENTRY_COUNT && !(has_key (entry, key) && matches_stack (entry)))
        entry++;
    bool is_found = entry < entries + ENTRY_COUNT;
    if (is_found)
        *summary = entry->summary;
    g_mutex_unlock (&lock);
    return is_found;
}

[[gnu::no_sanitize_address]] static void
remove_failed_checks (Entry *entry)
{
    size_t kept_count = 0;
    for (size_t i = 0; i < entry->check_count; i++)
        if (*entry->checks[i].address == entry->checks[i].word)
            entry->checks[kept_count++] = entry->checks[i];
    entry->check_count = kept_count;
}

[[gnu::no_sanitize_address]] static void
fill_entry (Entry *entry, const PerfcStackKey *key, PerfcWalkSummary summary)
{
    Check *checks = entry->checks ? entry->checks : g_try_new (Check, MAX_CHECKS);
    *entry = (Entry){ .checks = checks };
    size_t count = 0;
    for (const uintptr_t *address = key->start; checks && address < key->end; address++) {
        uintptr_t word = *address;
        if (word < LOWEST_CODE_ADDRESS || (word >= (uintptr_t) key->start && word < (uintptr_t) key->end))
            continue;
        if (count == MAX_CHECKS)
            return;
        checks[count++] = (Check){ address, word };
    }
    if (checks)
        *entry = (Entry){ *key, summary, checks, count };
}

/* A stack that is walked only once is not worth an entry. */
static bool
is_recurring (uint64_t frames_hash)
{
    constexpr int SLOT_BITS = 6;
    static uint64_t recent_hashes[1 << SLOT_BITS];
    return perfc_exchange (&recent_hashes[perfc_scatter (frames_hash, SLOT_BITS)], frames_hash) == frames_hash;
}

void
perfc_stack_cache_update (const PerfcStackKey *key, PerfcWalkSummary summary)
{
    static size_t insertion_count;
    if (!key->start || !is_recurring (summary.frames_hash) || !g_mutex_trylock (&lock))
        return;
    Entry *entry = entries;
    while (entry < entries + ENTRY_COUNT &&
           !(has_key (entry, key) && entry->summary.frames_hash == summary.frames_hash))
        entry++;
    if (entry < entries + ENTRY_COUNT)
        remove_failed_checks (entry);
    else
        fill_entry (&entries[insertion_count++ % ENTRY_COUNT], key, summary);
    g_mutex_unlock (&lock);
}

void
perfc_stack_cache_invalidate (void)
{
    perfc_add (&generation, 1);
}
