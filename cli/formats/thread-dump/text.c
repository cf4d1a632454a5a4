#include <string.h>

#include "cli/formats/thread-dump/formats.h"
#include "counters/base/text.h"
#include "counters/base/units.h"

constexpr guint MIN_FOLDED_REPEATS = 3;

typedef struct {
    GString *out;
    const PerfcThreadDump *dump;
    guint max_group_size;
    bool *is_printed;     /* for each thread */
    guint *waiter_counts; /* for each thread: how many wait for its monitors */
} Printer;

/* Threads with the same state, monitor and methods. */
typedef struct {
    GArray *thread_indexes; /* by falling CPU use */
    int rank;
    double cpu_share;
} Group;

static const PerfcDumpThread *
get_thread (const Printer *self, int index)
{
    return perfc_thread_dump_get_thread (self->dump, index);
}

static double
get_cpu_share (const PerfcDumpThread *thread)
{
    return thread->recent_cpu_ns > 0 && thread->recent_wall_ns > 0
               ? (double) thread->recent_cpu_ns / (double) thread->recent_wall_ns
               : 0;
}

static char *
format_identity (const PerfcDumpThread *thread)
{
    return g_strdup_printf ("\"%s\" (%s)", thread->name, perfc_label (thread->id, PERFC_UNIT_ID).text);
}

static char *
format_state (const Printer *self, const PerfcDumpThread *thread)
{
    if (thread->monitor_index < 0)
        return g_strdup (perfc_dump_state_get_name (thread->state));
    const char *type = self->dump->monitor_types->pdata[thread->monitor_index];
    g_autofree char *owner =
        thread->owner_index >= 0 ? format_identity (get_thread (self, thread->owner_index)) : nullptr;
    return g_strdup_printf ("blocked on a monitor%s%s, %s%s", *type ? " of type " : "", type,
                            owner ? "held by " : "which no live thread holds", owner ? owner : "");
}

static char *
format_details (const Printer *self, int index)
{
    const PerfcDumpThread *thread = get_thread (self, index);
    GString *text = g_string_new (nullptr);
    if (thread->monitor_index >= 0 && perfc_is_known (thread->wait_ns))
        g_string_append_printf (text, "for %s; ", perfc_duration (thread->wait_ns).text);
    else if (thread->monitor_index >= 0)
        g_string_append (text, "since before perfc was loaded; ");
    if (self->waiter_counts[index] > 0)
        g_string_append_printf (text, "blocks %s thread%s; ", perfc_count (self->waiter_counts[index]).text,
                                self->waiter_counts[index] == 1 ? "" : "s");
    g_string_append_printf (text, "CPU %s now, %s in all",
                            perfc_percentage (thread->recent_cpu_ns, thread->recent_wall_ns).text,
                            perfc_duration (thread->cpu_ns).text);
    return g_string_free (text, FALSE);
}

static void
print_stack (const Printer *self, int stack_index)
{
    const GArray *stack = stack_index >= 0 ? self->dump->stacks->pdata[stack_index] : nullptr;
    if (!stack || stack->len == 0)
        perfc_text_line (self->out, "      %s", stack ? "(no managed frames)" : "(stack unavailable)");
    for (guint level = 0, count; stack && level < stack->len; level += count) {
        const PerfcDumpMethod *method = perfc_thread_dump_get_method (self->dump, stack, level);
        for (count = 1; level + count < stack->len &&
                        perfc_thread_dump_get_method (self->dump, stack, level + count) == method;)
            count++;
        if (count >= MIN_FOLDED_REPEATS)
            perfc_text_line (self->out, "      %s  [%s frames]", method->name, perfc_count (count).text);
        for (guint i = 0; count < MIN_FOLDED_REPEATS && i < count; i++)
            perfc_text_line (self->out, "      %s", method->name);
    }
}

static void
print_thread (const Printer *self, int index)
{
    const PerfcDumpThread *thread = get_thread (self, index);
    g_autofree char *identity = format_identity (thread), *state = format_state (self, thread);
    g_autofree char *details = format_details (self, index);
    perfc_text_line (self->out, "%s is %s", identity, state);
    perfc_text_line (self->out, "  %s", details);
    print_stack (self, thread->stack_index);
    self->is_printed[index] = true;
}

static void
print_group (const Printer *self, const GArray *indexes)
{
    int first_index = g_array_index (indexes, int, 0);
    g_string_append_c (self->out, '\n');
    if (indexes->len == 1) {
        print_thread (self, first_index);
        return;
    }
    g_autofree char *state = format_state (self, get_thread (self, first_index));
    perfc_text_line (self->out, "%s threads are %s", perfc_count (indexes->len).text, state);
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("ll");
    for (guint i = 0; i < MIN (indexes->len, self->max_group_size); i++) {
        int index = g_array_index (indexes, int, i);
        g_autofree char *identity = format_identity (get_thread (self, index)),
                        *details = format_details (self, index);
        perfc_grid_add_all (grid, identity, details, nullptr);
    }
    perfc_grid_append (grid, self->out, 2);
    if (indexes->len > self->max_group_size)
        perfc_text_line (self->out, "  and %s more, which --all lists",
                         perfc_count (indexes->len - self->max_group_size).text);
    print_stack (self, get_thread (self, first_index)->stack_index);
}

