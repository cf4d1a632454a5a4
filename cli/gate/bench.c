#include <unistd.h>

#include "cli/base/command.h"
#include "cli/gate/baseline.h"
#include "cli/gate/floors.h"
#include "cli/gate/series.h"
#include "cli/gate/statistics.h"
#include "cli/gate/verdict.h"
#include "counters/base/file.h"
#include "counters/base/text.h"

#define DEFAULT_RUNS 5

static void
add_row (PerfcGrid *grid, const PerfcMetricInfo *info, const GArray *sample)
{
    perfc_grid_add (grid, info->name);
    perfc_grid_add (grid, perfc_label (sample ? perfc_sample_median (sample) : PERFC_UNKNOWN, info->unit).text);
    perfc_grid_add (grid, perfc_label (sample ? perfc_sample_spread (sample) : PERFC_UNKNOWN, info->unit).text);
}

static void
summarize (const PerfcRuns *runs, const char *output)
{
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("lrr");
    perfc_grid_add_all (grid, "metric", "median", "spread", nullptr);
    for (const PerfcFloor *floor = perfc_floors; floor->metric != PERFC_METRIC_NONE; floor++)
        add_row (grid, &perfc_metrics[floor->metric],
                 perfc_runs_sample (runs, perfc_metrics[floor->metric].name));
    const PerfcMetricInfo *calls_info = &perfc_metrics[PERFC_METRIC_CALLS_COUNT];
    if (runs->calls)
        add_row (grid, calls_info, perfc_runs_sample (runs, calls_info->name));
    g_autoptr (GString) text = g_string_new (nullptr);
    perfc_text_line (text, "perfc bench: %u run%s saved in %s", runs->count, runs->count == 1 ? "" : "s",
                     output);
    perfc_grid_append (grid, g_string_append_c (text, '\n'), 2);
    perfc_file_write_fd (STDERR_FILENO, text);
}

static int
record (PerfcSeries *series, char **command, const char *output)
{
    g_autoptr (PerfcRuns) runs = perfc_runs_new ();
    g_autofree char *line = g_strjoinv (" ", command);
    runs->command = g_utf8_make_valid (line, -1);
    guint run_count = series->n_runs ? series->n_runs : DEFAULT_RUNS;
    series->n_planned = run_count + MIN (run_count, PERFC_MAX_PEAK_HEAP_RUNS);
    series->measures_reference = true;
    while (runs->count < run_count)
        if (!perfc_series_run (series, command, runs)) {
            perfc_say ("%s; %s was not written", runs->problem, output);
            return PERFC_EXIT_NO_VERDICT;
        }
    while (series->n_done < series->n_planned && perfc_series_measure_peak_heap (series, command, runs))
        continue;
    if (runs->instrumented_problem)
        perfc_say ("a measurement of the peak live heap failed: %s", runs->instrumented_problem);
    series->n_planned = series->n_done + run_count;
    for (guint count = 0; series->call_filter && count < run_count; count++)
        if (!perfc_series_count_calls (series, command, runs)) {
            perfc_say ("calls could not be counted: %s; %s was not written", runs->calls_problem, output);
            return PERFC_EXIT_NO_VERDICT;
        }
    g_autoptr (GString) text = g_string_new (nullptr);
    perfc_baseline_append (text, runs);
    int status = perfc_command_emit (text, output);
    if (status == 0)
        summarize (runs, output);
    return status;
}

static int
run (char **arguments)
{
    g_autofree char *output = nullptr;
    g_auto (PerfcSeries) series = {};
    const GOptionEntry options[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The baseline to write, if every run succeeds",
          "FILE" },
        PERFC_SERIES_OPTIONS (series, "How many runs (default " G_STRINGIFY (DEFAULT_RUNS) ")"),
        G_OPTION_ENTRY_NULL,
    };
    g_auto (GStrv) command =
        perfc_command_parse (&perfc_bench_command, arguments, options, PERFC_OPERANDS_PROGRAM);
    if (!command)
        return PERFC_EXIT_USAGE;
    if (!output) {
        perfc_say ("name the baseline to write with -o FILE; see \"perfc bench --help\"");
        return PERFC_EXIT_USAGE;
    }
    g_autoptr (GError) error = nullptr;
    if (!perfc_series_prepare (&series, arguments, command, &error) ||
        !perfc_command_check_writable (output, &error))
        return perfc_command_fail (error);
    return record (&series, command, output);
}

const PerfcCommand perfc_bench_command = { "bench", "-o FILE -- COMMAND...",
                                           "Record several runs as a baseline for \"perfc check\"", run };
