/* Runs a command again and again for "perfc bench" and "perfc check". */
#pragma once

#include "cli/base/call-options.h"
#include "cli/gate/runs.h"

constexpr guint PERFC_MAX_PEAK_HEAP_RUNS = 3;

typedef struct {
    /* From the command line. */
    char *runs_text;
    char *timeout_text;
    gboolean alloc;
    gboolean counts_calls;

    char *call_filter; /* null unless calls are counted */
    guint n_runs;      /* of each command; 0 if the user left it open */
    int64_t timeout_ns;
    guint n_planned; /* of all commands, for the progress line */
    guint n_done;
    bool measures_reference; /* around each run; for runs that are not interleaved */
} PerfcSeries;

/* clang-format off */
#define PERFC_SERIES_OPTIONS(series, runs_help)                                                                \
    { "runs", 'n', 0, G_OPTION_ARG_FILENAME, &(series).runs_text, runs_help, "N" },                            \
    { "timeout", 0, 0, G_OPTION_ARG_FILENAME, &(series).timeout_text,                                          \
      "End a run that takes longer, such as 90s or 5min", "TIME" },                                            \
    { "alloc", 0, 0, G_OPTION_ARG_NONE, &(series).alloc, "Also record allocations by type, which is slower", nullptr }, \
    PERFC_CALLS_OPTION (&(series).counts_calls, "Also count calls by method, in further runs")
/* clang-format on */

/* Call this after @arguments have been parsed into options and @operands. */
bool perfc_series_prepare (PerfcSeries *self, char **arguments, char **operands, GError **error);
void perfc_series_clear (PerfcSeries *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PerfcSeries, perfc_series_clear)

/* Adds a run of @command to @runs. If it goes wrong, this shows the end of its output, spoils @runs and returns
 * false. If it was interrupted, this ends the process with the same signal. */
bool perfc_series_run (PerfcSeries *self, char **command, PerfcRuns *runs);

/* Runs @command once more, with forced collections, and adds only its peak live heap to @runs. If that fails,
 * this sets the instrumented_problem of @runs and returns false. */
bool perfc_series_measure_peak_heap (PerfcSeries *self, char **command, PerfcRuns *runs);

/* The same with calls traced, for its call counts and calls_problem. */
bool perfc_series_count_calls (PerfcSeries *self, char **command, PerfcRuns *runs);

/* Runs @command once more with @module_options, and returns its snapshot, or null if the run failed. */
PerfcSnapshot *perfc_series_profile (PerfcSeries *self, char **command, const char *module_options);
