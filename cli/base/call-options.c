#include "cli/base/call-options.h"

#include <string.h>

#include "counters/base/file.h"
#include "counters/model/call-filter.h"

#define PREFIX "--calls="

static GStrv
split_filter (const char *filter)
{
    GStrv terms = g_strsplit (filter, ",", -1);
    for (char **term = terms; *term; term++)
        g_strstrip (*term);
    return terms;
}

const char *
perfc_call_options_validate_filter (const char *filter)
{
    g_auto (GStrv) terms = split_filter (filter);
    const char *problem = *terms ? nullptr : perfc_call_filter_validate_term ("");
    for (char **term = terms; !problem && *term; term++)
        problem = perfc_call_filter_validate_term (*term);
    return problem;
}

char *
perfc_call_options_read_filter (char **arguments, char **operands, GError **error)
{
    g_autoptr (GString) filter = g_string_new (nullptr);
    guint option_count = g_strv_length (arguments) - g_strv_length (operands);
    for (guint i = 1; i < option_count; i++) {
        if (!g_str_has_prefix (arguments[i], PREFIX))
            continue;
        const char *problem = perfc_call_options_validate_filter (arguments[i] + strlen (PREFIX));
        if (problem) {
            perfc_fail (error, PERFC_ERROR_USAGE, "%s %s", arguments[i], problem);
            return nullptr;
        }
        g_auto (GStrv) terms = split_filter (arguments[i] + strlen (PREFIX));
        for (char **term = terms; *term; term++)
            g_string_append_printf (filter, "%s%s", filter->len > 0 ? "," : "", *term);
    }
    return g_string_free (g_steal_pointer (&filter), FALSE);
}

void
perfc_call_options_append (GString *module_options, const char *filter)
{
    g_string_append (module_options, module_options->len > 0 ? ",calls" : "calls");
    g_auto (GStrv) terms = split_filter (filter);
    for (char **term = terms; *term; term++)
        g_string_append_printf (module_options, ",calls=%s", *term);
}
