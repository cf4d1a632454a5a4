#include "cli/formats/trace/bulk-events.h"

#include "counters/report/report.h"

constexpr guint MAX_CALLERS = 8;

static void
append_integer (GString *out, const char *prefix, int64_t value)
{
    perfc_json_append_integer (g_string_append (out, prefix), value);
}

/* Leaves the object open. */
static GString *
begin_event (PerfcTrace *trace, const char *fields, int64_t time_ns)
{
    perfc_trace_begin_line (trace);
    append_integer (trace->out, "{\"pid\":", trace->pid);
    append_integer (trace->out, ",\"ts\":", perfc_trace_time (time_ns));
    return g_string_append (trace->out, fields);
}

/* A counter holds its value until the next event, so only changes are written, and the last sample. */
void
perfc_trace_write_counters (PerfcTrace *trace, const PerfcSnapshot *snapshot)
{
    g_autoptr (GArray) samples = perfc_timeline_merge_samples (&snapshot->timeline, &snapshot->history);
    for (int series = 1; series < PERFC_N_SERIES; series++) {
        g_autofree char *fields =
            g_strdup_printf (",\"ph\":\"C\",\"name\":\"%s\"", perfc_metrics[perfc_history_series[series]].name);
        int64_t written = PERFC_UNKNOWN;
        for (guint i = 0; i < samples->len; i++) {
            const int64_t *values = g_array_index (samples, PerfcSample, i).values;
            int64_t time_ns = perfc_sum (snapshot->process.start_ns, values[0]);
            if (values[series] < 0 || time_ns < 0 || (values[series] == written && i < samples->len - 1))
                continue;
            written = values[series];
            append_integer (begin_event (trace, fields, time_ns), ",\"args\":{\"value\":", written);
            g_string_append (trace->out, "}}");
        }
    }
}

/* @quoted_frames caches each frame's name as JSON. */
static void
append_frame (GString *out, const PerfcProfiles *profiles, GPtrArray *quoted_frames, guint frame)
{
    if (!quoted_frames->pdata[frame]) {
        GString *quoted = g_string_new (nullptr);
        perfc_json_append_string (quoted, profiles->frames->pdata[frame]);
        quoted_frames->pdata[frame] = g_string_free (quoted, FALSE);
    }
    g_string_append (out, quoted_frames->pdata[frame]);
}

static void
write_profile (PerfcTrace *trace, const PerfcProfiles *profiles, PerfcProfileKind kind,
               GPtrArray *quoted_frames)
{
    const PerfcProfileKindInfo *info = &perfc_profile_kinds[kind];
    const PerfcProfile *profile = &profiles->kinds[kind];
    g_autofree char *fields = g_strdup_printf (",\"ph\":\"i\",\"s\":\"t\",\"cat\":\"%s\"", info->name);
    g_autofree char *weight_key = g_strdup_printf (",\"args\":{\"%s\":", info->keys.weight);
    for (guint i = 0; i < profile->events->len; i++) {
        const PerfcProfileEvent *event = perfc_profile_get_event (profile, i);
        const PerfcStack *stack = perfc_stacks_at (profile->stacks, (guint) event->stack_index);
        if (event->thread_id == 0)
            continue;
        GString *out = begin_event (trace, fields, event->time_ns);
        append_integer (out, ",\"tid\":", event->thread_id);
        append_frame (g_string_append (out, ",\"name\":"), profiles, quoted_frames, stack->frames[0]);
        append_integer (out, weight_key, event->amount.weight);
        if (stack->type)
            perfc_json_append_string (g_string_append (out, ",\"type\":"), stack->type);
        g_string_append (out, ",\"callers\":[");
        for (guint level = 1; level < MIN (stack->depth, MAX_CALLERS + 1); level++)
            append_frame (g_string_append (out, level > 1 ? "," : ""), profiles, quoted_frames,
                          stack->frames[level]);
        g_string_append (out, stack->depth > MAX_CALLERS + 1 ? ",\"[deeper]\"]}}" : "]}}");
    }
}

void
perfc_trace_write_samples (PerfcTrace *trace, const PerfcProfiles *profiles)
{
    g_autoptr (GPtrArray) quoted_frames = g_ptr_array_new_with_free_func (g_free);
    g_ptr_array_set_size (quoted_frames, (int) profiles->frames->len);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        write_profile (trace, profiles, kind, quoted_frames);
}
