#include "cli/gate/runs.h"

#include <stdlib.h>
#include <string.h>

#include "cli/gate/breakdown.h"
#include "cli/gate/figure.h"
#include "cli/gate/phase-sites.h"
#include "cli/gate/statistics.h"
#include "cli/gate/totals.h"

#define VALUE_SEPARATOR " | "

static json_t *
join_values (const char *listed, const char *value)
{
    g_autofree char *all = g_strconcat (value, listed ? VALUE_SEPARATOR : nullptr, listed, nullptr);
    g_auto (GStrv) values = g_strsplit (all, VALUE_SEPARATOR, -1);
    g_autoptr (GHashTable) distinct = g_hash_table_new (g_str_hash, g_str_equal);
    for (char **each = values; *each; each++)
        g_hash_table_add (distinct, *each);
    g_autoptr (GList) sorted = g_list_sort (g_hash_table_get_keys (distinct), (GCompareFunc) strcmp);
    g_autoptr (GString) joined = g_string_new (nullptr);
    for (const GList *each = sorted; each; each = each->next)
        g_string_append (g_string_append (joined, each->prev ? VALUE_SEPARATOR : ""), each->data);
    return json_string (joined->str);
}

/* Adds @process_settings, which may be null, to *@settings. Where processes differ, a setting lists all their
 * values. */
static void
merge_settings (json_t **settings, const json_t *process_settings)
{
    if (process_settings && !*settings)
        *settings = json_object ();
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *) process_settings, name, value)
    {
        json_object_set_new (
            *settings, name,
            join_values (json_string_value (json_object_get (*settings, name)), json_string_value (value)));
    }
}

PerfcRuns *
perfc_runs_new (void)
{
    PerfcRuns *self = g_new0 (PerfcRuns, 1);
    self->samples = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
    self->auxiliary_samples = g_hash_table_new_similar (self->samples);
    self->phase_sites = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
    self->breakdown_sums = json_object ();
    return self;
}

void
perfc_runs_free (PerfcRuns *self)
{
    g_free (self->command);
    g_free (self->runtime);
    g_free (self->gc);
    g_hash_table_unref (self->samples);
    g_hash_table_unref (self->auxiliary_samples);
    g_free (self->instrumented_problem);
    g_clear_pointer (&self->calls, perfc_call_counts_free);
    g_free (self->calls_problem);
    json_decref (self->settings);
    g_hash_table_unref (self->phase_sites);
    json_decref (self->breakdown_sums);
    g_free (self->problem);
    g_free (self);
}

void
perfc_runs_spoil (PerfcRuns *self, const char *format, ...)
{
    if (self->problem)
        return;
    va_list arguments;
    va_start (arguments, format);
    g_autofree char *problem = g_strdup_vprintf (format, arguments);
    va_end (arguments); /* NOLINT(clang-analyzer-security.VAList): it misses the va_start */
    self->problem = g_utf8_make_valid (problem, -1);
}

static void
append_value (GHashTable *samples, const char *figure, int64_t value)
{
    if (!perfc_is_known (value))
        return;
    GArray *sample = g_hash_table_lookup (samples, figure);
    if (!sample)
        g_hash_table_insert (samples, g_strdup (figure), sample = perfc_sample_new ());
    g_array_append_val (sample, value);
}

void
perfc_runs_add_value (PerfcRuns *self, const char *figure, int64_t value)
{
    append_value (self->samples, figure, value);
}

void
perfc_runs_add_auxiliary_value (PerfcRuns *self, const char *figure, int64_t value)
{
    append_value (self->auxiliary_samples, figure, value);
}

const GArray *
perfc_runs_sample (const PerfcRuns *self, const char *figure)
{
    const GArray *sample = g_hash_table_lookup (self->samples, figure);
    return sample && sample->len == self->count ? sample
                                                : g_hash_table_lookup (self->auxiliary_samples, figure);
}

json_t *
perfc_runs_breakdowns (const PerfcRuns *self)
{
    return perfc_breakdowns_mean (self->breakdown_sums, MAX (self->n_summed, 1));
}

static int
alphabetical (const void *first, const void *second)
{
    return strcmp (*(const char *const *) first, *(const char *const *) second);
}

static char *
list_set (GHashTable *set)
{
    guint count;
    g_autofree char **texts = (char **) g_hash_table_get_keys_as_array (set, &count);
    qsort (texts, count, sizeof *texts, alphabetical);
    return g_strjoinv (", ", texts);
}

char *
perfc_runs_list_phases (const PerfcRuns *self)
{
    g_autoptr (GHashTable) phases = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr (GList) figures = g_hash_table_get_keys (self->samples);
    for (const GList *figure = figures; figure; figure = figure->next)
        if (g_str_has_suffix (figure->data, ":" PERFC_FIGURE_COUNT))
            g_hash_table_add (
                phases, g_strndup (figure->data, strlen (figure->data) - strlen (":" PERFC_FIGURE_COUNT)));
    return list_set (phases);
}

bool
perfc_runs_are_comparable (const PerfcRuns *self, const PerfcRuns *other)
{
    return self->count == 0 || other->count == 0 ||
           (strcmp (self->runtime, other->runtime) == 0 && strcmp (self->gc, other->gc) == 0);
}

