#include "mono-profiler/engines/stall-stacks.h"

#include <string.h>

#include "counters/report/attribution.h"
#include "mono-profiler/engines/dump-stacks.h"
#include "mono-profiler/engines/thread-sample.h"
#include "mono-profiler/metrics/finalizers.h"
#include "mono-profiler/metrics/stall-threads.h"
#include "mono-profiler/runtime/internal/monitors.h"
#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/names.h"

constexpr guint MAX_CAPTURED_THREADS = 256;

typedef struct {
    PerfcStallGroup group;
    PerfcStackCopy *stack; /* null if the thread was running */
    MonoVTable *vtable;
} Capture;

static PerfcStackCopy *
copy_sleeping_stack (const PerfcThread *thread)
{
    static PerfcStackCopy copy;
    bool is_copied = perfc_thread_info_is_located () &&
                     perfc_thread_sample_without_signal (thread, &copy) == PERFC_SAMPLE_COPIED;
    return is_copied ? perfc_stack_copy_duplicate (&copy) : nullptr;
}

static Capture *
add_capture (GArray *captures, const PerfcThread *thread, const void *monitor)
{
    Capture capture = { { .thread_count = 1, .thread_id = thread->id },
                        copy_sleeping_stack (thread),
                        monitor ? perfc_monitor_find_vtable (thread->info, monitor) : nullptr };
    g_strlcpy (capture.group.thread_name, thread->name ? thread->name : "", sizeof capture.group.thread_name);
    return &g_array_index (g_array_append_val (captures, capture), Capture, captures->len - 1);
}

static GArray *
capture_threads (PerfcStallKind kind)
{
    GArray *captures = g_array_new (FALSE, FALSE, sizeof (Capture));
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    g_autoptr (PerfcWaitGraph) graph = perfc_wait_graph_new (threads);
    g_autoptr (GArray) indexes = perfc_stall_find_threads (kind, threads, graph);
    /* The owner is first, because it is the likeliest to move on. */
    int owner_index = kind == PERFC_STALL_CONVOY && indexes->len > 0
                          ? graph->owner_indexes[g_array_index (indexes, int, 0)]
                          : -1;
    if (owner_index >= 0)
        add_capture (captures, threads->pdata[owner_index], nullptr)->group.is_owner = true;
    for (guint i = 0; i < MIN (indexes->len, MAX_CAPTURED_THREADS); i++) {
        int index = g_array_index (indexes, int, i);
        Capture *capture = add_capture (captures, threads->pdata[index], graph->monitors[index]);
        if (kind == PERFC_STALL_FINALIZER)
            capture->vtable = perfc_finalizers_get_current_call ().vtable;
    }
    return captures;
}

/* The framework's frames at the top of a wait would leave no room for the program's. */
static void
format_stack (PerfcStallGroup *group, const PerfcThreadDump *dump, const GArray *stack)
{
    guint level = 0;
    while (level < stack->len &&
           !perfc_is_program_frame (perfc_thread_dump_get_method (dump, stack, level)->name))
        level++;
    g_autoptr (GString) text = g_string_new (nullptr);
    for (level = level == stack->len ? 0 : MAX (level, 1) - 1; level < stack->len; level++) {
        g_autofree char *name = g_strdup (perfc_thread_dump_get_method (dump, stack, level)->name);
        if (text->len + strlen (name) + 1 >= sizeof group->stack)
            break;
        g_string_append_printf (text, "%s%s", text->len ? "\n" : "", g_strdelimit (name, "\n", ' '));
    }
    g_strlcpy (group->stack, text->str, sizeof group->stack);
}

static void
merge_group (GArray *groups, const PerfcStallGroup *group, bool may_merge)
{
    for (guint i = 0; may_merge && i < groups->len; i++) {
        PerfcStallGroup *other = &g_array_index (groups, PerfcStallGroup, i);
        if (other->is_owner == group->is_owner && strcmp (other->stack, group->stack) == 0) {
            other->thread_count++;
            return;
        }
    }
    g_array_append_vals (groups, group, 1);
}

/* The owner first, and threads without a stack last. */
static int
compare_groups (const void *first, const void *second)
{
    const PerfcStallGroup *a = first, *b = second;
    if (a->is_owner != b->is_owner)
        return a->is_owner ? -1 : 1;
    return !*a->stack != !*b->stack ? (*a->stack ? -1 : 1) : (int) (b->thread_count - a->thread_count);
}

bool
perfc_stall_capture_stacks (PerfcStallKind kind, PerfcStallGroup groups[static PERFC_MAX_STALL_GROUPS])
{
    g_autoptr (GArray) captures = capture_threads (kind);
    g_autoptr (GArray) merged = g_array_new (FALSE, FALSE, sizeof (PerfcStallGroup));
    g_autoptr (PerfcThreadDump) dump = perfc_thread_dump_new ();
    g_autoptr (PerfcDumpStacks) stacks = perfc_dump_stacks_new (dump);
    for (guint i = 0; i < captures->len; i++) {
        Capture *capture = &g_array_index (captures, Capture, i);
        int stack_index = capture->stack ? perfc_dump_stacks_add (stacks, capture->stack, false) : -1;
        g_free (capture->stack);
        if (stack_index >= 0)
            format_stack (&capture->group, dump, dump->stacks->pdata[stack_index]);
        if (capture->vtable)
            g_strlcpy (capture->group.type, perfc_name_of_class (mono.vtable_class (capture->vtable)).text,
                       sizeof capture->group.type);
        merge_group (merged, &capture->group, kind != PERFC_STALL_DEADLOCK);
    }
    if (kind != PERFC_STALL_DEADLOCK)
        g_array_sort (merged, compare_groups);
    for (guint i = 0; i < MIN (merged->len, PERFC_MAX_STALL_GROUPS); i++)
        groups[i] = g_array_index (merged, PerfcStallGroup, i);
    return merged->len > 0;
}
