#include "cli/formats/trace/events.h"

#include "counters/report/report.h"

constexpr int64_t LINUX_PID_LIMIT = INT64_C (1) << 22;

void
perfc_trace_open (PerfcTrace *self, GString *out)
{
    *self = (PerfcTrace){ .out = out };
    g_string_append (out, "{\"metadata\":{\"clock-domain\":\"LINUX_CLOCK_MONOTONIC\"},\"traceEvents\":[");
}

void
perfc_trace_close (PerfcTrace *self)
{
    g_string_append (self->out, "\n]}\n");
}

int64_t
perfc_trace_make_up_id (PerfcTrace *self)
{
    return LINUX_PID_LIMIT + ++self->n_made_up_ids;
}

void
perfc_trace_begin_line (PerfcTrace *self)
{
    g_string_append (self->out, self->n_events++ > 0 ? ",\n" : "\n");
}

void
perfc_trace_write (PerfcTrace *self, json_t *event)
{
    json_object_set_new_nocheck (event, "pid", json_integer (self->pid));
    perfc_trace_begin_line (self);
    perfc_json_append_compact (self->out, event);
    json_decref (event);
}

void
perfc_trace_describe (PerfcTrace *self, int64_t tid, const char *name, const char *key, json_t *value)
{
    perfc_trace_write (self, json_pack ("{ss ss sI s{so}}", "ph", "M", "name", name, "tid", (json_int_t) tid,
                                        "args", key, value));
}
