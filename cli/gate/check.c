#include <string.h>

#include "cli/base/command.h"
#include "cli/gate/attribution.h"
#include "cli/gate/baseline.h"
#include "cli/gate/judge.h"
#include "cli/gate/looks.h"
#include "cli/gate/outputs.h"
#include "cli/gate/series.h"
#include "cli/gate/statistics.h"
#include "counters/base/file.h"

constexpr int DEFAULT_RUNS = 3;
constexpr int MAX_CALL_COUNT_RUNS = 3;

typedef struct {
    char *baseline;
    char *against;
    GStrv limits;
    GStrv budgets;
    PerfcSeries series;
    PerfcOutputs outputs;
    GStrv operands;
    char *old_command[4]; /* a shell that runs @against */
    bool has_command;     /* or else the one operand is a file */
} Call;

static void
call_clear (Call *call)
{
    g_free (call->baseline);
    g_free (call->against);
    g_strfreev (call->limits);
    g_strfreev (call->budgets);
    perfc_series_clear (&call->series);
    perfc_outputs_clear (&call->outputs);
    g_strfreev (call->operands);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Call, call_clear)

static bool
parse_call (Call *call, char **arguments)
{
    const GOptionEntry options[] = {
        { "baseline", 'b', 0, G_OPTION_ARG_FILENAME, &call->baseline,
          "Compare with this baseline or saved report", "FILE" },
        { "against", 0, 0, G_OPTION_ARG_FILENAME, &call->against,
          "Compare with this shell command, run in turn; gates times too", "'OLD COMMAND'" },
        { "limit", 'l', 0, G_OPTION_ARG_FILENAME_ARRAY, &call->limits,
          "A limit or a tolerance, such as 'gc.pause.max_ns<=5ms' or 'jit.methods<=+5%'", "RULE" },
        { "budget", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call->budgets,
          "Read limits and tolerances from this file", "FILE" },
        PERFC_SERIES_OPTIONS (call->series,
                              "How many runs (default 3; with --against, 8 to 80 as the noise requires)"),
        { "format", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &call->outputs.formats,
          "One of: " PERFC_OUTPUT_FORMATS, "FORMAT" },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &call->outputs.paths,
          "Write that format to this file; the pair may be repeated", "FILE" },
        G_OPTION_ENTRY_NULL,
    };
    call->has_command = g_strv_contains ((const char *const *) arguments, "--");
    call->operands = perfc_command_parse (&perfc_check_command, arguments, options,
                                          call->has_command ? PERFC_OPERANDS_PROGRAM : PERFC_OPERANDS_ANY);
    memcpy (call->old_command, (char *[]){ (char *) "/bin/sh", (char *) "-c", call->against, nullptr },
            sizeof call->old_command);
    return call->operands != nullptr;
}

static const char *
find_misuse (const Call *call, char **arguments, const GPtrArray *budget)
{
    while (call->has_command && strcmp (*arguments++, "--") != 0)
        continue;
    if (g_strv_length (call->operands) != (call->has_command ? g_strv_length (arguments) : 1))
        return "give either one saved report to check, or \"--\" and then a command";
    if (call->baseline && call->against)
        return "--baseline and --against cannot be used together";
    if (!call->has_command && (call->against || call->series.runs_text))
        return "--against and --runs need a command to run, after \"--\"";
    bool has_limit = false;
    for (guint i = 0; i < budget->len; i++) {
        const PerfcRule *rule = budget->pdata[i];
        if (rule->kind == PERFC_RULE_TOLERANCE && !call->baseline && !call->against)
            return "a tolerance needs --baseline or --against to compare with";
        has_limit |= perfc_rule_is_limit (rule);
    }
    return has_limit || call->baseline || call->against
               ? nullptr
               : "there is nothing to check: give --baseline, --against, --limit or --budget";
}

static bool
spares_inputs (const Call *call, GError **error)
{
    for (char **output = call->outputs.paths; output && *output; output++) {
        if (!perfc_command_check_apart (*output, call->baseline, error) ||
            !perfc_command_check_apart (*output, call->has_command ? nullptr : call->operands[0], error))
            return false;
        for (char **budget = call->budgets; budget && *budget; budget++)
            if (!perfc_command_check_apart (*output, *budget, error))
                return false;
    }
    return true;
}

