#include "counters/model/phases.h"

#include <string.h>

#include "counters/base/text.h"
#include "counters/model/members.h"
#include "counters/model/table.h"

const PerfcPhaseMetric perfc_phase_metrics[PERFC_N_PHASE_METRICS] = {
    { PERFC_METRIC_PROCESS_WALL_NS, false },     { PERFC_METRIC_GC_ALLOCATED_BYTES, true },
    { PERFC_METRIC_GC_EPHEMERAL_COUNT, false },  { PERFC_METRIC_GC_FULL_BLOCKING_COUNT, false },
    { PERFC_METRIC_GC_BACKGROUND_COUNT, false }, { PERFC_METRIC_GC_INDUCED_COUNT, false },
    { PERFC_METRIC_GC_PAUSE_TOTAL_NS, false },   { PERFC_METRIC_JIT_METHODS, true },
    { PERFC_METRIC_JIT_NATIVE_BYTES, true },     { PERFC_METRIC_JIT_TIME_NS, true },
    { PERFC_METRIC_DYNAMIC_CREATED, true },      { PERFC_METRIC_EXCEPTIONS_THROWN, true },
    { PERFC_METRIC_LOCKS_WAIT_NS, true },
};

const PerfcPercentile perfc_phase_percentiles[PERFC_N_PERCENTILES] = {
    { "p50", 50 },
    { "p90", 90 },
    { "p95", 95 },
    { "p99", 99 },
};

int
perfc_phase_metric_position (PerfcMetric metric)
{
    int position = PERFC_N_PHASE_METRICS - 1;
    while (position >= 0 && perfc_phase_metrics[position].metric != metric)
        position--;
    return position;
}

/* Returns 0 if it is not there. */
static int
find_name (const PerfcPhaseStore *self, const char *name, uint32_t hash)
{
    int phase = (int) perfc_observe (&self->last_phase);
    while (phase > 0 && (self->name_hashes[phase] != hash || strcmp (self->phases[phase].name, name) != 0))
        phase--;
    return phase;
}

int
perfc_phase_store_intern (PerfcPhaseStore *self, const char *name)
{
    static GMutex lock;
    char cut[PERFC_PHASE_NAME_SIZE];
    *(char *) mempcpy (cut, name, strnlen (name, sizeof cut - 1)) = '\0';
    uint32_t hash = g_str_hash (cut);
    bool full = perfc_observe (&self->last_phase) == PERFC_MAX_PHASES - 1;
    int phase = find_name (self, cut, hash);
    if (phase > 0 || full)
        return phase;

    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    phase = find_name (self, cut, hash);
    if (phase == 0 && self->last_phase < PERFC_MAX_PHASES - 1) {
        phase = (int) self->last_phase + 1;
        g_strlcpy (self->phases[phase].name, cut, sizeof cut);
        self->name_hashes[phase] = hash;
        perfc_publish (&self->last_phase, phase);
    }
    return phase;
}

static uint64_t
checksum (const PerfcPass *pass)
{
    const int64_t words[] = { pass->phase, pass->thread, pass->start_ns, pass->duration_ns };
    /* No phase may cancel the seed: its half-written entry would match the zero of an unused slot. */
    uint64_t sum = UINT64_C (0xCBF29CE484222325);
    for (size_t i = 0; i < G_N_ELEMENTS (words); i++)
        sum = (sum ^ (uint64_t) words[i]) * UINT64_C (0x100000001B3);
    return sum;
}

static void
copy_pass (PerfcPass *to, const PerfcPass *from)
{
    perfc_store (&to->phase, perfc_load (&from->phase));
    perfc_store (&to->thread, perfc_load (&from->thread));
    perfc_store (&to->start_ns, perfc_load (&from->start_ns));
    perfc_store (&to->duration_ns, perfc_load (&from->duration_ns));
}

