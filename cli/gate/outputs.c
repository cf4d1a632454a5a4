#include "cli/gate/outputs.h"

#include <string.h>

#include "cli/base/command.h"
#include "cli/gate/wording.h"
#include "counters/base/file.h"
#include "counters/base/text.h"

typedef void (*Append) (GString *out, const PerfcVerdict *verdict);

static Append
find_format (const char *name)
{
    static const struct {
        const char *name;
        Append append;
    } formats[] = {
        { "text", perfc_verdict_append_text },
        { "markdown", perfc_verdict_append_markdown },
        { "junit", perfc_verdict_append_junit },
        { "json", perfc_verdict_append_json },
        { "github-action-benchmark", perfc_verdict_append_benchmark },
    };
    for (size_t i = 0; i < G_N_ELEMENTS (formats); i++)
        if (g_ascii_strcasecmp (name, formats[i].name) == 0)
            return formats[i].append;
    return nullptr;
}

void
perfc_outputs_clear (PerfcOutputs *self)
{
    g_strfreev (self->formats);
    g_strfreev (self->paths);
}

static guint
length_of (GStrv list)
{
    return list ? g_strv_length (list) : 0;
}

static guint
count_outputs (const PerfcOutputs *self)
{
    return self->formats ? g_strv_length (self->formats) : 1;
}

static const char *
format_at (const PerfcOutputs *self, guint position)
{
    return self->formats ? self->formats[position] : "text";
}

static const char *
path_at (const PerfcOutputs *self, guint position)
{
    return position < length_of (self->paths) ? self->paths[position] : "-";
}

static bool
is_stdout (const char *path)
{
    return strcmp (path, "-") == 0 || strcmp (path, "/dev/stdout") == 0;
}

bool
perfc_outputs_check (const PerfcOutputs *self, GError **error)
{
    guint n_to_stdout = 0;
    for (guint i = 0; i < count_outputs (self); i++) {
        if (!find_format (format_at (self, i)))
            return perfc_fail (error, PERFC_ERROR_USAGE,
                               "there is no format \"%s\"; the formats are: " PERFC_OUTPUT_FORMATS,
                               format_at (self, i));
        if (!perfc_command_check_writable (path_at (self, i), error))
            return false;
        n_to_stdout += is_stdout (path_at (self, i));
    }
    return (n_to_stdout <= 1 && MAX (length_of (self->paths), 1) == count_outputs (self)) ||
           perfc_fail (
               error, PERFC_ERROR_USAGE,
               "give several outputs in pairs, as in -f junit -o perf.xml -f markdown -o - (for stdout)");
}

static bool
write_one (Append append, const PerfcVerdict *verdict, const char *path)
{
    g_autoptr (GString) out = g_string_new (nullptr);
    append (out, verdict);
    return perfc_command_emit (out, path) == 0;
}

bool
perfc_outputs_write (const PerfcOutputs *self, const PerfcVerdict *verdict)
{
    bool written = true;
    Append on_stdout = perfc_verdict_append_text;
    for (guint i = 0; i < count_outputs (self); i++) {
        if (is_stdout (path_at (self, i)))
            on_stdout = find_format (format_at (self, i));
        else
            written &= write_one (find_format (format_at (self, i)), verdict, path_at (self, i));
    }
    written &= write_one (on_stdout, verdict, nullptr);
    /* Stdout may well be going to a file, and the job's log must still say why the job failed. */
    if (on_stdout != perfc_verdict_append_text && perfc_verdict_status (verdict) != PERFC_STATUS_PASS) {
        g_autofree char *headline = perfc_verdict_headline (verdict);
        perfc_say ("%s", headline);
    }
    return written;
}