/* A late start misses the runtime's own start-up, which would pass for an improvement. */
static char *
describe_runtime (const PerfcProcess *process)
{
    return g_strconcat (*process->runtime ? process->runtime : "unknown",
                        process->partial ? " (profiled late)" : "", nullptr);
}

static char *
describe_gc (const PerfcProcess *process)
{
    return g_strdup (*process->gc ? process->gc : "unknown");
}

static void
keep_alike (PerfcRuns *self, char **kept, const GPtrArray *processes, char *(*describe) (const PerfcProcess *) )
{
    g_autoptr (GHashTable) distinct = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
    for (guint i = 0; i < processes->len; i++)
        g_hash_table_add (distinct, describe (&((const PerfcSnapshot *) processes->pdata[i])->process));
    g_autofree char *found = list_set (distinct);
    if (!*kept)
        *kept = g_steal_pointer (&found);
    else if (strcmp (*kept, found) != 0)
        perfc_runs_spoil (self, "one run was on %s and another on %s", *kept, found);
}

static void
expect_exit (PerfcRuns *self, const PerfcProcess *process)
{
    if (process->state != PERFC_STATE_EXITED)
        perfc_runs_spoil (self, "the Mono process \"%s\" %s, so its figures are incomplete", process->name,
                          process->state == PERFC_STATE_RUNNING
                              ? "was still running"
                              : "died (an unhandled exception, a crash, a signal, or no memory left)");
}

static void
add_phase_value (PerfcRuns *self, const PerfcPhase *phase, const char *prefix, const char *name, int64_t value)
{
    g_autofree char *figure = g_strconcat (phase->name, ":", prefix, name, nullptr);
    perfc_runs_add_value (self, figure, value);
}

static void
add_phases (PerfcRuns *self, const GPtrArray *processes)
{
    g_autoptr (GArray) phases = perfc_totals_phases (processes);
    for (guint i = 0; i < phases->len; i++) {
        const PerfcPhase *phase = &g_array_index (phases, PerfcPhase, i);
        add_phase_value (self, phase, "", PERFC_FIGURE_COUNT, phase->count);
        for (int index = 0; index < PERFC_N_PERCENTILES; index++)
            add_phase_value (self, phase, perfc_phase_percentiles[index].name, ".process.wall_ns",
                             phase->percentiles_ns[index]);
        for (int position = 0; position < PERFC_N_PHASE_METRICS; position++) {
            const char *metric = perfc_metrics[perfc_phase_metrics[position].metric].name;
            add_phase_value (self, phase, "", metric, phase->totals[position]);
            add_phase_value (self, phase, PERFC_FIGURE_WORST, metric, phase->worst[position]);
        }
    }
}

void
perfc_runs_add (PerfcRuns *self, const PerfcSnapshot *snapshot)
{
    g_autoptr (GPtrArray) processes = perfc_totals_processes (snapshot);
    self->count++;
    self->n_summed++;
    if (!self->command)
        self->command = g_strjoinv (" ", snapshot->command);
    for (guint i = 0; i < processes->len; i++) {
        const PerfcSnapshot *one = processes->pdata[i];
        expect_exit (self, &one->process);
        perfc_breakdowns_add (self->breakdown_sums, one);
        perfc_phase_sites_add (self->phase_sites, one);
        merge_settings (&self->settings, one->settings);
    }
    if (snapshot->exit_status > 0)
        perfc_runs_spoil (self, "the command failed with exit status %" G_GINT64_FORMAT, snapshot->exit_status);
    if (snapshot->n_lost > 0)
        perfc_runs_spoil (self, "the record of a Mono process that the command started is missing");
    keep_alike (self, &self->runtime, processes, describe_runtime);
    keep_alike (self, &self->gc, processes, describe_gc);
    for (PerfcMetric metric = 0; metric < PERFC_N_METRICS; metric++)
        perfc_runs_add_value (self, perfc_metrics[metric].name, perfc_totals_metric (processes, metric));
    add_phases (self, processes);
    int64_t unexamined = perfc_totals_unexamined (processes);
    self->unexamined = MAX (self->unexamined, unexamined);
}

void
perfc_runs_add_calls (PerfcRuns *self, const PerfcSnapshot *snapshot, const char *filter)
{
    g_autoptr (GPtrArray) processes = perfc_totals_processes (snapshot);
    int64_t call_count = perfc_totals_metric (processes, PERFC_METRIC_CALLS_COUNT);
    const char *problem =
        !perfc_is_known (call_count) ? "a process did not count them; that needs perfc loaded at start-up"
        : perfc_totals_metric (processes, PERFC_METRIC_CALLS_UNINSTRUMENTED) > 0
            ? "some methods ran from AOT images or were inlined by the interpreter, and so were not traced"
        : call_count == 0 ? "the filter selected no method that ran"
                          : nullptr;
    if (problem) {
        g_free (self->calls_problem);
        self->calls_problem = g_strdup (problem);
        return;
    }
    if (!self->calls)
        self->calls = perfc_call_counts_new (filter);
    perfc_call_counts_add_run (self->calls, processes);
    for (PerfcMetric metric = PERFC_METRIC_CALLS_COUNT; metric <= PERFC_METRIC_REMOTING_CROSS_DOMAIN_CALLS;
         metric++)
        perfc_runs_add_auxiliary_value (self, perfc_metrics[metric].name,
                                        perfc_totals_metric (processes, metric));
}
