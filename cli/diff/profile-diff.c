#include "cli/diff/profile-diff.h"

#include <string.h>

#include "cli/analysis/folding.h"
#include "cli/diff/method-key.h"
#include "counters/report/attribution.h"

typedef struct {
    PerfcChange *inclusive;       /* null until a stack has the name */
    const PerfcStack *last_stack; /* that had it, so that recursion counts once */
} NameState;

typedef struct {
    PerfcDiff *diff;
    PerfcProfileKind kind;
    bool ignores_parameters;
    GArray *name_states; /* a NameState for each of the diff's names */
    PerfcSide side;
    const PerfcSnapshot *process;
    int64_t allocation_gap;
    const GArray *exact_rows; /* a table that replaces the sums of the stacks, or null */
} Builder;

bool
perfc_run_has_profile (const PerfcSnapshot *snapshot, PerfcProfileKind kind)
{
    for (guint i = 0; i <= snapshot->others->len; i++)
        if (perfc_snapshot_get_process (snapshot, i)->profiles.kinds[kind].is_recorded)
            return true;
    return false;
}

bool
perfc_run_has_no_events (const PerfcSnapshot *snapshot, PerfcProfileKind kind)
{
    PerfcMetric metric =
        kind == PERFC_PROFILE_LOCK ? PERFC_METRIC_LOCKS_CONTENTIONS : PERFC_METRIC_EXCEPTIONS_THROWN;
    for (guint i = 0; i <= snapshot->others->len; i++)
        if (perfc_snapshot_get_process (snapshot, i)->metrics[metric] != 0)
            return false;
    return kind == PERFC_PROFILE_LOCK || kind == PERFC_PROFILE_EXCEPTION;
}

/* Release 0.1.0 wrote names without them. */
static bool
lacks_parameters (const PerfcSnapshot *run)
{
    bool has_methods = false;
    for (guint i = 0; i <= run->others->len; i++) {
        const GPtrArray *frames = perfc_snapshot_get_process (run, i)->profiles.frames;
        for (guint frame = 0; frame < frames->len; frame++) {
            if (g_str_has_suffix (frames->pdata[frame], ")"))
                return false;
            has_methods |= !g_str_has_suffix (frames->pdata[frame], "]");
        }
    }
    return has_methods;
}

static char *
create_key (const Builder *self, const char *name)
{
    const PerfcSourceLine *line = g_hash_table_lookup (self->process->profiles.locations.lines, name);
    if (line)
        name = line->function;
    g_autofree char *shortened = self->ignores_parameters ? perfc_remove_parameters (name) : nullptr;
    return perfc_remove_generated_numbers (shortened ? shortened : name);
}

/* Samples arrive as a Poisson process, so a sum's variance is the sum times the weight of one sample. */
static double
estimate_variance (const Builder *self, PerfcAmount amount)
{
    double weight = (double) amount.weight, sample_weight = weight / (double) MAX (amount.count, 1);
    switch (self->diff->unit) {
    case PERFC_UNIT_BYTES: /* The count is one of objects, not of samples. */
        return weight * (double) self->allocation_gap;
    case PERFC_UNIT_COUNT: /* It is exact if each event is a sample. */
        return weight * MAX (sample_weight - 1, 0);
    default: /* For locks, the count is one of waits, and a long wait is exact. */
        return weight * (self->kind == PERFC_PROFILE_LOCK
                             ? MIN (sample_weight, weight / PERFC_MIN_SAMPLES_PER_SITE)
                             : sample_weight);
    }
}

/* For calls, the method with its caller. Otherwise the nearest method of the program's own, with @type. */
static char *
format_site (const Builder *self, const PerfcStack *stack, const guint *name_indexes, const char *type)
{
    const char *const *names = (const char *const *) self->diff->names->pdata;
    if (self->kind == PERFC_PROFILE_CALLS)
        return g_strconcat (names[name_indexes[stack->frames[0]]], stack->depth > 1 ? ", from " : nullptr,
                            stack->depth > 1 ? names[name_indexes[stack->frames[1]]] : nullptr, nullptr);
    guint level = perfc_find_program_level (&self->process->profiles, stack);
    return g_strconcat (names[name_indexes[stack->frames[level < stack->depth ? level : 0]]],
                        type ? ": " : nullptr, type, nullptr);
}

static void
add_inclusive_rows (const Builder *self, const PerfcStack *stack, const guint *name_indexes,
                    PerfcDiffSample sample)
{
    for (guint level = 0; level < stack->depth; level++) {
        guint index = name_indexes[stack->frames[level]];
        NameState *state = &g_array_index (self->name_states, NameState, index);
        if (!state->inclusive)
            state->inclusive =
                perfc_diff_add_row (self->diff, PERFC_DIFF_INCLUSIVE, self->diff->names->pdata[index], sample);
        else if (state->last_stack != stack)
            perfc_change_add (state->inclusive, sample);
        state->last_stack = stack;
    }
}

