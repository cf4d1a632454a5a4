#include "cli/analysis/select-profiles.h"

static bool
matches_event (const PerfcTimeFilter *filter, const PerfcProfileEvent *event)
{
    return perfc_time_filter_matches (filter, event->thread_id, event->time_ns, event->time_ns);
}

/* The first two values of the row with this name and detail. */
static void
add_to_row (GArray *rows, GHashTable *indexes, const char *name, const char *detail, PerfcAmount amount)
{
    char *key = g_strconcat (name, "\n", detail, nullptr);
    void *index;
    if (!g_hash_table_lookup_extended (indexes, key, nullptr, &index)) {
        index = GUINT_TO_POINTER (rows->len);
        perfc_rows_append (rows, name, detail);
    }
    g_hash_table_insert (indexes, key, index);
    perfc_rows_at (rows, GPOINTER_TO_UINT (index))->values[0] += amount.weight;
    perfc_rows_at (rows, GPOINTER_TO_UINT (index))->values[1] += amount.count;
}

GArray *
perfc_rank_event_sites (const PerfcProfiles *profiles, PerfcProfileKind kind, const PerfcTimeFilter *filter,
                        char *(*name_site) (const PerfcProfiles *, const PerfcStack *) )
{
    const PerfcProfile *profile = &profiles->kinds[kind];
    GArray *rows = perfc_rows_new ();
    g_autoptr (GHashTable) indexes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
    for (guint i = 0; i < profile->events->len; i++) {
        const PerfcProfileEvent *event = perfc_profile_get_event (profile, i);
        if (!matches_event (filter, event))
            continue;
        const PerfcStack *stack = perfc_stacks_at (profile->stacks, (guint) event->stack_index);
        g_autofree char *site = name_site (profiles, stack);
        add_to_row (rows, indexes, site, stack->type ? stack->type : "",
                    (PerfcAmount){ event->amount.weight, 1 });
    }
    perfc_rows_rank (rows);
    return rows;
}

static bool
is_incomplete (const PerfcProfiles *profiles, const PerfcStack *stack)
{
    for (guint level = 0; level < stack->depth; level++)
        if (g_str_equal (profiles->frames->pdata[stack->frames[level]], "[dropped]"))
            return true;
    return false;
}

static void
add_to_stack (PerfcStack *stack, const PerfcProfileEvent *event)
{
    stack->amount = perfc_amount_sum (stack->amount, event->amount);
    if (!perfc_is_known (event->location_index))
        return;
    guint index = 0;
    while (index < stack->part_count && stack->parts[index].location_index != event->location_index)
        index++;
    if (index == stack->part_count)
        perfc_stack_append_part (stack, (PerfcStackPart){ .location_index = event->location_index });
    stack->parts[index].amount = perfc_amount_sum (stack->parts[index].amount, event->amount);
}

static void
select_profile (PerfcProfiles *profiles, PerfcProfileKind kind, const PerfcTimeFilter *filter)
{
    PerfcProfile *profile = &profiles->kinds[kind];
    g_autoptr (GArray) all_stacks = profile->stacks;
    /* For each stack, its new index plus one. */
    g_autoptr (GArray) stack_numbers =
        g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint)), all_stacks->len);
    profile->stacks = perfc_stacks_new ();
    guint kept_count = 0;
    for (guint i = 0; i < profile->events->len; i++) {
        PerfcProfileEvent event = *perfc_profile_get_event (profile, i);
        if (!matches_event (filter, &event))
            continue;
        guint *number = &g_array_index (stack_numbers, guint, event.stack_index);
        if (*number == 0) { /* The stack moves, with all that it owns. */
            PerfcStack *stack = &g_array_index (all_stacks, PerfcStack, event.stack_index);
            stack->amount = (PerfcAmount){};
            stack->part_count = 0; /* The parts cover the whole run. */
            *number = g_array_append_vals (profile->stacks, stack, 1)->len;
            *stack = (PerfcStack){};
        }
        event.stack_index = *number - 1;
        add_to_stack (&g_array_index (profile->stacks, PerfcStack, event.stack_index), &event);
        if (kind == PERFC_PROFILE_CPU)
            profiles->cpu_split_ns[event.work] += event.amount.weight;
        *perfc_profile_get_event (profile, kept_count++) = event;
    }
    g_array_set_size (profile->events, kept_count);

    profile->dropped = (PerfcAmount){};
    for (guint i = 0; i < profile->stacks->len; i++)
        if (is_incomplete (profiles, perfc_stacks_at (profile->stacks, i)))
            profile->dropped =
                perfc_amount_sum (profile->dropped, perfc_stacks_at (profile->stacks, i)->amount);
    PerfcProfileSettings *settings = &profile->settings;
    settings->start_ns = MIN (MAX (settings->start_ns, filter->from_ns), filter->to_ns);
    settings->end_ns =
        MAX (MIN (perfc_known_or (settings->end_ns, INT64_MAX), filter->to_ns), settings->start_ns);
    settings->types_estimated |= kind == PERFC_PROFILE_ALLOC;
    perfc_profile_sort (profile);
}

void
perfc_remove_profile (PerfcSnapshot *snapshot, PerfcProfileKind kind)
{
    PerfcProfile *profile = &snapshot->profiles.kinds[kind];
    profile->is_recorded = false;
    profile->dropped = (PerfcAmount){ PERFC_UNKNOWN, PERFC_UNKNOWN };
    g_array_set_size (profile->stacks, 0);
    g_array_set_size (profile->events, 0);
    if (kind == PERFC_PROFILE_ALLOC)
        g_array_set_size (snapshot->tables[PERFC_TABLE_ALLOCATION_TYPES], 0);
}

void
perfc_select_profiles (PerfcSnapshot *snapshot, const PerfcTimeFilter *filter)
{
    PerfcProfiles *profiles = &snapshot->profiles;
    memset (profiles->cpu_split_ns, 0, sizeof profiles->cpu_split_ns);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        if (profiles->kinds[kind].is_recorded && perfc_is_known (profiles->kinds[kind].events_since_ns))
            select_profile (profiles, kind, filter);
        else
            perfc_remove_profile (snapshot, kind);
    }
    GArray *types = g_array_set_size (snapshot->tables[PERFC_TABLE_ALLOCATION_TYPES], 0);
    const GArray *stacks = profiles->kinds[PERFC_PROFILE_ALLOC].stacks;
    g_autoptr (GHashTable) indexes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
    for (guint i = 0; i < stacks->len; i++)
        add_to_row (types, indexes, perfc_stacks_at (stacks, i)->type, "", perfc_stacks_at (stacks, i)->amount);
    perfc_rows_rank (types);
}
