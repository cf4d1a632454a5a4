/* Mono has one log handler, one level and one mask, and no way to get the handler that is set. */
#include "mono-profiler/metrics/log-tap.h"

#include <stdio.h>
#include <string.h>

#include "mono-profiler/runtime/mono-api.h"

/* Mono's own copy of GLib's logging, with the same levels. */
static GLogFunc print_as_mono;

static PerfcLogReader log_reader;

/* Mono's warnings and fatal errors. Its default handler prints them, and ends the process after a fatal one. */
static void
on_message (const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    print_as_mono (domain, level, message, data);
    fflush (stdout);
}

/* Trace lines; for collections, on the collecting thread with the GC lock held and the world running. */
static void
on_trace (const char *domain, const char *level, const char *message, [[maybe_unused]] mono_bool fatal,
          void *data)
{
    /* Errors are all that Mono shows at its default level. */
    if (strcmp (level, "error") == 0)
        on_message (domain, G_LOG_LEVEL_ERROR, message, data);
    else
        log_reader (message);
}

static bool
user_has_log_settings (void)
{
    return g_getenv ("MONO_LOG_LEVEL") || g_getenv ("MONO_LOG_MASK") || g_getenv ("MONO_LOG_DEST") ||
           g_getenv ("MONO_LOG_HEADER");
}

/* Mono logs collections at "info" up to 6.12, and at "debug" afterwards. At "debug", each trace call in the
 * runtime also has to test the mask. */
static const char *
get_gc_log_level (void)
{
    char *build = mono.get_runtime_build_info (); /* "6.8.0.105 (Debian ...)" */
    bool logs_at_info = g_ascii_isdigit (*build) && strverscmp (build, "6.13") < 0;
    mono.free (build);
    return logs_at_info ? "info" : "debug";
}

bool
perfc_log_tap_install (PerfcLogReader reader)
{
    void *(*set_message_handler) (GLogFunc, void *) = perfc_mono_lookup ("monoeg_log_set_default_handler");
    print_as_mono = (GLogFunc) perfc_mono_lookup ("monoeg_log_default_handler");
    if (user_has_log_settings () || !set_message_handler || !print_as_mono)
        return false;

    log_reader = reader;
    /* The first setter starts Mono's logging, which would replace a handler that was set earlier. */
    mono.trace_set_mask_string ("gc");
    mono.trace_set_log_handler (on_trace, nullptr);
    mono.trace_set_level_string (get_gc_log_level ());
    /* Setting the trace handler took the messages too, by way of state that Mono frees during shutdown. */
    set_message_handler (on_message, nullptr);
    return true;
}
