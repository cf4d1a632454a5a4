#include "cli/analysis/stack-set.h"

#include "counters/base/file.h"
#include "counters/base/units.h"

guint
perfc_stack_set_intern (PerfcStackSet *self, const char *name)
{
    void *index;
    if (!g_hash_table_lookup_extended (self->indexes, name, nullptr, &index)) {
        index = GUINT_TO_POINTER (self->names->len);
        char *copy = g_strdup (name);
        g_ptr_array_add (self->names, copy);
        g_hash_table_insert (self->indexes, copy, index);
    }
    return GPOINTER_TO_UINT (index);
}

/* @frames has this set's index for each frame of the process. @root may be null. */
static void
add_stack (PerfcStackSet *self, const PerfcStack *stack, const GArray *frames, const char *root)
{
    if (stack->amount.weight == 0)
        return;
    guint depth = stack->depth + (stack->type != nullptr) + (root != nullptr);
    guint *next = perfc_stacks_append (self->stacks, nullptr, depth, stack->amount)->frames;
    if (stack->type) {
        g_autofree char *leaf = g_strconcat (self->info->type_prefix, stack->type, nullptr);
        *next++ = perfc_stack_set_intern (self, leaf);
    }
    for (guint level = 0; level < stack->depth; level++)
        *next++ = g_array_index (frames, guint, stack->frames[level]);
    if (root)
        *next = perfc_stack_set_intern (self, root);
}

static void
add_process (PerfcStackSet *self, const PerfcSnapshot *snapshot, PerfcSubject subject, bool labelled)
{
    const PerfcProfiles *profiles = &snapshot->profiles;
    g_autofree char *root = labelled ? g_strdup_printf ("%s (pid %s)", snapshot->process.name,
                                                        perfc_label (snapshot->process.pid, PERFC_UNIT_ID).text)
                                     : nullptr;
    if (subject == PERFC_SUBJECT_CENSUS) {
        for (guint i = 0; i < snapshot->census.types->len; i++) {
            const PerfcCensusType *type = &g_array_index (snapshot->census.types, PerfcCensusType, i);
            add_stack (self, &(PerfcStack){ type->live, type->name }, nullptr, root);
        }
        return;
    }
    g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint));
    for (guint i = 0; i < profiles->frames->len; i++)
        g_array_append_vals (frames, &(guint){ perfc_stack_set_intern (self, profiles->frames->pdata[i]) }, 1);
    const GArray *stacks = profiles->kinds[subject].stacks;
    for (guint i = 0; i < stacks->len; i++)
        add_stack (self, perfc_stacks_at (stacks, i), frames, root);
}

static bool
has_subject (const PerfcSnapshot *snapshot, PerfcSubject subject)
{
    return subject == PERFC_SUBJECT_CENSUS ? snapshot->census.head.number > 0
                                           : snapshot->profiles.kinds[subject].is_recorded;
}

static GPtrArray *
find_processes (const PerfcSnapshot *snapshot, PerfcSubject subject)
{
    GPtrArray *found = g_ptr_array_new ();
    for (guint i = 0; i <= snapshot->others->len; i++) {
        const PerfcSnapshot *process = perfc_snapshot_get_process (snapshot, i);
        if (has_subject (process, subject))
            g_ptr_array_add (found, (void *) process);
    }
    return found;
}

static const PerfcProfileKindInfo *
get_info (PerfcSubject subject)
{
    static const PerfcProfileKindInfo census_info = {
        .name = "heap",
        .unit = PERFC_UNIT_BYTES,
        .type_prefix = "",
        .pprof_keys = { "inuse_space", "inuse_objects" },
        .instructions = "\"perfc heap\" while it runs",
    };
    return subject == PERFC_SUBJECT_CENSUS ? &census_info : &perfc_profile_kinds[subject];
}

PerfcStackSet *
perfc_stack_set_new_empty (const PerfcSnapshot *snapshot, PerfcSubject subject)
{
    PerfcProfileSettings settings = { PERFC_UNKNOWN, PERFC_UNKNOWN, PERFC_UNKNOWN };
    PerfcStackSet *self = g_new (PerfcStackSet, 1);
    *self = (PerfcStackSet){ get_info (subject),
                             subject == PERFC_SUBJECT_CENSUS ? settings
                                                             : snapshot->profiles.kinds[subject].settings,
                             snapshot,
                             g_ptr_array_new_with_free_func (g_free),
                             g_hash_table_new (g_str_hash, g_str_equal),
                             perfc_stacks_new () };
    return self;
}

PerfcStackSet *
perfc_stack_set_new (const PerfcSnapshot *snapshot, PerfcSubject subject, GError **error)
{
    PerfcSubject chosen = subject == PERFC_SUBJECT_ANY ? 0 : subject;
    g_autoptr (GPtrArray) processes = find_processes (snapshot, chosen);
    while (processes->len == 0 && subject == PERFC_SUBJECT_ANY && chosen + 1 < PERFC_N_PROFILE_KINDS)
        if (!perfc_profile_kinds[++chosen].is_default)
            g_ptr_array_extend_and_steal (processes, find_processes (snapshot, chosen));
    const PerfcProfileKindInfo *info = get_info (chosen);
    if (processes->len == 0) {
        if (subject == PERFC_SUBJECT_ANY)
            perfc_fail (error, PERFC_ERROR_NOT_FOUND,
                        "%s has no stacks; record them with \"perfc record\", or \"perfc run --cpu\" or "
                        "\"--alloc\"; the sites of exceptions and locks need --profile",
                        snapshot->process.name);
        else
            perfc_fail (error, PERFC_ERROR_NOT_FOUND, "%s has no %s profile; record one with %s",
                        snapshot->process.name, info->name, info->instructions);
        return nullptr;
    }

    PerfcStackSet *self = perfc_stack_set_new_empty (processes->pdata[0], chosen);
    for (guint i = 0; i < processes->len; i++)
        add_process (self, processes->pdata[i], chosen, processes->len > 1);
    self->processes = g_steal_pointer (&processes);
    return self;
}

const PerfcSourceLine *
perfc_stack_set_find_line (const PerfcStackSet *self, const char *name)
{
    const PerfcSourceLine *line = nullptr;
    for (guint i = 0; !line && self->processes && i < self->processes->len; i++)
        line = g_hash_table_lookup (
            ((const PerfcSnapshot *) self->processes->pdata[i])->profiles.locations.lines, name);
    return line;
}

void
perfc_stack_set_free (PerfcStackSet *self)
{
    g_clear_pointer (&self->processes, g_ptr_array_unref);
    g_array_unref (self->stacks);
    g_hash_table_unref (self->indexes);
    g_ptr_array_unref (self->names);
    g_free (self);
}
