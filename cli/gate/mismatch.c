#include "cli/gate/mismatch.h"

#include <string.h>

#include "cli/gate/statistics.h"

static const char *
get_setting (const json_t *settings, const char *name)
{
    return json_string_value (json_object_get (settings, name));
}

static bool
has_loaded_assembly (const PerfcRuns *runs, const char *assembly)
{
    const json_t *assemblies =
        json_object_get (runs->breakdown_sums, perfc_metrics[PERFC_METRIC_LOADER_ASSEMBLIES].name);
    return json_object_get (assemblies, assembly) != nullptr;
}

static int64_t
get_thread_count (const PerfcRuns *runs)
{
    const GArray *sample = perfc_runs_sample (runs, perfc_metrics[PERFC_METRIC_THREADS_STARTED].name);
    return sample ? perfc_sample_median (sample) : PERFC_UNKNOWN;
}

static bool
can_change_metric (const char *name, PerfcMetric metric, const PerfcRuns *before, const PerfcRuns *after)
{
    /* An image that comes or goes with its assembly is a change in the program. */
    if (g_str_has_prefix (name, PERFC_SETTING_AOT_PREFIX)) {
        const char *assembly = name + strlen (PERFC_SETTING_AOT_PREFIX);
        return has_loaded_assembly (before, assembly) && has_loaded_assembly (after, assembly);
    }
    if (metric != PERFC_METRIC_PROCESS_CPU_NS)
        return true;
    /* CPU time fails only when it doubles, which these settings do not explain, unless they add threads. */
    if (strcmp (name, PERFC_SETTING_PROCESSORS) == 0)
        return get_thread_count (before) != get_thread_count (after);
    return !g_strv_contains ((const char *const[]){ "locale", "charset", "time_zone", nullptr }, name);
}

char *
perfc_mismatch_describe (const PerfcRuns *before, const PerfcRuns *after, PerfcMetric metric)
{
    if (!before->settings || !after->settings)
        return nullptr;
    g_autoptr (json_t) all_settings = json_copy (before->settings);
    json_object_update (all_settings, after->settings);
    GString *list = g_string_new (nullptr);
    const char *name;
    json_t *value;
    json_object_foreach (all_settings, name, value)
    {
        const char *old_value = get_setting (before->settings, name),
                   *new_value = get_setting (after->settings, name);
        if (g_strcmp0 (old_value, new_value) != 0 && can_change_metric (name, metric, before, after))
            g_string_append_printf (list, "%s%s (%s, now %s)", list->len ? "; " : "", name,
                                    old_value ? old_value : "none", new_value ? new_value : "none");
    }
    return g_string_free (list, list->len == 0);
}
