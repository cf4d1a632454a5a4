#include "mono-profiler/metrics/performance-counter.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "counters/model/block-counters.h"
#include "mono-profiler/core/mirror.h"
#include "mono-profiler/core/record.h"
#include "mono-profiler/runtime/internal/counter-icall.h"

static_assert (PERFC_N_BLOCK_COUNTERS <= PERFC_MAX_COUNTER_OVERRIDES, "each counter has an index");

static MonoImage *system_image; /* compared, and dereferenced only during a late start */

/* Whether @instance is @path, or its last component with or without ".exe". Windows ignores case. */
static bool
matches_file_name (const char *instance, const char *path)
{
    if (!path)
        return false;
    g_autofree char *name = g_path_get_basename (path);
    g_autofree char *executable_name = g_strconcat (instance, ".exe", nullptr);
    return g_ascii_strcasecmp (path, instance) == 0 || g_ascii_strcasecmp (name, instance) == 0 ||
           g_ascii_strcasecmp (name, executable_name) == 0;
}

/* Process.ProcessName is the main assembly's name under the launcher, and the executable's path in a host. */
static bool
is_own_name (const char *instance)
{
    MonoAssembly *assembly = mono.assembly_get_main ();
    g_autofree char *executable = g_file_read_link ("/proc/self/exe", nullptr);
    return matches_file_name (instance, executable) || matches_file_name (instance, program_invocation_name) ||
           (assembly &&
            matches_file_name (instance, mono.image_get_filename (mono.assembly_get_image (assembly))));
}

static PerfcCounterOverride
find_override (const char *category, const char *counter, const char *instance)
{
    static thread_local char pid[sizeof "2147483647"];
    g_snprintf (pid, sizeof pid, "%d", getpid ());
    int index = perfc_block_find_counter (category, counter);
    bool is_process_category = strcmp (category, "Process") == 0;
    if ((index < 0 && !is_process_category) ||
        (*instance && strcmp (instance, pid) != 0 && !is_own_name (instance)))
        return (PerfcCounterOverride){ .counter_index = -1 };
    /* Mono reads "Process" from /proc by pid. It opens the others with no shared area if the instance is empty.
     */
    return (PerfcCounterOverride){ is_process_category ? pid : "", index };
}

static int64_t
read_counter (int counter_index)
{
    if (!perfc_record_is_open ())
        return PERFC_UNKNOWN;
    return perfc_block_read_counter (counter_index, perfc_mono_is_boehm (), perfc_mirror_block (),
                                     &perfc_record.segment->metrics);
}

static const PerfcCounterSource counter_source = { find_override, read_counter };

void
perfc_performance_counter_note_image (MonoImage *image)
{
    if (g_strcmp0 (mono.image_get_name (image), "System") == 0)
        perfc_store (&system_image, image);
}

void
perfc_performance_counter_note_class (MonoImage *image, MonoClass *klass)
{
    if (image == perfc_load (&system_image) && strcmp (mono.class_get_name (klass), "PerformanceCounter") == 0)
        perfc_counter_icall_install (klass, &counter_source);
}

void
perfc_performance_counter_start_late (void)
{
    MonoImage *image = perfc_load (&system_image);
    MonoClass *klass =
        image ? mono.class_from_name (image, "System.Diagnostics", "PerformanceCounter") : nullptr;
    if (klass)
        perfc_counter_icall_install (klass, &counter_source);
}
