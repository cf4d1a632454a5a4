#include "cli/base/command.h"
#include "cli/diff/diff-formats.h"
#include "cli/diff/heap-diff.h"
#include "cli/diff/profile-diff.h"
#include "cli/formats/format.h"
#include "cli/heap/dump-file.h"
#include "cli/process/target.h"
#include "counters/base/file.h"
#include "counters/base/text.h"

#define DEFAULT_ROWS 10

static const PerfcFormat markdown_format = { "markdown" };
static const PerfcFormat *const formats[] = { &perfc_text_format, &perfc_json_format, &markdown_format,
                                              &perfc_html_format, nullptr };

static void
append_comparison (GString *out, const PerfcComparison *comparison, const PerfcFormat *format)
{
    if (format == &perfc_json_format)
        perfc_comparison_append_json (out, comparison);
    else if (format == &markdown_format)
        perfc_comparison_append_markdown (out, comparison);
    else if (format == &perfc_html_format)
        perfc_comparison_append_html (out, comparison);
    else
        perfc_comparison_append_text (out, comparison);
}

static bool
is_comparable (const PerfcSnapshot *run, PerfcProfileKind kind)
{
    return perfc_run_has_profile (run, kind) || perfc_run_has_no_events (run, kind);
}

static bool
compare_one_kind (const PerfcSnapshot *const runs[PERFC_N_SIDES], char **paths, PerfcProfileKind kind,
                  GPtrArray *diffs, GError **error)
{
    const PerfcProfileKindInfo *info = &perfc_profile_kinds[kind];
    for (PerfcSide side = 0; side < PERFC_N_SIDES; side++)
        if (!is_comparable (runs[side], kind))
            return perfc_fail (error, PERFC_ERROR_NOT_FOUND, "%s has no %s profile; record one with %s",
                               paths[side], info->name, info->instructions);
    g_ptr_array_add (diffs, perfc_diff_compare_profiles (runs, kind));
    return true;
}

/* Warns of each kind that only one run has. */
static bool
compare_all_kinds (const PerfcSnapshot *const runs[PERFC_N_SIDES], char **paths, GPtrArray *diffs,
                   GError **error)
{
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        g_autoptr (GError) warning = nullptr;
        if ((perfc_run_has_profile (runs[PERFC_SIDE_OLD], kind) ||
             perfc_run_has_profile (runs[PERFC_SIDE_NEW], kind)) &&
            !compare_one_kind (runs, paths, kind, diffs, &warning))
            perfc_say ("%s", warning->message);
    }
    return diffs->len > 0 ||
           perfc_fail (error, PERFC_ERROR_NOT_FOUND,
                       "%s and %s have no kind of profile in common; record both with the same option, such "
                       "as \"perfc run --cpu\" or \"--calls\"",
                       paths[PERFC_SIDE_OLD], paths[PERFC_SIDE_NEW]);
}

/* With a null @kind_name, compares each kind that both reports have. */
static bool
compare_reports (char **paths, const char *kind_name, GPtrArray *diffs, GError **error)
{
    PerfcProfileKind kind = 0;
    if (kind_name && !perfc_profile_kind_parse (kind_name, &kind, error))
        return false;
    g_autoptr (PerfcSnapshot) old_run = perfc_target_load (paths[PERFC_SIDE_OLD], error);
    g_autoptr (PerfcSnapshot) new_run = old_run ? perfc_target_load (paths[PERFC_SIDE_NEW], error) : nullptr;
    const PerfcSnapshot *const runs[] = { old_run, new_run };
    return new_run && (kind_name ? compare_one_kind (runs, paths, kind, diffs, error)
                                 : compare_all_kinds (runs, paths, diffs, error));
}

static bool
compare_files (char **paths, const char *kind_name, GPtrArray *diffs, GError **error)
{
    if (!perfc_heap_dump_is_file (paths[PERFC_SIDE_OLD]) && !perfc_heap_dump_is_file (paths[PERFC_SIDE_NEW]))
        return compare_reports (paths, kind_name, diffs, error);
    if (kind_name)
        return perfc_fail (error, PERFC_ERROR_USAGE, "--profile is for reports; a heap dump has no profiles");
    PerfcDiff *diff = perfc_diff_compare_heap_dumps (paths, error);
    if (diff)
        g_ptr_array_add (diffs, diff);
    return diff != nullptr;
}

static bool
validate_arguments (char **paths, const char *output, int row_limit, GError **error)
{
    if (g_strv_length (paths) != PERFC_N_SIDES)
        return perfc_fail (error, PERFC_ERROR_USAGE,
                           "give two reports or two heap dumps; see \"perfc diff --help\"");
    if (row_limit < 0)
        return perfc_fail (error, PERFC_ERROR_USAGE, "--top is %d; expected a number of rows, or 0 for all",
                           row_limit);
    return perfc_command_check_apart (output, paths[PERFC_SIDE_OLD], error) &&
           perfc_command_check_apart (output, paths[PERFC_SIDE_NEW], error);
}

static int
run (char **arguments)
{
    g_autofree char *format_name = nullptr, *output = nullptr, *kind_name = nullptr;
    int row_limit = DEFAULT_ROWS;
    const GOptionEntry options[] = {
        { "profile", 0, 0, G_OPTION_ARG_FILENAME, &kind_name,
          "Compare this kind of profile (default: each that both have)", "KIND" },
        { "format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name, "One of: text json markdown html", "FORMAT" },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write this file instead of printing", "FILE" },
        { "top", 0, 0, G_OPTION_ARG_INT, &row_limit,
          "Rows in each table of text and Markdown; 0 for all (default " G_STRINGIFY (DEFAULT_ROWS) ")", "N" },
        G_OPTION_ENTRY_NULL,
    };
    g_auto (GStrv) paths = perfc_command_parse (&perfc_diff_command, arguments, options, PERFC_OPERANDS_ANY);
    if (!paths)
        return PERFC_EXIT_USAGE;
    g_autoptr (GError) error = nullptr;
    g_autoptr (GPtrArray) diffs = g_ptr_array_new_with_free_func ((GDestroyNotify) perfc_diff_free);
    const PerfcFormat *format = perfc_format_choose (formats, format_name, output, &error);
    if (!format || !validate_arguments (paths, output, row_limit, &error) ||
        !compare_files (paths, kind_name, diffs, &error))
        return perfc_command_fail (error);

    g_autofree char *old_label = g_utf8_make_valid (paths[PERFC_SIDE_OLD], -1);
    g_autofree char *new_label = g_utf8_make_valid (paths[PERFC_SIDE_NEW], -1);
    g_autoptr (GString) out = g_string_new (nullptr);
    PerfcComparison comparison = { { old_label, new_label },
                                   diffs,
                                   row_limit == 0 ? G_MAXUINT : (guint) row_limit };
    append_comparison (out, &comparison, format);
    return perfc_command_emit (out, output);
}

const PerfcCommand perfc_diff_command = { "diff", "OLD NEW",
                                          "Show what changed between two reports or two heap dumps", run };