static void
print_deadlocks (const Printer *self)
{
    for (guint i = 0; i < self->dump->deadlocks->len; i++) {
        const GArray *cycle = self->dump->deadlocks->pdata[i];
        g_string_append_printf (self->out, "\nDeadlock of %u threads:\n", cycle->len);
        for (guint j = 0; j < cycle->len; j++)
            if (!self->is_printed[g_array_index (cycle, int, j)])
                print_thread (self, g_array_index (cycle, int, j));
    }
}

static void
print_pause (const Printer *self)
{
    if (!perfc_is_known (self->dump->pause_ns))
        return;
    g_string_append_printf (self->out, "\nA pause has been in progress for %s.\n",
                            perfc_duration (self->dump->pause_ns).text);
    for (int i = 0; i < (int) self->dump->threads->len; i++) {
        if (get_thread (self, i)->delays_pause) {
            g_string_append (self->out, "It waits for this thread, which has not stopped:\n");
            print_thread (self, i);
        }
    }
}

static int
compare_threads (const void *first, const void *second, void *printer)
{
    const PerfcDumpThread *a = get_thread (printer, *(const int *) first),
                          *b = get_thread (printer, *(const int *) second);
    double a_share = get_cpu_share (a), b_share = get_cpu_share (b);
    return a_share != b_share ? (a_share < b_share) - (a_share > b_share) : (a->id > b->id) - (a->id < b->id);
}

static int
compare_groups (const void *first, const void *second)
{
    const Group *a = *(Group *const *) first, *b = *(Group *const *) second;
    if (a->rank != b->rank)
        return a->rank - b->rank;
    if (a->cpu_share != b->cpu_share)
        return a->cpu_share < b->cpu_share ? 1 : -1;
    return (int) b->thread_indexes->len - (int) a->thread_indexes->len;
}

/* Running threads come first, then the owners of contended monitors, then their waiters. */
static int
get_rank (const Printer *self, int index)
{
    PerfcDumpState state = get_thread (self, index)->state;
    return state == PERFC_DUMP_RUNNING      ? 0
           : self->waiter_counts[index] > 0 ? 1
           : state == PERFC_DUMP_BLOCKED    ? 2
                                            : 3;
}

/* Stacks that differ only in their IL offsets are printed alike, so they get one key. */
static char *
format_group_key (const Printer *self, int index)
{
    const PerfcDumpThread *thread = get_thread (self, index);
    const GArray *stack = thread->stack_index >= 0 ? self->dump->stacks->pdata[thread->stack_index] : nullptr;
    GString *key = g_string_new (nullptr);
    g_string_printf (key, "%d %d %d %d:", get_rank (self, index), thread->state, thread->monitor_index,
                     stack != nullptr);
    for (guint level = 0; stack && level < stack->len; level++)
        g_string_append_printf (key, " %d", g_array_index (stack, PerfcDumpFrame, level).method_index);
    return g_string_free (key, FALSE);
}

static void
free_group (void *group)
{
    g_array_unref (((Group *) group)->thread_indexes);
    g_free (group);
}

static void
print_remaining_threads (Printer *self)
{
    g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func (free_group);
    g_autoptr (GHashTable) groups_by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
    for (int index = 0; index < (int) self->dump->threads->len; index++) {
        if (self->is_printed[index])
            continue;
        char *key = format_group_key (self, index);
        Group *group = g_hash_table_lookup (groups_by_key, key);
        if (!group) {
            group = g_memdup2 (&(Group){ g_array_new (FALSE, FALSE, sizeof (int)), get_rank (self, index) },
                               sizeof *group);
            g_ptr_array_add (groups, group);
        }
        g_hash_table_insert (groups_by_key, key, group);
        g_array_append_val (group->thread_indexes, index);
        group->cpu_share += get_cpu_share (get_thread (self, index));
    }
    g_ptr_array_sort (groups, compare_groups);
    for (guint i = 0; i < groups->len; i++) {
        GArray *indexes = ((Group *) groups->pdata[i])->thread_indexes;
        g_array_sort_with_data (indexes, compare_threads, self);
        print_group (self, indexes);
    }
}

void
perfc_thread_dump_append_text (GString *out, const PerfcThreadDump *dump, guint max_group_size)
{
    g_autofree bool *is_printed = g_new0 (bool, dump->threads->len);
    g_autofree guint *waiter_counts = g_new0 (guint, dump->threads->len);
    Printer printer = { out, dump, max_group_size, is_printed, waiter_counts };
    guint state_counts[PERFC_N_DUMP_STATES] = {};
    for (int i = 0; i < (int) dump->threads->len; i++) {
        const PerfcDumpThread *thread = get_thread (&printer, i);
        state_counts[thread->state]++;
        if (thread->owner_index >= 0)
            waiter_counts[thread->owner_index]++;
    }
    g_autoptr (GString) counts = g_string_new (nullptr);
    for (PerfcDumpState state = 0; state < PERFC_N_DUMP_STATES; state++)
        if (state_counts[state] > 0)
            g_string_append_printf (counts, "%s %s %s", counts->len ? "," : ":",
                                    perfc_count (state_counts[state]).text, perfc_dump_state_get_name (state));
    perfc_text_line (out, "%s (pid %s) %shas %s threads%s", dump->name,
                     perfc_label (dump->pid, PERFC_UNIT_ID).text,
                     dump->is_shutting_down ? "is shutting down, and " : "",
                     perfc_count (dump->threads->len).text, counts->str);
    for (guint i = 0; i < dump->warnings->len; i++)
        perfc_text_line (out, "Warning: %s.", (const char *) dump->warnings->pdata[i]);
    print_deadlocks (&printer);
    print_pause (&printer);
    print_remaining_threads (&printer);
}
