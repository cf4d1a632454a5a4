#include "counters/model/ending.h"

#include <signal.h>
#include <string.h>

#include "counters/base/text.h"

constexpr int MAX_EXIT_STATUS = 255;

static const char *const kind_names[PERFC_N_ENDINGS] = {
    [PERFC_ENDING_UNKNOWN] = "unknown",
    [PERFC_ENDING_EXIT] = "exit",
    [PERFC_ENDING_EXEC] = "exec",
    [PERFC_ENDING_SIGNAL] = "signal",
    [PERFC_ENDING_UNHANDLED_EXCEPTION] = "unhandled_exception",
    [PERFC_ENDING_CRASH] = "crash",
};

void
perfc_ending_set (PerfcEnding *self, PerfcEndingKind kind, int64_t status)
{
    self->kind = kind;
    self->status = perfc_is_known (status) ? status & MAX_EXIT_STATUS : PERFC_UNKNOWN;
    self->signal = PERFC_UNKNOWN;
}

static bool
is_in_range (int64_t value, int64_t maximum)
{
    return !perfc_is_known (value) || (value >= 0 && value <= maximum);
}

bool
perfc_ending_validate (PerfcEnding *self)
{
    perfc_text_repair_utf8 (self->exception.type, sizeof self->exception.type);
    perfc_text_repair_utf8 (self->exception.message, sizeof self->exception.message);
    perfc_text_repair_utf8 (self->exception.stack, sizeof self->exception.stack);
    return self->kind >= 0 && self->kind < PERFC_N_ENDINGS && is_in_range (self->status, MAX_EXIT_STATUS) &&
           is_in_range (self->signal, NSIG);
}

static json_t *
serialize_exception (const PerfcException *exception)
{
    if (!*exception->type)
        return nullptr;
    json_t *stack = json_array ();
    g_auto (GStrv) frames = g_strsplit (exception->stack, "\n", -1);
    for (char **frame = frames; *frame; frame++)
        json_array_append_new (stack, json_string (*frame));
    return json_pack ("{ss ss? so}", "type", exception->type, "message",
                      *exception->message ? exception->message : nullptr, "stack", stack);
}

static json_t *
serialize_number (int64_t number)
{
    return perfc_is_known (number) ? json_integer (number) : json_null ();
}

json_t *
perfc_ending_to_json (const PerfcEnding *self)
{
    if (self->kind == PERFC_ENDING_NONE)
        return json_null ();
    return json_pack ("{ss so so so?}", "kind", kind_names[self->kind], "status",
                      serialize_number (self->status), "signal", serialize_number (self->signal), "exception",
                      serialize_exception (&self->exception));
}

static bool
is_absent (const json_t *value)
{
    return !value || json_is_null (value);
}

static bool
parse_number (const json_t *value, int64_t *number)
{
    *number = json_is_integer (value) ? json_integer_value (value) : PERFC_UNKNOWN;
    return is_absent (value) || json_is_integer (value);
}

static bool
append_string (const json_t *value, char *buffer, size_t size)
{
    if (json_is_string (value))
        g_strlcat (buffer, json_string_value (value), size);
    return is_absent (value) || json_is_string (value);
}

static bool
parse_exception (const json_t *json, PerfcException *exception)
{
    const json_t *stack = json_object_get (json, "stack");
    bool valid = (is_absent (json) || json_is_object (json)) && (is_absent (stack) || json_is_array (stack));
    for (size_t i = 0; valid && i < MIN (json_array_size (stack), sizeof exception->stack); i++) {
        g_strlcat (exception->stack, i > 0 ? "\n" : "", sizeof exception->stack);
        valid = append_string (json_array_get (stack, i), exception->stack, sizeof exception->stack);
    }
    return valid && append_string (json_object_get (json, "type"), exception->type, sizeof exception->type) &&
           append_string (json_object_get (json, "message"), exception->message, sizeof exception->message);
}

bool
perfc_ending_from_json (PerfcEnding *self, const json_t *json)
{
    *self = (PerfcEnding){};
    const char *name = json_string_value (json_object_get (json, "kind"));
    if (!name)
        return is_absent (json);
    self->kind = PERFC_ENDING_UNKNOWN; /* A later release may add kinds. */
    for (int kind = 0; kind < PERFC_N_ENDINGS; kind++)
        if (g_strcmp0 (name, kind_names[kind]) == 0)
            self->kind = kind;
    return parse_number (json_object_get (json, "status"), &self->status) &&
           parse_number (json_object_get (json, "signal"), &self->signal) &&
           parse_exception (json_object_get (json, "exception"), &self->exception) &&
           perfc_ending_validate (self);
}

static char *
describe_signal (int64_t number)
{
    if (!perfc_is_known (number))
        return g_strdup ("The process died of a signal.");
    const char *name = sigabbrev_np ((int) number);
    return name ? g_strdup_printf ("The process died of signal %d (SIG%s).", (int) number, name)
                : g_strdup_printf ("The process died of signal %d.", (int) number);
}

char *
perfc_ending_describe (const PerfcEnding *self)
{
    const PerfcException *exception = &self->exception;
    switch (self->kind) {
    case PERFC_ENDING_EXIT:
        return g_strdup ("The process exited.");
    case PERFC_ENDING_EXEC:
        return g_strdup ("The process called exec, and another program replaced it.");
    case PERFC_ENDING_SIGNAL:
        return describe_signal (self->signal);
    case PERFC_ENDING_UNHANDLED_EXCEPTION:
        return g_strconcat ("The process died of an unhandled ",
                            *exception->type ? exception->type : "exception", *exception->message ? ": " : ".",
                            exception->message, nullptr);
    case PERFC_ENDING_CRASH:
        return g_strdup ("The process died of a fatal error, and Mono terminated it.");
    case PERFC_ENDING_NONE:
        return g_strdup ("The process died of a signal, a crash or an unhandled exception.");
    default:
        return g_strdup (
            "The process died of a signal or a crash, or ended without running its exit handlers.");
    }
}
