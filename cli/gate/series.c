#include "cli/gate/series.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/base/amount.h"
#include "cli/gate/reference.h"
#include "cli/gate/statistics.h"
#include "cli/process/launch.h"
#include "counters/base/file.h"
#include "counters/base/text.h"
#include "counters/base/units.h"

constexpr int LINES_SHOWN = 20;

bool
perfc_series_prepare (PerfcSeries *self, char **arguments, char **operands, GError **error)
{
    guint64 count = 0;
    if (self->runs_text &&
        !g_ascii_string_to_unsigned (self->runs_text, 10, 1, PERFC_MAX_RUNS, &count, nullptr))
        return perfc_fail (error, PERFC_ERROR_USAGE, "--runs needs a number from 1 to %d, not \"%s\"",
                           PERFC_MAX_RUNS, self->runs_text);
    self->n_runs = (guint) count;
    self->call_filter =
        self->counts_calls ? perfc_call_options_read_filter (arguments, operands, error) : nullptr;
    if (self->counts_calls && !self->call_filter)
        return false;
    return perfc_seconds_parse ("--timeout", self->timeout_text, &self->timeout_ns, error);
}

void
perfc_series_clear (PerfcSeries *self)
{
    g_free (self->runs_text);
    g_free (self->timeout_text);
    g_free (self->call_filter);
}

static void
show_progress (const PerfcSeries *self, bool running)
{
    if (!isatty (STDERR_FILENO))
        return;
    g_autoptr (GString) line = g_string_new (nullptr);
    g_string_printf (line, "perfc: run %u of %u", self->n_done + 1, self->n_planned);
    if (!running)
        memset (line->str, ' ', line->len);
    perfc_file_write_fd (STDERR_FILENO, g_string_append (g_string_prepend_c (line, '\r'), running ? "" : "\r"));
}

static void
show_last_output (char *output)
{
    if (!output || !*g_strchomp (output))
        return;
    g_auto (GStrv) lines = g_strsplit (g_strdelimit (output, "\t\r", ' '), "\n", -1);
    g_autoptr (GString) text = g_string_new (nullptr);
    guint count = g_strv_length (lines);
    for (guint i = count > LINES_SHOWN ? count - LINES_SHOWN : 0; i < count; i++)
        perfc_text_line (text, "  | %s", lines[i]);
    perfc_say ("the command's output ended with:");
    perfc_file_write_fd (STDERR_FILENO, text);
}

static void
take_outcome (const PerfcSeries *self, const PerfcOutcome *outcome, PerfcRuns *runs)
{
    guint number = runs->count + 1;
    if (outcome->timed_out)
        perfc_runs_spoil (runs, "run %u timed out after %s, and was ended", number,
                          perfc_duration (self->timeout_ns).text);
    else if (WIFSIGNALED (outcome->wait_status))
        perfc_runs_spoil (runs, "run %u died of signal %d (%s)", number, WTERMSIG (outcome->wait_status),
                          g_strsignal (WTERMSIG (outcome->wait_status)));
    else if (WEXITSTATUS (outcome->wait_status) != 0)
        perfc_runs_spoil (runs, "run %u failed with exit status %d", number,
                          WEXITSTATUS (outcome->wait_status));
    else if (outcome->n_lost > 0)
        perfc_runs_spoil (runs, "the record of a Mono process in run %u could not be read", number);
    else if (!outcome->snapshot)
        perfc_runs_spoil (
            runs, "the command started no Mono program, or cleared the environment that loads the module");
    else
        perfc_runs_add (runs, outcome->snapshot);
}

/* Returns the run's snapshot, or null if @runs have a problem. */
static PerfcSnapshot *
run_command (PerfcSeries *self, char **command, const char *module_options, PerfcRuns *runs)
{
    PerfcLaunch launch = { command, module_options, .unattended = true, .timeout_ns = self->timeout_ns };
    g_auto (PerfcOutcome) outcome;
    g_autoptr (GError) error = nullptr;
    self->n_planned = MAX (self->n_planned, self->n_done + 1);
    show_progress (self, true);
    bool launched = perfc_launch (&launch, &outcome, &error);
    show_progress (self, false);
    self->n_done++;
    if (outcome.interruption) {
        perfc_say ("interrupted; nothing was written");
        _exit (perfc_end_like (W_EXITCODE (0, outcome.interruption)));
    }
    if (launched)
        take_outcome (self, &outcome, runs);
    else
        perfc_runs_spoil (runs, "%s", error->message);
    if (runs->problem)
        show_last_output (outcome.last_output);
    return runs->problem ? nullptr : g_steal_pointer (&outcome.snapshot);
}

bool
perfc_series_run (PerfcSeries *self, char **command, PerfcRuns *runs)
{
    if (self->measures_reference && runs->count == 0)
        perfc_reference_measure (runs);
    g_autoptr (PerfcSnapshot) snapshot = run_command (self, command, self->alloc ? "alloc" : nullptr, runs);
    if (self->measures_reference)
        perfc_reference_measure (runs);
    return snapshot != nullptr;
}

/* The instrumentation may be what made the run fail, as by a timeout, so a failure leaves @runs valid. */
static bool
run_instrumented (PerfcSeries *self, char **command, const char *module_option, PerfcMetric metric,
                  PerfcRuns *runs)
{
    g_autoptr (PerfcRuns) instrumented = perfc_runs_new ();
    const char *name = perfc_metrics[metric].name;
    g_autoptr (PerfcSnapshot) snapshot = run_command (self, command, module_option, instrumented);
    const GArray *sample = snapshot ? perfc_runs_sample (instrumented, name) : nullptr;
    if (sample)
        perfc_runs_add_auxiliary_value (runs, name, perfc_sample_at (sample, 0));
    else
        runs->instrumented_problem = g_strdup_printf (
            "with the option %s, %s", module_option,
            instrumented->problem
                ? instrumented->problem
                : "a process did not measure it; that needs SGen, and perfc loaded at start-up");
    return sample != nullptr;
}

bool
perfc_series_measure_peak_heap (PerfcSeries *self, char **command, PerfcRuns *runs)
{
    return !runs->instrumented_problem &&
           run_instrumented (self, command, "peak-heap", PERFC_METRIC_GC_HEAP_PEAK_LIVE_BYTES, runs);
}

bool
perfc_series_count_calls (PerfcSeries *self, char **command, PerfcRuns *runs)
{
    g_autoptr (PerfcRuns) traced = perfc_runs_new ();
    g_autoptr (GString) module_options = g_string_new (nullptr);
    perfc_call_options_append (module_options, self->call_filter);
    g_autoptr (PerfcSnapshot) snapshot = run_command (self, command, module_options->str, traced);
    if (snapshot)
        perfc_runs_add_calls (runs, snapshot, self->call_filter);
    else
        runs->calls_problem = g_strdup_printf ("with calls traced, %s", traced->problem);
    return !runs->calls_problem;
}

PerfcSnapshot *
perfc_series_profile (PerfcSeries *self, char **command, const char *module_options)
{
    g_autoptr (PerfcRuns) profiled = perfc_runs_new ();
    return run_command (self, command, module_options, profiled);
}
