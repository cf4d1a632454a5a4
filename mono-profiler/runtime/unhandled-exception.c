/* No profiler event identifies an unhandled exception, so this installs Mono's hook. The hook replaces the
 * default action of mono_invoke_unhandled_exception_hook and must not return, so it prints the same text and
 * exits with the same status. */
#include "mono-profiler/runtime/unhandled-exception.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/exception-hook.h"
#include "mono-profiler/runtime/managed-string.h"
#include "mono-profiler/runtime/mono-api.h"
#include "mono-profiler/runtime/names.h"

#define FATAL_PREFIX "[ERROR] FATAL UNHANDLED EXCEPTION: "

static mono_bool
print_frame (MonoMethod *method, void *ip, size_t native_offset, mono_bool is_managed, void *)
{
    if (is_managed && method) {
        char *frame = mono.debug_print_stack_frame (method, (uint32_t) native_offset, mono.domain_get ());
        fprintf (stderr, "%s\n", frame);
        mono.free (frame);
    } else {
        fprintf (stderr, "at <unknown native frame 0x%" G_GINTPTR_MODIFIER "x>\n", (guintptr) ip);
    }
    return false;
}

static void
print_backtrace (const char *label, MonoObject *exception)
{
    fputs (label, stderr);
    if (!mono.exception_walk_trace ((MonoException *) exception, print_frame, nullptr))
        fputs ("managed backtrace not available\n", stderr);
}

static void
print_fatal_message (MonoObject *exception)
{
    MonoObject *nested = nullptr;
    MonoString *string = mono.object_to_string (exception, &nested);
    if (string) {
        char *text = mono.string_to_utf8 (string);
        fprintf (stderr, FATAL_PREFIX "%s\n",
                 text ? text : "Nested exception while formatting original exception");
        mono.free (text);
    } else if (nested) {
        print_backtrace (FATAL_PREFIX "Nested exception detected.\nOriginal Exception: ", exception);
        print_backtrace ("\nNested exception:", nested);
        fputs ("\n\n", stderr);
    } else {
        fputs (FATAL_PREFIX "Nested exception trying to figure out what went wrong\n", stderr);
    }
}

/* Leaves @buffer unchanged if the getter throws or returns null. */
static void
read_property (MonoObject *exception, const char *getter_name, char *buffer, size_t size)
{
    MonoMethod *getter = mono.class_get_method_from_name (mono.get_exception_class (), getter_name, 0);
    if (!getter || !mono.object_isinst (exception, mono.get_exception_class ()))
        return;
    MonoObject *nested = nullptr;
    MonoObject *value =
        mono.runtime_invoke (mono.object_get_virtual_method (exception, getter), exception, nullptr, &nested);
    if (value && !nested)
        perfc_string_copy_utf8 ((MonoString *) value, buffer, size);
}

/* Removes the indentation and "at " from each line of Exception.StackTrace, and its empty lines. */
static void
strip_frame_prefixes (char *stack)
{
    char *output = stack, *state;
    for (char *line = strtok_r (stack, "\n", &state); line; line = strtok_r (nullptr, "\n", &state)) {
        g_strstrip (line);
        line += g_str_has_prefix (line, "at ") ? strlen ("at ") : 0;
        size_t length = strlen (line);
        if (output > stack && length > 0)
            *output++ = '\n';
        memmove (output, line, length);
        output += length;
    }
    *output = '\0';
}

/* On the throwing thread, which may run managed code. */
static void
on_unhandled_exception (MonoObject *exception, void *callback)
{
    static PerfcException details; /* static, because the thread's stack may be small */
    static bool captured;
    print_fatal_message (exception);
    if (!perfc_exchange (&captured, true)) {
        g_strlcpy (details.type, perfc_name_of_class (perfc_class_of (exception)).text, sizeof details.type);
        read_property (exception, "get_Message", details.message, sizeof details.message);
        read_property (exception, "get_StackTrace", details.stack, sizeof details.stack);
        strip_frame_prefixes (details.stack);
        ((PerfcUnhandledCallback) callback) (&details);
    } else { /* Another thread is capturing its exception, and this one may reach exit first. */
        ((PerfcUnhandledCallback) callback) (nullptr);
    }
    exit (mono.environment_exitcode_get ());
}

void
perfc_unhandled_exception_install (PerfcUnhandledCallback callback)
{
    if (perfc_exception_hook_is_unset ())
        mono.install_unhandled_exception_hook (on_unhandled_exception, (void *) callback);
}
