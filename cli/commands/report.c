#include "cli/analysis/select-profiles.h"
#include "cli/analysis/select.h"
#include "cli/base/command.h"
#include "cli/formats/format.h"
#include "cli/formats/text/row-limit.h"
#include "cli/process/target.h"
#include "cli/symbols/symbolize.h"
#include "counters/base/file.h"
#include "counters/base/text.h"

static bool
choose_subject (const PerfcFormat *format, const char *kind_name, bool cpu, bool alloc, bool census,
                PerfcSubject *subject, GError **error)
{
    PerfcProfileKind kind = cpu ? PERFC_PROFILE_CPU : PERFC_PROFILE_ALLOC;
    if (kind_name && !perfc_profile_kind_parse (kind_name, &kind, error))
        return false;
    *subject = kind_name || cpu || alloc ? (PerfcSubject) kind
               : census                  ? PERFC_SUBJECT_CENSUS
                                         : PERFC_SUBJECT_ANY;
    return ((kind_name != nullptr) + cpu + alloc + census <= 1 &&
            (format->append_stacks || !(cpu || alloc || census))) ||
           perfc_fail (error, PERFC_ERROR_USAGE,
                       "give at most one of --profile, --cpu, --alloc and --heap, and the last three only with "
                       "the format "
                       "folded or pprof");
}

static bool
set_row_limit (const PerfcFormat *format, const char *text, GError **error)
{
    guint64 row_count = 0;
    if (text && format != &perfc_text_format)
        return perfc_fail (error, PERFC_ERROR_USAGE,
                           "--top is for the text format; the %s format has every row", format->name);
    if (text && !g_ascii_string_to_unsigned (text, 10, 1, INT32_MAX, &row_count, nullptr))
        return perfc_fail (error, PERFC_ERROR_USAGE, "--top needs a number of rows from 1, not \"%s\"", text);
    perfc_text_set_row_limit ((guint) row_count);
    return true;
}

static void
remove_other_profiles (PerfcSnapshot *snapshot, PerfcSubject subject)
{
    for (guint i = 0; subject >= 0 && (int) subject < PERFC_N_PROFILE_KINDS && i <= snapshot->others->len; i++)
        for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
            if (kind != (PerfcProfileKind) subject)
                perfc_remove_profile (perfc_snapshot_get_process (snapshot, i), kind);
}

/* Warns on stderr of what the output cannot say itself. */
static bool
apply_selection (PerfcSnapshot *snapshot, const PerfcSelectionRequest *request, const PerfcFormat *format,
                 GError **error)
{
    bool was_recorded[PERFC_N_PROFILE_KINDS];
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        was_recorded[kind] = snapshot->profiles.kinds[kind].is_recorded;
    if (!perfc_snapshot_select (snapshot, request, error))
        return false;
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        if (was_recorded[kind] && !snapshot->profiles.kinds[kind].is_recorded)
            perfc_say ("the %s profile has no timed events, so the selection omits it",
                       perfc_profile_kinds[kind].name);
    g_auto (GStrv) gaps = perfc_selection_list_gaps (snapshot);
    for (char **gap = gaps; format->append_stacks && *gap; gap++)
        perfc_say ("%s", *gap);
    return true;
}

static int
run (char **arguments)
{
    g_autofree char *format_name = nullptr, *output = nullptr, *kind_name = nullptr;
    g_autofree char *from = nullptr, *to = nullptr, *thread = nullptr, *phase = nullptr, *top = nullptr;
    gboolean cpu = FALSE, alloc = FALSE, census = FALSE, adds_lines = FALSE;
    const GOptionEntry options[] = {
        { "format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name, "One of:" PERFC_FORMAT_NAMES, "FORMAT" },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
          "Replace this file, atomically, instead of printing", "FILE" },
        { "profile", 0, 0, G_OPTION_ARG_FILENAME, &kind_name, "Only this kind of profile", "KIND" },
        { "cpu", 0, 0, G_OPTION_ARG_NONE, &cpu, "For folded and pprof: CPU time (the default, if recorded)",
          nullptr },
        { "alloc", 0, 0, G_OPTION_ARG_NONE, &alloc, "For folded and pprof: allocations", nullptr },
        { "heap", 0, 0, G_OPTION_ARG_NONE, &census, "For folded and pprof: the last census", nullptr },
        PERFC_LINES_OPTION (&adds_lines),
        { "from", 0, 0, G_OPTION_ARG_FILENAME, &from,
          "Only from this time: 20:04:40, 90s from the start, or -10min from the end", "TIME" },
        { "to", 0, 0, G_OPTION_ARG_FILENAME, &to, "Only up to this time", "TIME" },
        { "thread", 0, 0, G_OPTION_ARG_FILENAME, &thread, "Only the threads with this name or id", "NAME" },
        { "phase", 0, 0, G_OPTION_ARG_FILENAME, &phase, "Only this phase; the text explains its slowest passes",
          "NAME" },
        { "top", 0, 0, G_OPTION_ARG_FILENAME, &top, "For text: the number of rows in each table", "N" },
        G_OPTION_ENTRY_NULL,
    };
    g_auto (GStrv) target = perfc_command_parse (&perfc_report_command, arguments, options, PERFC_OPERANDS_ONE);
    if (!target)
        return PERFC_EXIT_USAGE;

    g_autoptr (GError) error = nullptr;
    PerfcSubject subject;
    PerfcSelectionRequest request = { .thread = thread, .phase = phase };
    const PerfcFormat *format = perfc_format_choose (perfc_formats, format_name, output, &error);
    if (!format || !choose_subject (format, kind_name, cpu, alloc, census, &subject, &error) ||
        !set_row_limit (format, top, &error) ||
        !perfc_time_spec_parse (&request.from, "--from", from, &error) ||
        !perfc_time_spec_parse (&request.to, "--to", to, &error) ||
        !perfc_command_check_apart (output, target[0], &error))
        return perfc_command_fail (error);
    g_autoptr (GString) out = g_string_new (nullptr);
    g_autoptr (PerfcSnapshot) snapshot = perfc_target_load (target[0], &error);
    if (snapshot)
        remove_other_profiles (snapshot, subject);
    if (!snapshot || !apply_selection (snapshot, &request, format, &error))
        return perfc_command_fail (error);
    perfc_symbolize_snapshot (snapshot, adds_lines);
    if (!perfc_format_append (format, out, snapshot, subject, &error))
        return perfc_command_fail (error);
    return perfc_command_emit (out, output);
}

const PerfcCommand perfc_report_command = { "report", "PID|NAME|FILE",
                                            "Show a process, live or dead, or a saved report", run };