int64_t
perfc_phase_store_add (PerfcPhaseStore *self, const PerfcPass *pass, const int64_t gains[PERFC_N_PHASE_METRICS])
{
    PerfcPhase *phase = &self->phases[pass->phase];
    for (int i = 0; i < PERFC_N_PHASE_METRICS; i++) {
        if (gains[i] > 0) {
            perfc_add (&phase->totals[i], gains[i]);
            perfc_raise (&phase->worst[i], gains[i]);
        } else if (gains[i] < 0) {
            perfc_store (&self->unknown[pass->phase][i], 1);
        }
    }
    int64_t index = perfc_add (&phase->count, 1) - 1;

    size_t place = perfc_add (&self->n_passes, 1) % PERFC_N_PASSES;
    copy_pass (&self->ring[place].pass, pass);
    perfc_store (&self->ring[place].check, checksum (pass));
    return index;
}

const char *
perfc_phase_store_get_name (const PerfcPhaseStore *self, int64_t phase)
{
    return phase == 0 ? PERFC_OTHER_NAME : self->phases[phase].name;
}

/* False if the entry is torn or out of range. */
static bool
read_ring_entry (const PerfcPhaseStore *store, uint64_t number, PerfcPass *pass)
{
    copy_pass (pass, &store->ring[number % PERFC_N_PASSES].pass);
    return perfc_load (&store->ring[number % PERFC_N_PASSES].check) == checksum (pass) &&
           (pass->phase | pass->thread | pass->start_ns | pass->duration_ns) >= 0 &&
           pass->phase < PERFC_MAX_PHASES;
}

void
perfc_phase_store_find_nested (const PerfcPhaseStore *self, uint64_t begin_count, PerfcWorstPass *pass)
{
    int64_t counts[PERFC_MAX_PHASES] = {}, walls_ns[PERFC_MAX_PHASES] = {};
    uint64_t end_count = perfc_load (&self->n_passes);
    for (uint64_t age = 0; age < MIN (end_count - begin_count, PERFC_N_PASSES); age++) {
        PerfcPass inner;
        if (read_ring_entry (self, end_count - age, &inner) &&
            perfc_worst_pass_contains (pass, inner.thread, inner.start_ns)) {
            counts[inner.phase]++;
            walls_ns[inner.phase] += inner.duration_ns;
        }
    }
    pass->is_nested_complete = perfc_load (&self->n_passes) - begin_count <= PERFC_N_PASSES;
    for (int slot = 0;; slot++) {
        int longest = -1;
        for (int phase = 0; phase < PERFC_MAX_PHASES; phase++)
            if (counts[phase] > 0 && (longest < 0 || walls_ns[phase] > walls_ns[longest]))
                longest = phase;
        if (longest < 0 || slot == PERFC_MAX_NESTED_PHASES) {
            pass->is_nested_complete &= longest < 0;
            return;
        }
        pass->nested[slot] = (PerfcNestedPhase){ .count = counts[longest], .wall_ns = walls_ns[longest] };
        g_strlcpy (pass->nested[slot].name, perfc_phase_store_get_name (self, longest), PERFC_PHASE_NAME_SIZE);
        counts[longest] = 0;
    }
}

void
perfc_phases_init (PerfcPhases *self)
{
    self->totals = g_array_new (FALSE, FALSE, sizeof (PerfcPhase));
    self->passes = g_array_new (FALSE, FALSE, sizeof (PerfcPass));
    self->worst_passes = g_array_new (FALSE, FALSE, sizeof (PerfcWorstPass));
}

void
perfc_phases_clear (PerfcPhases *self)
{
    g_array_unref (self->totals);
    g_array_unref (self->passes);
    g_array_unref (self->worst_passes);
}

static int
compare_worst_passes (const void *first, const void *second)
{
    const PerfcWorstPass *a = first, *b = second;
    if (a->phase != b->phase)
        return a->phase < b->phase ? -1 : 1;
    if (a->ranking != b->ranking)
        return a->ranking < b->ranking ? -1 : 1;
    return (a->gains[a->ranking] < b->gains[a->ranking]) - (a->gains[a->ranking] > b->gains[a->ranking]);
}

