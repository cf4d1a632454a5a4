/* What the gate keeps of some runs of one command. It comes from running the command, from a baseline or from a
 * report, and nothing that judges it knows which. */
#pragma once

#include "cli/gate/call-counts.h"
#include "counters/report/report.h"

constexpr int PERFC_MAX_RUNS = 1000;

typedef struct {
    guint count;
    char *command;
    char *runtime; /* if the processes differ, a list; so too the next */
    char *gc;
    GHashTable *samples; /* by the name of a figure: its value in each run, or fewer if some were unknown */
    /* By name: values from outside the counted runs, in any number. They come from the reference workload, and
     * from instrumented runs, whose other figures are not true of the program. */
    GHashTable *auxiliary_samples;
    char *instrumented_problem; /* why an instrumented run gave no value, or null */
    PerfcCallCounts *calls;     /* null unless calls were counted */
    char *calls_problem;        /* why they could not be, or null */
    json_t *settings;           /* null if unknown */
    json_t *breakdown_sums;     /* over n_summed runs */
    guint n_summed;
    GHashTable *phase_sites; /* see phase-sites.h */
    int64_t unexamined;      /* the most in any run; see perfc_totals_unexamined */
    char *problem;           /* why the runs cannot be judged, or null */
} PerfcRuns;

PerfcRuns *perfc_runs_new (void);
void perfc_runs_free (PerfcRuns *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcRuns, perfc_runs_free)

/* Keeps the first problem. */
void perfc_runs_spoil (PerfcRuns *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Adds a run. One that failed, or has a process that did not exit, spoils them all. */
void perfc_runs_add (PerfcRuns *self, const PerfcSnapshot *snapshot);
void perfc_runs_add_value (PerfcRuns *self, const char *figure, int64_t value);
void perfc_runs_add_auxiliary_value (PerfcRuns *self, const char *figure, int64_t value);

/* Adds only the call counts of a run that was traced with @filter, which may be null if unknown. */
void perfc_runs_add_calls (PerfcRuns *self, const PerfcSnapshot *snapshot, const char *filter);

/* Null unless the figure is known in every run, or is auxiliary. */
const GArray *perfc_runs_sample (const PerfcRuns *self, const char *figure);

/* The names of the phases that ran at least once, as one text. */
char *perfc_runs_list_phases (const PerfcRuns *self);

/* False once the two are known to be from different runtimes or collectors. */
bool perfc_runs_are_comparable (const PerfcRuns *self, const PerfcRuns *other);

/* For an average run. */
json_t *perfc_runs_breakdowns (const PerfcRuns *self);
