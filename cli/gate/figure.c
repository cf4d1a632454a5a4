#include "cli/gate/figure.h"

#include <string.h>

#include "counters/base/file.h"
#include "counters/model/phases.h"

constexpr int LONGEST_NAME = 64;

/* The fewest edits that turn @typed into some part of @name. */
static size_t
distance (const char *typed, const char *name)
{
    size_t length = strnlen (name, LONGEST_NAME), row[LONGEST_NAME + 1] = {};
    for (size_t i = 0; i < LONGEST_NAME && typed[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (typed[i] != name[j - 1]), skipped = MIN (row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN (replaced, skipped);
        }
    }
    size_t least = row[0];
    for (size_t j = 1; j <= length; j++)
        least = MIN (least, row[j]);
    return least;
}

/* Among equally near names, the shortest has the least left over. */
static bool
refuse (const char *typed, GError **error)
{
    const char *best = perfc_metrics[0].name;
    for (PerfcMetric metric = 1; metric < PERFC_N_METRICS; metric++) {
        const char *name = perfc_metrics[metric].name;
        size_t edits = distance (typed, name), fewest = distance (typed, best);
        if (edits < fewest || (edits == fewest && strlen (name) < strlen (best)))
            best = name;
    }
    if (distance (typed, best) * 2 < strlen (typed))
        return perfc_fail (error, PERFC_ERROR_USAGE, "there is no metric \"%s\"; did you mean \"%s\"?", typed,
                           best);
    return perfc_fail (error, PERFC_ERROR_USAGE, "there is no metric \"%s\"; \"perfc metrics\" lists them",
                       typed);
}

static bool
refuse_in_phase (const char *metric, GError **error)
{
    g_autoptr (GString) names = g_string_new (PERFC_FIGURE_COUNT);
    for (int i = 0; i < PERFC_N_PHASE_METRICS; i++)
        g_string_append_printf (names, ", %s", perfc_metrics[perfc_phase_metrics[i].metric].name);
    return perfc_fail (error, PERFC_ERROR_USAGE, "a phase does not record %s; it has %s", metric, names->str);
}

/* The length of a prefix such as "p99.", or 0. */
static size_t
measure_percentile_prefix (const char *text)
{
    for (int i = 0; i < PERFC_N_PERCENTILES; i++) {
        size_t length = strlen (perfc_phase_percentiles[i].name);
        if (g_str_has_prefix (text, perfc_phase_percentiles[i].name) && text[length] == '.')
            return length + 1;
    }
    return 0;
}

bool
perfc_figure_parse (PerfcFigure *self, const char *text, GError **error)
{
    const char *colon = strrchr (text, ':'); /* A phase's name may have colons of its own. */
    g_autofree char *phase = colon ? g_strstrip (g_strndup (text, (size_t) (colon - text))) : nullptr;
    g_autofree char *rest = g_strstrip (g_ascii_strdown (colon ? colon + 1 : text, -1));
    *self = (PerfcFigure){ .metric = PERFC_METRIC_NONE, .unit = PERFC_UNIT_COUNT };
    if (phase && !*phase)
        return perfc_fail (error, PERFC_ERROR_USAGE, "the name of the phase is missing");
    if (phase && strlen (phase) >= PERFC_PHASE_NAME_SIZE)
        return perfc_fail (error, PERFC_ERROR_USAGE,
                           "only the first %d bytes of a phase's name are recorded; give just those",
                           PERFC_PHASE_NAME_SIZE - 1);
    if (!phase || strcmp (rest, PERFC_FIGURE_COUNT) != 0) {
        size_t percentile_length = phase ? measure_percentile_prefix (rest) : 0;
        const char *metric =
            rest + (phase && g_str_has_prefix (rest, PERFC_FIGURE_WORST) ? strlen (PERFC_FIGURE_WORST)
                                                                         : percentile_length);
        self->metric = perfc_metric_find (metric);
        if (self->metric == PERFC_METRIC_NONE)
            return refuse (metric, error);
        if (phase && perfc_phase_metric_position (self->metric) < 0)
            return refuse_in_phase (metric, error);
        if (percentile_length > 0 && self->metric != PERFC_METRIC_PROCESS_WALL_NS)
            return perfc_fail (error, PERFC_ERROR_USAGE,
                               "a phase has percentiles of process.wall_ns only, not of %s", metric);
        self->unit = perfc_metrics[self->metric].unit;
    }
    self->name = phase ? g_strconcat (phase, ":", rest, nullptr) : g_strdup (rest);
    self->phase = g_steal_pointer (&phase);
    return true;
}

void
perfc_figure_clear (PerfcFigure *self)
{
    g_clear_pointer (&self->name, g_free);
    g_clear_pointer (&self->phase, g_free);
}
