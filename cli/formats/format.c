#include "cli/formats/format.h"

#include <string.h>
#include <unistd.h>

#include "counters/base/file.h"

#define FORMAT_ADDRESS(name) &perfc_##name##_format,
const PerfcFormat *const perfc_formats[] = { PERFC_FORMATS (FORMAT_ADDRESS) nullptr };

const PerfcFormat *
perfc_format_choose (const PerfcFormat *const *formats, const char *name, const char *output, GError **error)
{
    g_autoptr (GString) names = g_string_new (nullptr);
    for (; *formats && name && g_ascii_strcasecmp (name, (*formats)->name) != 0; formats++)
        g_string_append_printf (names, " %s", (*formats)->name);
    if (!*formats)
        perfc_fail (error, PERFC_ERROR_USAGE, "there is no format \"%s\"; the formats are:%s", name,
                    names->str);
    else if ((*formats)->is_binary && (!output || strcmp (output, "-") == 0) && isatty (STDOUT_FILENO))
        perfc_fail (error, PERFC_ERROR_USAGE, "the %s format is not text; name a file with -o",
                    (*formats)->name);
    else
        return *formats;
    return nullptr;
}

bool
perfc_format_append (const PerfcFormat *self, GString *out, const PerfcSnapshot *snapshot, PerfcSubject subject,
                     GError **error)
{
    if (self->append)
        return self->append (out, snapshot, error);
    g_autoptr (PerfcStackSet) set = perfc_stack_set_new (snapshot, subject, error);
    return set && self->append_stacks (out, set, error);
}