/* The command line comes last, so that its tolerances replace those of the files. */
static bool
prepare (Call *call, char **arguments, GPtrArray *budget, GError **error)
{
    for (char **path = call->budgets; path && *path; path++)
        if (!perfc_budget_add_file (budget, *path, error))
            return false;
    for (char **limit = call->limits; limit && *limit; limit++) {
        if (!perfc_budget_add_limit (budget, *limit, error))
            return false;
        /* A budget file may serve both kinds of check. */
        const PerfcRule *rule = budget->pdata[budget->len - 1];
        if (rule->kind == PERFC_RULE_TOLERANCE && rule->figure.unit == PERFC_UNIT_NS && !call->against)
            return perfc_fail (error, PERFC_ERROR_USAGE, "%s: a tolerance on a time needs --against", *limit);
    }
    const char *misuse = find_misuse (call, arguments, budget);
    if (misuse)
        return perfc_fail (error, PERFC_ERROR_USAGE, "%s; see \"perfc check --help\"", misuse);
    return perfc_series_prepare (&call->series, arguments, call->operands, error) &&
           perfc_outputs_check (&call->outputs, error) && spares_inputs (call, error);
}

static bool
run_old_command (Call *call, PerfcRuns *before, bool (*run_once) (PerfcSeries *, char **, PerfcRuns *))
{
    return run_once (&call->series, call->old_command, before);
}

/* Old, new, new, old: neither always goes first, and a steady drift falls on both alike. */
static void
run_in_turn (Call *call, PerfcRuns *before, PerfcRuns *after, guint n_runs)
{
    PerfcSeries *series = &call->series;
    series->n_planned = 2 * n_runs;
    for (bool sound = true;
         sound && series->n_done < series->n_planned && perfc_runs_are_comparable (before, after);)
        sound = (series->n_done + 1) % 4 < 2 ? run_old_command (call, before, perfc_series_run)
                                             : perfc_series_run (series, call->operands, after);
}

static bool
has_exceeded_peak_heap (const PerfcVerdict *verdict)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const PerfcFinding *finding = verdict->findings->pdata[i];
        if (finding->reason &&
            strcmp (finding->figure, perfc_metrics[PERFC_METRIC_GC_HEAP_PEAK_LIVE_BYTES].name) == 0)
            return true;
    }
    return false;
}

/* One run may be an outlier in either direction, so a pass takes two that agree within 2%. */
static bool
is_peak_heap_confirmed (const PerfcRuns *runs)
{
    const GArray *peaks = perfc_runs_sample (runs, perfc_metrics[PERFC_METRIC_GC_HEAP_PEAK_LIVE_BYTES].name);
    return peaks->len >= MIN (runs->count, 2) &&
           perfc_sample_most (peaks) - perfc_sample_least (peaks) <= perfc_sample_least (peaks) / 50;
}

static bool
has_exceeded_calls (const PerfcVerdict *verdict)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const PerfcFinding *finding = verdict->findings->pdata[i];
        if (finding->status == PERFC_STATUS_REGRESSION && g_str_has_prefix (finding->figure, "calls."))
            return true;
    }
    return false;
}

/* One run that passes is enough. A failure is confirmed by more, which show the counts that vary. A baseline
 * with call counts asks for them by itself, with its own filter. */
static void
count_calls (Call *call, const PerfcTrial *trial, PerfcRuns *before, PerfcRuns *after)
{
    PerfcSeries *series = &call->series;
    if (before && before->calls && (!series->call_filter || !*series->call_filter) &&
        (series->counts_calls || perfc_trial_needs_metric (trial, PERFC_METRIC_CALLS_COUNT))) {
        g_free (series->call_filter);
        series->call_filter = g_strdup (before->calls->filter ? before->calls->filter : "");
    }
    for (int count = 0; series->call_filter && count < MAX_CALL_COUNT_RUNS; count++) {
        bool measured = (!call->against || run_old_command (call, before, perfc_series_count_calls)) &&
                        perfc_series_count_calls (series, call->operands, after);
        g_autoptr (PerfcVerdict) verdict = perfc_judge (trial);
        if (!measured || !has_exceeded_calls (verdict))
            break;
    }
}

/* Adds the instrumented runs to @before and @after, which are the sides of @trial, and returns the final
 * verdict. Such runs are slow, so they are repeated only while the result is in doubt. */
