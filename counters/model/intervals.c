#include "counters/model/intervals.h"

#include "counters/base/ordering.h"
#include "counters/base/text.h"
#include "counters/base/units.h"
#include "counters/model/columns.h"
#include "counters/model/members.h"

const int64_t perfc_tier_bounds_ns[PERFC_N_TIERS] = { 0, PERFC_MIN_INTERVAL_NS, 10 * PERFC_MS, 100 * PERFC_MS,
                                                      PERFC_SECOND };

/* The ring of tier n has the entries from ring_bounds[n] up to ring_bounds[n + 1]. */
static const struct {
    const char *key, *id_key, *name_key;
    int ring_bounds[PERFC_N_TIERS + 1];
} kind_infos[PERFC_N_INTERVAL_KINDS] = {
    { "pauses", "index", "kind", { 0, 1024, 2048, 2560, 2816, 2944 } },
    { "waits", "thread_id", nullptr, { 2944, 2944, 3456, 3968, 4224, 4352 } },
    { "compiles", "thread_id", "method", { 4352, 4352, 4608, 4736, 4784, PERFC_STORED_INTERVALS } },
};

const char *
perfc_interval_get_key (PerfcIntervalKind kind)
{
    return kind_infos[kind].key;
}

typedef uint64_t Word [[gnu::may_alias]];
constexpr size_t WORD_COUNT = sizeof (PerfcStoredInterval) / sizeof (Word);

static uint64_t
compute_checksum (const PerfcStoredInterval *entry)
{
    uint64_t sum = 1;
    for (size_t i = 0; i < WORD_COUNT - 1; i++)
        sum = (sum ^ ((const Word *) entry)[i]) * UINT64_C (0x100000001B3);
    return sum;
}

static void
write_entry (PerfcStoredInterval *ring, int capacity, uint64_t *count, PerfcStoredInterval entry)
{
    entry.checksum = compute_checksum (&entry);
    Word *words = (Word *) &ring[(perfc_add (count, 1) - 1) % (uint64_t) capacity];
    for (size_t i = 0; i < WORD_COUNT; i++)
        perfc_store (&words[i], ((const Word *) &entry)[i]);
}

void
perfc_interval_store_add (PerfcIntervalStore *self, PerfcIntervalKind kind, const PerfcTimedInterval *interval)
{
    int tier = PERFC_N_TIERS - 1;
    while (tier > perfc_interval_get_first_tier (kind) && interval->duration_ns < perfc_tier_bounds_ns[tier])
        tier--;
    const int *bounds = &kind_infos[kind].ring_bounds[tier];
    write_entry (&self->entries[bounds[0]], bounds[1] - bounds[0], &self->counts[kind][tier],
                 (PerfcStoredInterval){ *interval, kind });
}

void
perfc_early_interval_store_add (PerfcEarlyIntervalStore *self, PerfcIntervalKind kind,
                                const PerfcTimedInterval *interval)
{
    write_entry (self->entries, PERFC_EARLY_INTERVALS, &self->count, (PerfcStoredInterval){ *interval, kind });
}

void
perfc_intervals_init (PerfcIntervals *kinds)
{
    for (PerfcIntervalKind kind = 0; kind < PERFC_N_INTERVAL_KINDS; kind++) {
        kinds[kind].list = g_array_new (FALSE, TRUE, sizeof (PerfcTimedInterval));
        for (int tier = 0; tier < PERFC_N_TIERS; tier++)
            kinds[kind].since_ns[tier] = PERFC_UNKNOWN;
    }
}

void
perfc_intervals_clear (PerfcIntervals *kinds)
{
    for (PerfcIntervalKind kind = 0; kind < PERFC_N_INTERVAL_KINDS; kind++)
        g_array_unref (kinds[kind].list);
}

static bool
is_valid (const PerfcTimedInterval *interval)
{
    return (interval->start_ns | interval->duration_ns) >= 0 &&
           perfc_is_known (perfc_sum (interval->start_ns, interval->duration_ns)) &&
           (interval->id >= 0 || !perfc_is_known (interval->id));
}

/* Returns the time from which the ring is complete, or 0 if it has overwritten nothing. */
static int64_t
read_ring (PerfcIntervals *kinds, const PerfcStoredInterval *ring, int capacity, const uint64_t *count)
{
    int64_t earliest_end_ns = INT64_MAX;
    uint64_t written_count = perfc_observe (count);
    for (size_t i = 0; i < MIN (written_count, (uint64_t) capacity); i++) {
        PerfcStoredInterval entry;
        perfc_sequence_copy (&entry, &ring[i], sizeof entry);
        if (entry.checksum != compute_checksum (&entry) || entry.kind >= PERFC_N_INTERVAL_KINDS ||
            !is_valid (&entry.interval))
            continue;
        perfc_text_repair_utf8 (entry.interval.name, sizeof entry.interval.name);
        g_array_append_val (kinds[entry.kind].list, entry.interval);
        earliest_end_ns = MIN (earliest_end_ns, perfc_interval_get_end (&entry.interval));
    }
    return perfc_observe (count) > (uint64_t) capacity ? earliest_end_ns : 0;
}

