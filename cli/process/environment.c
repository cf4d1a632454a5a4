#include "cli/process/environment.h"

#include <string.h>

#include "cli/base/installation.h"
#include "counters/segment/shim.h"

#define MODULE_NAME "libmono-profiler-perfc.so"

/* Each of these holds nothing but perfc's own libraries, so putting one on the library path cannot change which
 * others the program gets. */
static char *
find_module_folder (GError **error)
{
    return perfc_installation_find_folder (MODULE_NAME, "../mono-profiler/.libs", "../lib/perfc",
                                           PERFC_PKGLIBDIR, error);
}

char *
perfc_environment_find_module (GError **error)
{
    g_autofree char *directory = find_module_folder (error);
    return directory ? g_build_filename (directory, MODULE_NAME, nullptr) : nullptr;
}

static GStrv
prepend (GStrv environment, const char *variable, const char *value, const char *separator)
{
    const char *old = g_environ_getenv (environment, variable);
    g_autofree char *joined = old && *old ? g_strconcat (value, separator, old, nullptr) : g_strdup (value);
    return g_environ_setenv (environment, variable, joined, TRUE);
}

GStrv
perfc_environment_new (const char *module_options, GError **error)
{
    g_autofree char *folder = find_module_folder (error);
    if (!folder)
        return nullptr;
    g_autofree char *description =
        g_strconcat ("perfc", module_options && *module_options ? ":" : nullptr, module_options, nullptr);
    g_autofree char *option = g_strconcat ("--profile=", description, nullptr);
    GStrv environment = prepend (g_get_environ (), "LD_LIBRARY_PATH", folder, ":");
    environment = prepend (environment, "MONO_ENV_OPTIONS", option, " ");
    /* AOT code is not instrumented, and only Mono's own command line can turn it off. */
    g_auto (GStrv) option_list = g_strsplit (module_options ? module_options : "", ",", -1);
    if (g_strv_contains ((const char *const *) option_list, "calls"))
        environment = prepend (environment, "MONO_ENV_OPTIONS", "-O=-aot", " ");

    /* Embedding hosts ignore that variable. LD_PRELOAD cannot hold a space, but searches the library path. */
    g_autofree char *shim = g_build_filename (strchr (folder, ' ') ? "" : folder, PERFC_SHIM_LIBRARY, nullptr);
    environment = prepend (environment, "LD_PRELOAD", shim, ":");
    /* A program that was built with ASan would otherwise refuse to start after any preloaded library. */
    environment = prepend (environment, "ASAN_OPTIONS", "verify_asan_link_order=0", ":");

    /* In a nested run, the options add up as they do in MONO_ENV_OPTIONS. */
    const char *outer = g_getenv (PERFC_SHIM_VARIABLE), *outer_options = outer ? strchr (outer, ':') : nullptr;
    g_autofree char *merged = outer_options ? g_strconcat (description, strchr (description, ':') ? "," : ":",
                                                           outer_options + 1, nullptr)
                                            : g_strdup (description);
    return g_environ_setenv (environment, PERFC_SHIM_VARIABLE, merged, TRUE);
}
