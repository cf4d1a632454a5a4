#include "counters/model/live-set.h"

constexpr int STRETCH_BITS = 20;
constexpr unsigned EPOCH_MASK = 0x7f;

static PerfcLivePart *
part_of (PerfcLiveSet *self, const void *method)
{
    return &self->parts[perfc_scatter ((uintptr_t) method >> STRETCH_BITS, PERFC_LIVE_PART_BITS)];
}

static GArray *
new_candidates (void)
{
    return g_array_new (FALSE, FALSE, sizeof (PerfcLiveCandidate));
}

static PerfcLiveEntry *
look_up (const PerfcLivePart *part, const void *method)
{
    return part->entries ? g_hash_table_lookup (part->entries, method) : nullptr;
}

static bool
matches_candidate (const PerfcLiveEntry *entry, const PerfcLiveCandidate *candidate)
{
    return entry && entry->handle == candidate->handle && entry->epoch == (candidate->collections & EPOCH_MASK);
}

void
perfc_live_set_add (PerfcLiveSet *self, int lane, const void *method, PerfcLiveEntry entry, int64_t collections)
{
    perfc_table_add_value (self->sites, lane, entry.site_row, PERFC_DYNAMIC_CREATED, 1);
    perfc_table_add_value (self->owners, lane, entry.owner_row, PERFC_DYNAMIC_CREATED, 1);
    PerfcLivePart *part = part_of (self, method);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&part->lock);
    if (!part->entries)
        part->entries = g_hash_table_new_full (nullptr, nullptr, nullptr, g_free);
    if (!part->young)
        perfc_store (&part->young, new_candidates ());
    entry.epoch = (uint8_t) collections & EPOCH_MASK;
    g_hash_table_insert (part->entries, (void *) method, g_memdup2 (&entry, sizeof entry));
    g_array_append_vals (part->young, &(PerfcLiveCandidate){ method, entry.handle, (uint32_t) collections }, 1);
}

bool
perfc_live_set_has (PerfcLiveSet *self, const void *method)
{
    PerfcLivePart *part = part_of (self, method);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&part->lock);
    return look_up (part, method) != nullptr;
}

/* With the lock of the entry's part held, so that no survivor is taken off before it was added. */
static void
tally (PerfcLiveSet *self, const PerfcLiveEntry *entry, int column, int64_t delta)
{
    perfc_table_add_value (self->sites, 0, entry->site_row, column, delta);
    perfc_table_add_value (self->owners, 0, entry->owner_row, column, delta);
}

static bool
remove_locked (PerfcLiveSet *self, PerfcLivePart *part, const void *method)
{
    g_autofree PerfcLiveEntry *entry = nullptr;
    if (!part->entries || !g_hash_table_steal_extended (part->entries, method, nullptr, (void **) &entry))
        return false;
    if (entry->survived)
        tally (self, entry, PERFC_DYNAMIC_SURVIVED, -1);
    tally (self, entry, PERFC_DYNAMIC_FREED, 1);
    return true;
}

bool
perfc_live_set_remove (PerfcLiveSet *self, const void *method)
{
    PerfcLivePart *part = part_of (self, method);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&part->lock);
    return remove_locked (self, part, method);
}

bool
perfc_live_set_remove_candidate (PerfcLiveSet *self, const PerfcLiveCandidate *candidate)
{
    PerfcLivePart *part = part_of (self, candidate->method);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&part->lock);
    return matches_candidate (look_up (part, candidate->method), candidate) &&
           remove_locked (self, part, candidate->method);
}

void
perfc_live_set_mark_survivor (PerfcLiveSet *self, const PerfcLiveCandidate *candidate)
{
    const void *method = candidate->method;
    PerfcLivePart *part = part_of (self, method);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&part->lock);
    PerfcLiveEntry *entry = look_up (part, method);
    if (!matches_candidate (entry, candidate) || entry->survived)
        return;
    entry->survived = true;
    tally (self, entry, PERFC_DYNAMIC_SURVIVED, 1);
}

/* A part lists its young in nearly the order of their making. One that is out of order waits for the next call.
 */
static void
take_young (PerfcLivePart *part, int64_t collections, GArray *taken)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&part->lock);
    GArray *young = part->young;
    if (!young)
        return;
    guint count = 0;
    while (count < young->len && (int32_t) ((uint32_t) collections -
                                            g_array_index (young, PerfcLiveCandidate, count).collections) > 0)
        count++;
    g_array_append_vals (taken, young->data, count);
    g_array_remove_range (young, 0, count);
    if (young->len == 0) {
        perfc_store (&part->young, nullptr);
        g_array_unref (young);
    }
}

GArray *
perfc_live_set_take_young (PerfcLiveSet *self, int64_t collections)
{
    GArray *taken = new_candidates ();
    for (size_t i = 0; i < G_N_ELEMENTS (self->parts); i++)
        if (perfc_load (&self->parts[i].young))
            take_young (&self->parts[i], collections, taken);
    return taken;
}

static void
add_candidate (void *method, void *value, void *candidates)
{
    const PerfcLiveEntry *entry = value;
    g_array_append_vals (candidates, &(PerfcLiveCandidate){ method, entry->handle, entry->epoch }, 1);
}

GArray *
perfc_live_set_list (PerfcLiveSet *self)
{
    GArray *all = new_candidates ();
    for (size_t i = 0; i < G_N_ELEMENTS (self->parts); i++) {
        g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->parts[i].lock);
        if (self->parts[i].entries)
            g_hash_table_foreach (self->parts[i].entries, add_candidate, all);
    }
    return all;
}