static PerfcVerdict *
complete_trial (Call *call, const PerfcTrial *trial, PerfcRuns *before, PerfcRuns *after)
{
    g_autoptr (PerfcVerdict) verdict = perfc_judge (trial);
    /* With no finding, the ordinary runs failed. */
    if (!call->has_command || verdict->findings->len == 0)
        return g_steal_pointer (&verdict);
    count_calls (call, trial, before, after);
    perfc_verdict_free (verdict);
    verdict = perfc_judge (trial);
    bool needs_run = perfc_trial_needs_metric (trial, PERFC_METRIC_GC_HEAP_PEAK_LIVE_BYTES);
    for (guint count = 0; needs_run && count < PERFC_MAX_PEAK_HEAP_RUNS; count++) {
        bool measured = (!call->against || run_old_command (call, before, perfc_series_measure_peak_heap)) &&
                        perfc_series_measure_peak_heap (&call->series, call->operands, after);
        perfc_verdict_free (verdict);
        verdict = perfc_judge (trial);
        needs_run = measured && (has_exceeded_peak_heap (verdict) || !is_peak_heap_confirmed (after));
    }
    return g_steal_pointer (&verdict);
}

static PerfcVerdict *
check_interleaved (Call *call, const GPtrArray *budget)
{
    g_autoptr (PerfcRuns) before = perfc_runs_new (), after = perfc_runs_new ();
    PerfcTrial trial = { before, after, budget, .interleaved = true, .alpha = PERFC_ALPHA };
    if (call->series.n_runs)
        run_in_turn (call, before, after, call->series.n_runs);
    for (int index = 0; !call->series.n_runs; index++) {
        run_in_turn (call, before, after, perfc_looks[index].run_count);
        trial.alpha = perfc_looks[index].alpha;
        g_autoptr (PerfcVerdict) verdict = perfc_judge (&trial);
        if (perfc_look_is_final (index, verdict))
            break;
    }
    PerfcVerdict *verdict = complete_trial (call, &trial, before, after);
    perfc_attribute_regressions (verdict, &call->series, (char **const[]){ call->old_command, call->operands });
    return verdict;
}

static PerfcRuns *
run_alone (Call *call, const PerfcRuns *before)
{
    PerfcRuns *runs = perfc_runs_new ();
    call->series.n_planned = call->series.n_runs ? call->series.n_runs : DEFAULT_RUNS;
    call->series.measures_reference = before != nullptr;
    for (bool sound = !before || !before->problem; sound && runs->count < call->series.n_planned;)
        sound = perfc_series_run (&call->series, call->operands, runs) &&
                (!before || perfc_runs_are_comparable (before, runs));
    return runs;
}

static PerfcVerdict *
check_alone (Call *call, const GPtrArray *budget, GError **error)
{
    g_autoptr (PerfcRuns) before = call->baseline ? perfc_baseline_load (call->baseline, error) : nullptr;
    if (call->baseline && !before)
        return nullptr;
    g_autoptr (PerfcRuns) after =
        call->has_command ? run_alone (call, before) : perfc_baseline_load (call->operands[0], error);
    return after ? complete_trial (call, &(PerfcTrial){ before, after, budget, .alpha = PERFC_ALPHA }, before,
                                   after)
                 : nullptr;
}

static int
run (char **arguments)
{
    g_auto (Call) call = {};
    if (!parse_call (&call, arguments))
        return PERFC_EXIT_USAGE;
    g_autoptr (GError) error = nullptr;
    g_autoptr (GPtrArray) budget = perfc_budget_new ();
    if (!prepare (&call, arguments, budget, &error))
        return perfc_command_fail (error);
    g_autoptr (PerfcVerdict) verdict =
        call.against ? check_interleaved (&call, budget) : check_alone (&call, budget, &error);
    if (!verdict)
        return perfc_command_fail (error);
    int status = perfc_verdict_exit_status (verdict);
    return perfc_outputs_write (&call.outputs, verdict) || status != 0 ? status : PERFC_EXIT_USAGE;
}

const PerfcCommand perfc_check_command = {
    "check", "FILE | -- COMMAND...",
    "Gate on regressions: exit 0 pass, 1 regression, 2 wrong call, 3 no verdict", run
};
