#include "counters/model/profile-kinds.h"

#include "counters/base/file.h"

const PerfcProfileKindInfo perfc_profile_kinds[PERFC_N_PROFILE_KINDS] = {
#define PERFC_PROFILE_KIND(id, ...) { __VA_ARGS__ },
#include "counters/model/profile-kind-list.h"
#undef PERFC_PROFILE_KIND
};

bool
perfc_profile_kind_parse (const char *name, PerfcProfileKind *kind, GError **error)
{
    g_autoptr (GString) names = g_string_new (nullptr);
    for (*kind = 0; *kind < PERFC_N_PROFILE_KINDS; ++*kind) {
        if (g_ascii_strcasecmp (name, perfc_profile_kinds[*kind].name) == 0)
            return true;
        g_string_append_printf (names, " %s", perfc_profile_kinds[*kind].name);
    }
    return perfc_fail (error, PERFC_ERROR_USAGE, "there is no profile kind \"%s\"; the kinds are:%s", name,
                       names->str);
}

const char *
perfc_profile_level_parse (PerfcProfileKind kind, const char *value, int64_t *level)
{
    gint64 parsed = kind == PERFC_PROFILE_WALL ? PERFC_DEFAULT_WALL_HZ : PERFC_DEFAULT_HZ;
    if (kind == PERFC_PROFILE_ALLOC) {
        if (value && g_ascii_strcasecmp (value, "sampled") != 0)
            return "takes no value but \"sampled\"";
        parsed = value ? PERFC_ALLOC_SAMPLED : PERFC_ALLOC_EXACT;
    } else if (value && !g_ascii_string_to_signed (value, 10, 1, PERFC_MAX_HZ, &parsed, nullptr)) {
        return "needs a number of samples a second from 1 to " G_STRINGIFY (PERFC_MAX_HZ);
    }
    *level = parsed;
    return nullptr;
}
