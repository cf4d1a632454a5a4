#include "cli/formats/thread-dump/formats.h"
#include "counters/model/members.h"
#include "counters/report/report.h"

static json_t *
convert_thread_id (const PerfcThreadDump *dump, int index)
{
    return index >= 0 ? perfc_figure_to_json (perfc_thread_dump_get_thread (dump, index)->id) : json_null ();
}

static json_t *
convert_monitor_wait (const PerfcThreadDump *dump, const PerfcDumpThread *thread)
{
    if (thread->monitor_index < 0)
        return json_null ();
    const char *type = dump->monitor_types->pdata[thread->monitor_index];
    return json_pack ("{s:s?, s:o, s:i, s:o}", "type", *type ? type : nullptr, "owner_id",
                      convert_thread_id (dump, thread->owner_index), "monitor", thread->monitor_index,
                      "wait_ns", perfc_figure_to_json (thread->wait_ns));
}

/* Threads with equal stacks share one list. */
static json_t *
convert_stacks (const PerfcThreadDump *dump)
{
    json_t *stacks = json_array ();
    for (guint i = 0; i < dump->stacks->len; i++) {
        const GArray *stack = dump->stacks->pdata[i];
        json_t *names = json_array ();
        for (guint level = 0; level < stack->len; level++)
            json_array_append_new (names,
                                   json_string (perfc_thread_dump_get_method (dump, stack, level)->name));
        json_array_append_new (stacks, names);
    }
    return stacks;
}

static json_t *
convert_threads (const PerfcThreadDump *dump)
{
    g_autoptr (json_t) stacks = convert_stacks (dump);
    json_t *threads = json_array ();
    for (int i = 0; i < (int) dump->threads->len; i++) {
        const PerfcDumpThread *thread = perfc_thread_dump_get_thread (dump, i);
        json_t *frames = thread->stack_index >= 0
                             ? json_incref (json_array_get (stacks, (size_t) thread->stack_index))
                             : json_array ();
        json_array_append_new (threads,
                               json_pack ("{s:o, s:s, s:s, s:o, s:o, s:o, s:o, s:b, s:o}", "id",
                                          convert_thread_id (dump, i), "name", thread->name, "state",
                                          perfc_dump_state_get_name (thread->state), "cpu_ns",
                                          perfc_figure_to_json (thread->cpu_ns), "recent_cpu_ns",
                                          perfc_figure_to_json (thread->recent_cpu_ns), "recent_wall_ns",
                                          perfc_figure_to_json (thread->recent_wall_ns), "blocked_on",
                                          convert_monitor_wait (dump, thread), "has_stack",
                                          thread->stack_index >= 0, "frames", frames));
    }
    return threads;
}

static json_t *
convert_deadlocks (const PerfcThreadDump *dump)
{
    json_t *deadlocks = json_array ();
    for (guint i = 0; i < dump->deadlocks->len; i++) {
        const GArray *cycle = dump->deadlocks->pdata[i];
        json_t *ids = json_array ();
        for (guint j = 0; j < cycle->len; j++)
            json_array_append_new (ids, convert_thread_id (dump, g_array_index (cycle, int, j)));
        json_array_append_new (deadlocks, ids);
    }
    return deadlocks;
}

static json_t *
convert_pause (const PerfcThreadDump *dump)
{
    if (!perfc_is_known (dump->pause_ns))
        return json_null ();
    json_t *ids = json_array ();
    for (int i = 0; i < (int) dump->threads->len; i++)
        if (perfc_thread_dump_get_thread (dump, i)->delays_pause)
            json_array_append_new (ids, convert_thread_id (dump, i));
    return json_pack ("{s:o, s:o}", "duration_ns", perfc_figure_to_json (dump->pause_ns), "waiting_for", ids);
}

void
perfc_thread_dump_append_json (GString *out, const PerfcThreadDump *dump)
{
    json_t *warnings = json_array ();
    for (guint i = 0; i < dump->warnings->len; i++)
        json_array_append_new (warnings, json_string (dump->warnings->pdata[i]));
    g_autoptr (json_t) json =
        json_pack ("{s:s, s:i, s:{s:o, s:s}, s:b, s:o, s:o, s:o, s:o}", "format", "perfc-stacks", "version", 1,
                   "process", "pid", perfc_figure_to_json (dump->pid), "name", dump->name, "shutting_down",
                   dump->is_shutting_down, "pause", convert_pause (dump), "warnings", warnings, "deadlocks",
                   convert_deadlocks (dump), "threads", convert_threads (dump));
    perfc_json_append (out, json);
}
