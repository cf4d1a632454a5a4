/* Records the settings that change a program's figures, so that the gate can tell them from a regression.
 * Only the listed variables are read, and no path is recorded, because baselines are committed. */
#include <langinfo.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mono-profiler/core/family.h"

static const char *const variables[] = {
    "MONO_CFG_DIR",
    "MONO_CONFIG",
    "MONO_CONSERVATIVE_HWCAP",
    "MONO_DEBUG",
    "MONO_GC_DEBUG",
    "MONO_GC_PARAMS",
    "MONO_INLINELIMIT",
    "MONO_IOMAP",
    "MONO_NO_SMP",
    "MONO_PATH",
    "MONO_THREADS_PER_CPU",
    "MONO_THREADS_SUSPEND",
    "DOTNET_PROCESSOR_COUNT",
};

/* Prefixes of the words of MONO_ENV_OPTIONS that are recorded. Other words may hold an address or a path. */
static const char *const runtime_options[] = {
    "-O=",          "--optimize=", "--interp", "--llvm",    "--nollvm",
    "--gc-params=", "--gc-debug=", "--server", "--desktop",
};

static void
add_setting (const char *name, const char *value)
{
    perfc_settings_append (&perfc_record.segment->settings, name, value);
}

static const char *
get_variable (const char *name, const char *default_value)
{
    const char *value = getenv (name);
    return value ? value : default_value;
}

static const char *
redact_path (const char *value)
{
    return value && strchr (value, '/') ? "(a path)" : value;
}

static void
add_runtime_options (void)
{
    g_auto (GStrv) words = g_strsplit_set (get_variable ("MONO_ENV_OPTIONS", ""), " \t", -1);
    g_autoptr (GString) recorded = g_string_new (nullptr);
    for (char **word = words; *word; word++)
        for (size_t i = 0; i < G_N_ELEMENTS (runtime_options); i++)
            if (g_str_has_prefix (*word, runtime_options[i]))
                g_string_append (g_string_append (recorded, recorded->len ? " " : ""), redact_path (*word));
    add_setting ("MONO_ENV_OPTIONS", recorded->str);
}

/* The class library parses the zone's file, and allocates in proportion to its transitions. */
static void
add_time_zone (void)
{
    char target[PATH_MAX] = "";
    const char *zone = getenv ("TZ");
    if (!zone && readlink ("/etc/localtime", target, sizeof target - 1) > 0)
        zone = target;
    if (!zone)
        return;
    zone += *zone == ':';
    const char *directory = strstr (zone, "zoneinfo/");
    add_setting ("time_zone", directory                 ? directory + strlen ("zoneinfo/")
                              : strspn (zone, "./") > 0 ? "(a path)"
                                                        : zone);
}

static void
add_processor_count (void)
{
    cpu_set_t processors;
    char count[G_ASCII_DTOSTR_BUF_SIZE];
    if (sched_getaffinity (getpid (), sizeof processors, &processors) == 0) {
        g_snprintf (count, sizeof count, "%d", CPU_COUNT (&processors));
        add_setting (PERFC_SETTING_PROCESSORS, count);
    }
}

/* Mono has called setlocale by now. It takes the culture from LC_ALL, or else LANG. */
static void
record_environment (void)
{
    add_setting ("locale", redact_path (get_variable ("LC_ALL", get_variable ("LANG", "C"))));
    add_setting ("charset", nl_langinfo (CODESET));
    add_time_zone ();
    add_processor_count ();
    add_runtime_options ();
    for (size_t i = 0; i < G_N_ELEMENTS (variables); i++)
        add_setting (variables[i], redact_path (getenv (variables[i])));
}

/* Mono closes an AOT image that it cannot use, so those still mapped are in use. */
static int
add_aot_image (struct dl_phdr_info *library, [[maybe_unused]] size_t size, [[maybe_unused]] void *data)
{
    if (g_str_has_suffix (library->dlpi_name, ".dll.so") || g_str_has_suffix (library->dlpi_name, ".exe.so")) {
        g_autofree char *assembly = g_path_get_basename (library->dlpi_name);
        assembly[strlen (assembly) - strlen (".dll.so")] = '\0';
        g_autofree char *name = g_strconcat (PERFC_SETTING_AOT_PREFIX, assembly, nullptr);
        add_setting (name, "loaded");
    }
    return 0;
}

static void
record_aot_images (void)
{
    dl_iterate_phdr (add_aot_image, nullptr);
}

const PerfcFamily perfc_settings_family = { .start = record_environment, .finish = record_aot_images };
