#include <string.h>
#include <sys/stat.h>

#include "cli/base/call-options.h"
#include "cli/base/command.h"
#include "cli/base/profile-options.h"
#include "cli/process/launch.h"
#include "cli/symbols/symbolize.h"
#include "counters/base/file.h"
#include "counters/base/text.h"
#include "counters/report/report.h"
#include "counters/report/summary.h"

static void
deliver (PerfcSnapshot *snapshot, const char *output, bool quiet)
{
    perfc_symbolize_snapshot (snapshot, false);
    g_autoptr (GString) text = g_string_new (nullptr);
    if (output) {
        perfc_report_append (text, snapshot);
        if (perfc_command_emit (text, output) == 0 && text->len > PERFC_REPORT_SIZE_LIMIT)
            perfc_say ("%s is whole, but over the %zu MiB that perfc reads; profile fewer processes at a time",
                       output, PERFC_REPORT_SIZE_LIMIT >> 20);
    }
    if (!quiet) {
        perfc_summary_append (g_string_truncate (text, 0), snapshot);
        perfc_tell (text);
    }
}

/* @before is the status of @output from before the run, zeroed if there was no such file. @already_explained is
 * whether a failure to write has its own message. */
static void
warn_if_not_written (const char *output, const struct stat *before, bool already_explained)
{
    struct stat now;
    if (strcmp (output, "-") != 0 && !perfc_file_is_stream (output) && stat (output, &now) == 0 &&
        S_ISREG (now.st_mode) && now.st_ino == before->st_ino && now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
        now.st_mtim.tv_nsec == before->st_mtim.tv_nsec)
        perfc_say ("%s was not written: the existing file is STALE, and is not from this run", output);
    else if (!already_explained)
        perfc_say ("%s was not written", output);
}

static GString *
format_module_options (const int64_t levels[PERFC_N_PROFILE_KINDS])
{
    GString *options = g_string_new (nullptr);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        if (levels[kind] == 0)
            continue;
        g_string_append_printf (options, "%s%s", options->len > 0 ? "," : "", perfc_profile_kinds[kind].name);
        if (kind != PERFC_PROFILE_ALLOC)
            g_string_append_printf (options, "=%" G_GINT64_FORMAT, levels[kind]);
        else if (levels[kind] == PERFC_ALLOC_SAMPLED)
            g_string_append (options, "=sampled");
    }
    return options;
}

static int
run (char **arguments)
{
    g_autofree char *output = nullptr;
    gboolean quiet = FALSE, messages = FALSE, counts_calls = FALSE, times_calls = FALSE,
             flags[PERFC_N_PROFILE_KINDS] = {};
    const GOptionEntry options[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Also save the JSON report", "FILE" },
        { "quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, "Print no summary", nullptr },
        PERFC_RATE_OPTION ("cpu", PERFC_DEFAULT_HZ, &flags[PERFC_PROFILE_CPU],
                           "Sample the stacks of running threads"),
        PERFC_RATE_OPTION ("wall", PERFC_DEFAULT_WALL_HZ, &flags[PERFC_PROFILE_WALL],
                           "Sample the stacks of running and blocked threads"),
        { "alloc", 0, 0, G_OPTION_ARG_NONE, &flags[PERFC_PROFILE_ALLOC],
          "Count allocations by type, and sample their stacks; --alloc=sampled estimates the types too",
          nullptr },
        { "messages", 0, 0, G_OPTION_ARG_NONE, &messages,
          "Record a sample of exception messages, which may hold secrets", nullptr },
        PERFC_CALLS_OPTION (&counts_calls, "Count every call of the program's methods"),
        { "call-times", 0, 0, G_OPTION_ARG_NONE, &times_calls,
          "As --calls, and measure total, self and slowest times", nullptr },
        G_OPTION_ENTRY_NULL,
    };
    g_auto (GStrv) command =
        perfc_command_parse (&perfc_run_command, arguments, options, PERFC_OPERANDS_PROGRAM);
    if (!command)
        return PERFC_EXIT_USAGE;
    g_autoptr (GError) error = nullptr;
    int64_t levels[PERFC_N_PROFILE_KINDS];
    if (!perfc_profile_options_read (arguments, g_strv_length (arguments) - g_strv_length (command), flags,
                                     levels, &error))
        return perfc_command_fail (error);
    g_autoptr (GString) module_options = format_module_options (levels);
    if (messages)
        g_string_append (module_options, module_options->len > 0 ? ",messages" : "messages");
    g_autofree char *call_filter = perfc_call_options_read_filter (arguments, command, &error);
    if (!call_filter)
        return perfc_command_fail (error);
    if (counts_calls || times_calls)
        perfc_call_options_append (module_options, call_filter);
    if (times_calls)
        g_string_append (module_options, ",call-times");

    struct stat output_status = {};
    if (output)
        stat (output, &output_status);
    bool is_writable = output && perfc_command_check_writable (output, &error);
    if (error) {
        perfc_say ("%s; the report will not be saved", error->message);
        g_clear_error (&error);
    }
    g_auto (PerfcOutcome) outcome;
    if (!perfc_launch (&(PerfcLaunch){ .command = command, .module_options = module_options->str }, &outcome,
                       &error))
        perfc_say ("%s", error->message);
    else if (outcome.snapshot)
        deliver (outcome.snapshot, is_writable ? output : nullptr, quiet);
    else if (outcome.n_lost == 0)
        perfc_say (
            "NOTHING WAS PROFILED: the module never loaded. Either %s started no Mono program, or it cleared "
            "the environment or changed PERFC_DIR; MONO_LOG_LEVEL=debug MONO_LOG_MASK=profiler shows Mono's "
            "attempts",
            command[0]);
    if (output)
        warn_if_not_written (output, &output_status, outcome.snapshot || !is_writable);
    return perfc_end_like (outcome.wait_status);
}

const PerfcCommand perfc_run_command = { "run", "-- COMMAND...",
                                         "Run a command under the profiler, and print a summary", run };
