#include "mono-profiler/module.h"

#include <string.h>

#include "counters/base/text.h"
#include "mono-profiler/lifecycle.h"
#include "mono-profiler/runtime/mono-api.h"

static void
read_options (PerfcOptions *options, const char *description)
{
    g_autoptr (GPtrArray) problems = perfc_options_parse (options, description);
    for (guint i = 0; i < problems->len; i++)
        perfc_say ("%s", (const char *) problems->pdata[i]);
    if (options->help) {
        g_autoptr (GString) help = g_string_new (nullptr);
        perfc_options_append_help (help);
        perfc_tell (help);
        options->help = false;
    }
}

/* Runs each time that the module is named. The options add up, and the rest happens once. */
void
mono_profiler_init_perfc (const char *description)
{
    static PerfcOptions options;
    static bool tried;
    read_options (&options, description);
    if (!tried) {
        tried = true;
        perfc_pin_stderr ();
        g_autoptr (GError) error = nullptr;
        if (!perfc_mono_bind (__builtin_return_address (0), &error))
            perfc_say ("%s; nothing is profiled", error->message);
        else if (!perfc_lifecycle_install ())
            perfc_say ("out of memory; nothing is profiled");
    }
    perfc_lifecycle_configure (&options);
    /* The engines keep these until a detach, which a later call must not undo. */
    memset (options.profile_levels, 0, sizeof options.profile_levels);
}