bool
perfc_phases_settle_worst_passes (PerfcPhases *self)
{
    bool valid = true;
    for (guint i = 0; i < self->worst_passes->len; i++) {
        PerfcWorstPass *pass = &g_array_index (self->worst_passes, PerfcWorstPass, i);
        valid = valid && (pass->index | pass->thread_id | pass->start_ns | pass->gains[0]) >= 0 &&
                perfc_is_known (perfc_sum (pass->start_ns, pass->gains[0]));
        for (int metric = 0; metric < PERFC_N_PHASE_METRICS; metric++)
            valid = valid && perfc_known_or (pass->gains[metric], 0) >= 0;
        for (PerfcNestedPhase *nested = pass->nested; nested < pass->nested + PERFC_MAX_NESTED_PHASES;
             nested++) {
            perfc_text_repair_utf8 (nested->name, sizeof nested->name);
            valid = valid && (nested->count | nested->wall_ns) >= 0;
        }
    }
    g_array_sort (self->worst_passes, compare_worst_passes);
    return valid;
}

const PerfcPhase *
perfc_phases_find (const PerfcPhases *self, const char *name)
{
    for (guint i = 0; i < self->totals->len; i++)
        if (strcmp (g_array_index (self->totals, PerfcPhase, i).name, name) == 0)
            return &g_array_index (self->totals, PerfcPhase, i);
    return nullptr;
}

static bool
copy_phase (const PerfcPhaseStore *store, int place, PerfcPhase *copy)
{
    static const PerfcMember name[] = { { "name", PERFC_MEMBER_TEXT, 0, PERFC_PHASE_NAME_SIZE }, { nullptr } };
    const PerfcPhase *stored = &store->phases[place];
    memcpy (copy->name, stored->name, sizeof copy->name);
    if (place == 0)
        g_strlcpy (copy->name, PERFC_OTHER_NAME, sizeof copy->name);
    copy->count = perfc_load (&stored->count);
    for (int i = 0; i < PERFC_N_PERCENTILES; i++)
        copy->percentiles_ns[i] = PERFC_UNKNOWN;
    bool sound = copy->count >= 0 && perfc_members_vet (name, copy->name);
    for (int i = 0; i < PERFC_N_PHASE_METRICS; i++) {
        copy->worst[i] = perfc_load (&stored->worst[i]);
        copy->totals[i] = perfc_load (&stored->totals[i]);
        sound = sound && copy->worst[i] >= 0 && copy->totals[i] >= 0;
        if (perfc_load (&store->unknown[place][i]))
            copy->worst[i] = copy->totals[i] = PERFC_UNKNOWN;
    }
    return sound;
}

static int
earliest_first (const void *first, const void *second)
{
    const PerfcPass *a = first, *b = second;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return (a->duration_ns < b->duration_ns) - (a->duration_ns > b->duration_ns);
}

bool
perfc_phases_read (PerfcPhases *self, const PerfcPhaseStore *store)
{
    int64_t last_phase = perfc_observe (&store->last_phase), positions[PERFC_MAX_PHASES];
    if (last_phase < 0 || last_phase >= PERFC_MAX_PHASES)
        return false;
    for (int place = 0; place <= last_phase; place++) {
        PerfcPhase phase;
        if (!copy_phase (store, place, &phase))
            return false;
        positions[place] = phase.count > 0 ? (int64_t) self->totals->len : -1;
        if (phase.count > 0)
            g_array_append_val (self->totals, phase);
    }
    for (size_t place = 0; self->totals->len > 0 && place < PERFC_N_PASSES; place++) {
        PerfcPass pass;
        if (!read_ring_entry (store, place, &pass) || pass.phase > last_phase || positions[pass.phase] < 0)
            continue;
        pass.phase = positions[pass.phase];
        g_array_append_val (self->passes, pass);
    }
    g_array_sort (self->passes, earliest_first);
    return true;
}