static int
compare_starts (const void *first, const void *second)
{
    int64_t a = ((const PerfcTimedInterval *) first)->start_ns,
            b = ((const PerfcTimedInterval *) second)->start_ns;
    return (a > b) - (a < b);
}

void
perfc_intervals_read_early (PerfcIntervals *kinds, const PerfcEarlyIntervalStore *store, int64_t start_ns)
{
    int64_t since_ns = read_ring (kinds, store->entries, PERFC_EARLY_INTERVALS, &store->count);
    for (PerfcIntervalKind kind = 0; kind < PERFC_N_INTERVAL_KINDS; kind++) {
        for (int tier = perfc_interval_get_first_tier (kind); tier < PERFC_N_TIERS; tier++)
            kinds[kind].since_ns[tier] = MAX (since_ns, start_ns);
        g_array_sort (kinds[kind].list, compare_starts);
    }
}

void
perfc_intervals_read (PerfcIntervals *kinds, const PerfcIntervalStore *store)
{
    for (PerfcIntervalKind kind = 0; kind < PERFC_N_INTERVAL_KINDS; kind++) {
        int64_t since_ns = 0;
        for (int tier = PERFC_N_TIERS - 1; tier >= perfc_interval_get_first_tier (kind); tier--) {
            const int *bounds = &kind_infos[kind].ring_bounds[tier];
            int64_t ring_since_ns = read_ring (kinds, &store->entries[bounds[0]], bounds[1] - bounds[0],
                                               &store->counts[kind][tier]);
            since_ns = MAX (since_ns, ring_since_ns);
            kinds[kind].since_ns[tier] = MAX (kinds[kind].since_ns[tier], since_ns);
        }
    }
    for (PerfcIntervalKind kind = 0; kind < PERFC_N_INTERVAL_KINDS; kind++)
        g_array_sort (kinds[kind].list, compare_starts);
}

typedef struct {
    PerfcColumn list[4];
} Columns;

static Columns
list_columns (PerfcIntervalKind kind)
{
    return (Columns){ { { "start_ns", offsetof (PerfcTimedInterval, start_ns) },
                        { "duration_ns", offsetof (PerfcTimedInterval, duration_ns) },
                        { kind_infos[kind].id_key, offsetof (PerfcTimedInterval, id) } } };
}

static PerfcLabel
format_tier_key (int tier)
{
    PerfcLabel key;
    g_snprintf (key.text, sizeof key.text, "%" G_GINT64_FORMAT, perfc_tier_bounds_ns[tier]);
    return key;
}

void
perfc_intervals_to_json (const PerfcIntervals *kinds, json_t *timeline)
{
    for (PerfcIntervalKind kind = 0; kind < PERFC_N_INTERVAL_KINDS; kind++) {
        Columns columns = list_columns (kind);
        json_t *object = perfc_columns_to_json (columns.list, kinds[kind].list), *since = json_object ();
        if (kind_infos[kind].name_key) {
            json_t *names = json_array ();
            for (guint i = 0; i < kinds[kind].list->len; i++)
                json_array_append_new (names, json_string (perfc_intervals_get (&kinds[kind], i)->name));
            json_object_set_new (object, kind_infos[kind].name_key, names);
        }
        for (int tier = perfc_interval_get_first_tier (kind); tier < PERFC_N_TIERS; tier++)
            json_object_set_new (since, format_tier_key (tier).text,
                                 perfc_figure_to_json (kinds[kind].since_ns[tier]));
        json_object_set_new (object, "since_ns", since);
        json_object_set_new (timeline, kind_infos[kind].key, object);
    }
}

static bool
read_kind_from_json (PerfcIntervals *self, PerfcIntervalKind kind, const json_t *object)
{
    Columns columns = list_columns (kind);
    const char *name_key = kind_infos[kind].name_key;
    const json_t *names = name_key ? json_object_get (object, name_key) : nullptr;
    bool valid = perfc_columns_from_json (columns.list, object, self->list) &&
                 self->list->len <= PERFC_STORED_INTERVALS + PERFC_EARLY_INTERVALS;
    for (guint i = 0; valid && i < self->list->len; i++) {
        PerfcTimedInterval *interval = &g_array_index (self->list, PerfcTimedInterval, i);
        const char *name = name_key ? json_string_value (json_array_get (names, i)) : "";
        valid = is_valid (interval) && name &&
                g_strlcpy (interval->name, name, sizeof interval->name) < sizeof interval->name;
    }
    for (int tier = perfc_interval_get_first_tier (kind); valid && tier < PERFC_N_TIERS; tier++)
        valid = perfc_figure_from_json (
            json_object_get (json_object_get (object, "since_ns"), format_tier_key (tier).text),
            &self->since_ns[tier]);
    g_array_sort (self->list, compare_starts);
    return valid;
}

bool
perfc_intervals_from_json (PerfcIntervals *kinds, const json_t *timeline)
{
    for (PerfcIntervalKind kind = 0; kind < PERFC_N_INTERVAL_KINDS; kind++)
        if (!read_kind_from_json (&kinds[kind], kind, json_object_get (timeline, kind_infos[kind].key)))
            return false;
    return true;
}
