#include "counters/model/profiles.h"

static void
clear_stack (void *stack)
{
    g_free (((PerfcStack *) stack)->type);
    g_free (((PerfcStack *) stack)->frames);
    g_free (((PerfcStack *) stack)->parts);
}

GArray *
perfc_stacks_new (void)
{
    GArray *stacks = g_array_new (FALSE, FALSE, sizeof (PerfcStack));
    g_array_set_clear_func (stacks, clear_stack);
    return stacks;
}

void
perfc_profiles_init (PerfcProfiles *self)
{
    *self = (PerfcProfiles){ .frames = g_ptr_array_new_with_free_func (g_free), .tick_hz = PERFC_UNKNOWN };
    perfc_locations_init (&self->locations);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        self->kinds[kind] = (PerfcProfile){ .settings = { PERFC_UNKNOWN, PERFC_UNKNOWN, PERFC_UNKNOWN },
                                            .dropped = { PERFC_UNKNOWN, PERFC_UNKNOWN },
                                            .stacks = perfc_stacks_new (),
                                            .events = g_array_new (FALSE, TRUE, sizeof (PerfcProfileEvent)),
                                            .events_since_ns = PERFC_UNKNOWN };
}

void
perfc_profiles_clear (PerfcProfiles *self)
{
    g_ptr_array_unref (self->frames);
    perfc_locations_clear (&self->locations);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        g_array_unref (self->kinds[kind].stacks);
        g_array_unref (self->kinds[kind].events);
    }
}

PerfcStack *
perfc_stacks_append (GArray *stacks, const char *type, guint depth, PerfcAmount amount)
{
    PerfcStack stack = { amount, type ? g_utf8_make_valid (type, -1) : nullptr, depth, g_new0 (guint, depth) };
    g_array_append_val (stacks, stack);
    return &g_array_index (stacks, PerfcStack, stacks->len - 1);
}

static int64_t
add_value (int64_t total, int64_t value)
{
    return value < 0 ? PERFC_UNKNOWN : perfc_sum (total, value);
}

PerfcAmount
perfc_amount_sum (PerfcAmount total, PerfcAmount amount)
{
    return (PerfcAmount){ add_value (total.weight, amount.weight), add_value (total.count, amount.count) };
}

void
perfc_stack_append_part (PerfcStack *self, PerfcStackPart part)
{
    if ((self->part_count & (self->part_count - 1)) == 0) /* the capacity is the next power of two */
        self->parts = g_renew (PerfcStackPart, self->parts, MAX (2 * (size_t) self->part_count, 1));
    self->parts[self->part_count++] = part;
}

PerfcAmount
perfc_stack_get_unlocated_amount (const PerfcStack *self)
{
    PerfcAmount located = { 0, 0 };
    for (guint i = 0; i < self->part_count; i++)
        located = perfc_amount_sum (located, self->parts[i].amount);
    if (!perfc_amount_is_known (located) || located.weight > self->amount.weight ||
        located.count > self->amount.count)
        return (PerfcAmount){ PERFC_UNKNOWN, PERFC_UNKNOWN };
    return (PerfcAmount){ self->amount.weight - located.weight, self->amount.count - located.count };
}

PerfcAmount
perfc_stacks_total (const GArray *stacks)
{
    PerfcAmount total = { 0, 0 };
    for (guint i = 0; i < stacks->len; i++)
        total = perfc_amount_sum (total, perfc_stacks_at (stacks, i)->amount);
    return total;
}

int64_t
perfc_profiles_cpu_ns (const PerfcProfiles *self)
{
    int64_t total = 0;
    for (PerfcWork work = 0; work < PERFC_N_WORKS; work++)
        total = add_value (total, self->cpu_split_ns[work]);
    return total;
}

static int
compare_stack_weights (const void *first, const void *second, void *stacks)
{
    int64_t a = perfc_stacks_at (stacks, *(const guint *) first)->amount.weight;
    int64_t b = perfc_stacks_at (stacks, *(const guint *) second)->amount.weight;
    return (a < b) - (a > b);
}

static int
compare_event_times (const void *first, const void *second)
{
    int64_t a = ((const PerfcProfileEvent *) first)->time_ns, b = ((const PerfcProfileEvent *) second)->time_ns;
    return (a > b) - (a < b);
}

/* Returns the new index of each stack. */
static guint *
sort_stacks (GArray *stacks)
{
    g_autoptr (GArray) order = g_array_sized_new (FALSE, FALSE, sizeof (guint), stacks->len);
    for (guint i = 0; i < stacks->len; i++)
        g_array_append_val (order, i);
    g_array_sort_with_data (order, compare_stack_weights, stacks);
    g_autofree PerfcStack *unsorted = g_memdup2 (stacks->data, stacks->len * sizeof (PerfcStack));
    guint *new_indexes = g_new (guint, stacks->len);
    for (guint i = 0; i < stacks->len; i++) {
        g_array_index (stacks, PerfcStack, i) = unsorted[g_array_index (order, guint, i)];
        new_indexes[g_array_index (order, guint, i)] = i;
    }
    return new_indexes;
}

bool
perfc_profile_sort (PerfcProfile *self)
{
    g_autofree guint *new_indexes = sort_stacks (self->stacks);
    PerfcAmount total = {};
    for (guint i = 0; i < self->events->len; i++) {
        PerfcProfileEvent *event = perfc_profile_get_event (self, i);
        if ((event->time_ns | event->thread_id | event->stack_index | event->work) < 0 ||
            event->stack_index >= self->stacks->len || event->work >= PERFC_N_WORKS)
            return false;
        event->stack_index = new_indexes[event->stack_index];
        total = perfc_amount_sum (total, event->amount);
    }
    g_array_sort (self->events, compare_event_times);
    return perfc_amount_is_known (total);
}

bool
perfc_profiles_settle (PerfcProfiles *self)
{
    bool valid = perfc_is_known (perfc_profiles_cpu_ns (self));
    for (PerfcProfile *profile = self->kinds; profile < self->kinds + PERFC_N_PROFILE_KINDS; profile++) {
        valid = perfc_profile_sort (profile) && valid;
        valid =
            valid && perfc_amount_is_known (perfc_stacks_total (profile->stacks)) && profile->settings.hz != 0;
    }
    return valid;
}
