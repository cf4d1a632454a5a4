#include "cli/base/profile-options.h"

#include <string.h>

#include "counters/base/file.h"

bool
perfc_profile_options_read (char **arguments, guint argument_count, const gboolean flags[PERFC_N_PROFILE_KINDS],
                            int64_t levels[PERFC_N_PROFILE_KINDS], GError **error)
{
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        levels[kind] = 0;
        if (!flags[kind])
            continue;
        perfc_profile_level_parse (kind, nullptr, &levels[kind]);
        g_autofree char *prefix = g_strconcat ("--", perfc_profile_kinds[kind].name, "=", nullptr);
        for (guint i = 1; i < argument_count; i++) {
            const char *problem =
                g_str_has_prefix (arguments[i], prefix)
                    ? perfc_profile_level_parse (kind, arguments[i] + strlen (prefix), &levels[kind])
                    : nullptr;
            if (problem)
                return perfc_fail (error, PERFC_ERROR_USAGE, "%s %s", arguments[i], problem);
        }
    }
    return true;
}