/* @folded has the frames of a stack. Its @type, if it has one, goes before the leaf. */
static void
add_graph_stack (const Builder *self, const GArray *folded, const char *type, const guint *name_indexes,
                 PerfcDiffSample sample)
{
    g_autofree guint *frames = g_new (guint, folded->len + 1);
    guint depth = 0;
    if (type) {
        g_autofree char *leaf = g_strconcat (perfc_profile_kinds[self->kind].type_prefix, type, nullptr);
        frames[depth++] = perfc_diff_intern_name (self->diff, leaf);
    }
    for (guint level = 0; level < folded->len; level++)
        frames[depth++] = name_indexes[g_array_index (folded, guint, level)];
    perfc_diff_add_stack (self->diff, frames, depth, sample);
}

/* @name_indexes has the diff's index for each name of @folding. */
static void
add_stack (const Builder *self, const PerfcStack *stack, PerfcFolding *folding, const guint *name_indexes)
{
    if (stack->depth == 0)
        return;
    PerfcDiff *diff = self->diff;
    PerfcDiffSample sample = { self->side, stack->amount.weight, estimate_variance (self, stack->amount) };
    g_autofree char *type = stack->type ? perfc_remove_generated_numbers (stack->type) : nullptr;
    g_autofree char *site = format_site (self, stack, name_indexes, type);
    perfc_diff_add_row (diff, PERFC_DIFF_SITES, site, sample);
    if (type || !self->exact_rows)
        perfc_diff_add_row (diff, PERFC_DIFF_METHODS, diff->names->pdata[name_indexes[stack->frames[0]]],
                            sample);
    if (!self->exact_rows)
        perfc_change_add (&diff->total, sample);
    if (type && !self->exact_rows)
        perfc_diff_add_row (diff, PERFC_DIFF_TYPES, type, sample);
    add_inclusive_rows (self, stack, name_indexes, sample);
    add_graph_stack (self, perfc_folding_apply (folding, stack), type, name_indexes, sample);
}

static const GArray *
find_exact_rows (const PerfcSnapshot *process, PerfcProfileKind kind)
{
    const PerfcProfile *profile = &process->profiles.kinds[kind];
    switch (kind) {
    case PERFC_PROFILE_CALLS:
        return process->tables[PERFC_TABLE_CALLS];
    case PERFC_PROFILE_ALLOC:
        return profile->settings.types_estimated <= 0 ? process->tables[PERFC_TABLE_ALLOCATION_TYPES] : nullptr;
    case PERFC_PROFILE_EXCEPTION: {
        /* The table covers the whole run, and a recording or a selection may cover less. */
        const GArray *rows = process->tables[PERFC_TABLE_EXCEPTIONS];
        int64_t thrown_count = 0;
        for (guint i = 0; i < rows->len; i++)
            thrown_count = perfc_sum (thrown_count, perfc_rows_at (rows, i)->values[PERFC_TALLY_COUNT]);
        return thrown_count == perfc_stacks_total (profile->stacks).weight ? rows : nullptr;
    }
    default:
        return nullptr;
    }
}

static void
add_process (const Builder *self)
{
    const PerfcProfiles *profiles = &self->process->profiles;
    g_autoptr (PerfcFolding) folding = perfc_folding_new (profiles->frames);
    const GPtrArray *names = perfc_folding_get_names (folding);
    g_autofree guint *name_indexes = g_new (guint, names->len);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *key = create_key (self, names->pdata[i]);
        name_indexes[i] = perfc_diff_intern_name (self->diff, key);
    }
    g_array_set_size (self->name_states, self->diff->names->len);
    const GArray *stacks = profiles->kinds[self->kind].stacks;
    for (guint i = 0; i < stacks->len; i++)
        add_stack (self, perfc_stacks_at (stacks, i), folding, name_indexes);

    for (guint i = 0; self->exact_rows && i < self->exact_rows->len; i++) {
        const PerfcRow *row = perfc_rows_at (self->exact_rows, i);
        g_autofree char *key = create_key (self, row->name);
        PerfcDiffSample sample = { self->side, row->values[0] };
        perfc_diff_add_row (
            self->diff, self->kind == PERFC_PROFILE_CALLS ? PERFC_DIFF_METHODS : PERFC_DIFF_TYPES, key, sample);
        perfc_change_add (&self->diff->total, sample);
    }
}

PerfcDiff *
perfc_diff_compare_profiles (const PerfcSnapshot *const runs[PERFC_N_SIDES], PerfcProfileKind kind)
{
    const PerfcProfileKindInfo *info = &perfc_profile_kinds[kind];
    g_autoptr (GArray) name_states = g_array_new (FALSE, TRUE, sizeof (NameState));
    Builder builder = { perfc_diff_new (info->name, info->title, info->unit), kind,
                        lacks_parameters (runs[PERFC_SIDE_OLD]) || lacks_parameters (runs[PERFC_SIDE_NEW]),
                        name_states };
    for (builder.side = 0; builder.side < PERFC_N_SIDES; builder.side++) {
        for (guint i = 0; i <= runs[builder.side]->others->len; i++) {
            builder.process = perfc_snapshot_get_process (runs[builder.side], i);
            builder.allocation_gap = perfc_get_mean_allocation_gap (
                perfc_stacks_total (builder.process->profiles.kinds[PERFC_PROFILE_ALLOC].stacks).weight);
            builder.exact_rows = find_exact_rows (builder.process, kind);
            if (builder.process->profiles.kinds[kind].is_recorded)
                add_process (&builder);
        }
    }
    return builder.diff;
}
