#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/base/amount.h"
#include "cli/base/command.h"
#include "cli/base/profile-options.h"
#include "cli/formats/format.h"
#include "cli/formats/text/profile-sections.h"
#include "cli/process/recording.h"
#include "cli/process/target.h"
#include "cli/symbols/symbolize.h"
#include "counters/base/file.h"
#include "counters/base/text.h"

#define DEFAULT_SECONDS 10

typedef struct {
    int64_t duration_ns;
    bool is_quiet;
    bool is_terminal;
    bool has_printed;
} Progress;

static volatile sig_atomic_t is_interrupted;

static void
on_interrupt ([[maybe_unused]] int number)
{
    is_interrupted = true;
}

/* A second signal ends the command at once. */
static void
catch_interrupts (void)
{
    struct sigaction action = { .sa_handler = on_interrupt, .sa_flags = (int) SA_RESETHAND };
    sigaction (SIGINT, &action, nullptr);
    sigaction (SIGTERM, &action, nullptr);
}

static bool
show_progress (int64_t elapsed_ns, int64_t sample_count, void *data)
{
    Progress *progress = data;
    if (progress->is_quiet)
        return !is_interrupted;
    if (progress->is_terminal)
        fprintf (stderr, "\rRecording: %.1f s of %s, %s samples; Ctrl-C ends it\033[K",
                 (double) MIN (elapsed_ns, progress->duration_ns) / PERFC_SECOND,
                 perfc_duration (progress->duration_ns).text, perfc_count (sample_count).text);
    else if (!progress->has_printed)
        perfc_say ("recording for %s", perfc_duration (progress->duration_ns).text);
    progress->has_printed = true;
    return !is_interrupted;
}

static PerfcSnapshot *
record_target (const char *target, PerfcRecordingOptions *options, bool is_quiet, GError **error)
{
    g_autofree char *path = perfc_target_find_or_attach (target, error);
    if (!path)
        return nullptr;
    Progress progress = { options->duration_ns, is_quiet, isatty (STDERR_FILENO) };
    options->on_progress = show_progress;
    options->data = &progress;
    catch_interrupts ();
    PerfcSnapshot *snapshot = perfc_recording_run (path, options, error);
    if (progress.is_terminal && progress.has_printed)
        fputs ("\r\033[K", stderr);
    if (!snapshot)
        g_prefix_error (error, "cannot record %s: ", target);
    else if (snapshot->process.state != PERFC_STATE_RUNNING)
        perfc_say ("%s %s during the recording", snapshot->process.name,
                   perfc_state_name ((PerfcState) snapshot->process.state));
    return snapshot;
}

static bool
choose_levels (char **arguments, gboolean flags[PERFC_N_PROFILE_KINDS], int64_t *levels, GError **error)
{
    flags[PERFC_PROFILE_CPU] |= !memchr (flags, TRUE, PERFC_N_PROFILE_KINDS * sizeof *flags);
    if (!perfc_profile_options_read (arguments, g_strv_length (arguments), flags, levels, error))
        return false;
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        levels[kind] = perfc_profile_kinds[kind].is_default
                           ? PERFC_SITES_ON
                           : MIN (levels[kind], perfc_profile_kinds[kind].max_recording_level);
    return true;
}

static int
run (char **arguments)
{
    g_autofree char *format_name = nullptr, *output = nullptr, *duration = nullptr;
    gboolean flags[PERFC_N_PROFILE_KINDS] = {}, adds_lines = FALSE, is_quiet = FALSE;
    const GOptionEntry entries[] = {
        PERFC_RATE_OPTION ("cpu", PERFC_DEFAULT_HZ, &flags[PERFC_PROFILE_CPU],
                           "Sample the stacks of running threads (the default)"),
        PERFC_RATE_OPTION ("wall", PERFC_DEFAULT_WALL_HZ, &flags[PERFC_PROFILE_WALL],
                           "Sample the stacks of running and blocked threads"),
        { "alloc", 0, 0, G_OPTION_ARG_NONE, &flags[PERFC_PROFILE_ALLOC],
          "Sample allocations, with their types and stacks", nullptr },
        { "duration", 'd', 0, G_OPTION_ARG_FILENAME, &duration,
          "How long to record (default " G_STRINGIFY (DEFAULT_SECONDS) " seconds)", "TIME" },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write this file, by default a JSON report",
          "FILE" },
        { "format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name, "One of:" PERFC_FORMAT_NAMES, "FORMAT" },
        PERFC_LINES_OPTION (&adds_lines),
        { "quiet", 'q', 0, G_OPTION_ARG_NONE, &is_quiet, "Show no progress; warnings and errors remain",
          nullptr },
        G_OPTION_ENTRY_NULL,
    };
    g_auto (GStrv) target = perfc_command_parse (&perfc_record_command, arguments, entries, PERFC_OPERANDS_ONE);
    if (!target)
        return PERFC_EXIT_USAGE;

    /* Whatever would keep the result from being delivered is found before the wait. */
    g_autoptr (GError) error = nullptr;
    PerfcRecordingOptions options = { DEFAULT_SECONDS * PERFC_SECOND };
    const PerfcFormat *format =
        perfc_format_choose (perfc_formats, format_name || !output ? format_name : "json", output, &error);
    if (!format || !choose_levels (arguments, flags, options.levels, &error) ||
        !perfc_seconds_parse ("--duration", duration, &options.duration_ns, &error) ||
        (output && !perfc_command_check_writable (output, &error)))
        return perfc_command_fail (error);

    g_autoptr (PerfcSnapshot) snapshot = record_target (target[0], &options, is_quiet, &error);
    if (snapshot)
        perfc_symbolize_snapshot (snapshot, adds_lines);
    g_autoptr (GString) out = g_string_new (nullptr);
    if (snapshot && format == &perfc_text_format)
        perfc_recording_append (out, snapshot);
    else if (!snapshot || !perfc_format_append (format, out, snapshot, PERFC_SUBJECT_ANY, &error))
        return perfc_command_fail (error);
    return perfc_command_emit (out, output);
}

const PerfcCommand perfc_record_command = { "record", "PID|NAME", "Profile a running process, with no restart",
                                            run };
