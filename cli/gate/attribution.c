#include "cli/gate/attribution.h"

#include <string.h>

#include "cli/diff/profile-diff.h"

constexpr int MAX_PROFILE_RUNS = 3;

typedef struct {
    PerfcMetric metric;
    PerfcProfileKind kind;
    const char *module_option;
} Source;

/* Of the metrics of one kind, only the first that failed is explained. */
static const Source sources[] = {
    { PERFC_METRIC_PROCESS_CPU_NS, PERFC_PROFILE_CPU, "cpu=2000" },
    { PERFC_METRIC_PROCESS_WALL_NS, PERFC_PROFILE_CPU, "cpu=2000" },
    { PERFC_METRIC_GC_ALLOCATED_BYTES, PERFC_PROFILE_ALLOC, "alloc=sampled" },
};

static PerfcFinding *
find_unexplained_regression (const PerfcVerdict *verdict, PerfcMetric metric)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        PerfcFinding *finding = verdict->findings->pdata[i];
        if (finding->status == PERFC_STATUS_REGRESSION && !finding->limit_operator &&
            (!finding->growth || finding->growth->len == 0) &&
            strcmp (finding->figure, perfc_metrics[metric].name) == 0)
            return finding;
    }
    return nullptr;
}

/* The sites that grew beyond sampling noise, for an average run. A site is a method of the program's, with the
 * framework and native code that it calls. */
static GArray *
list_grown_sites (const PerfcSnapshot *const runs[PERFC_N_SIDES], PerfcProfileKind kind, int run_count)
{
    g_autoptr (PerfcDiff) diff = perfc_diff_compare_profiles (runs, kind);
    g_autoptr (GPtrArray) rows = perfc_diff_rank_rows (diff, PERFC_DIFF_SITES);
    GArray *list = perfc_growth_list_new ();
    for (guint i = 0; i < rows->len; i++) {
        const PerfcDiffRow *row = rows->pdata[i];
        if (perfc_change_get_growth (&row->change) > 0 && !perfc_change_is_noise (&row->change))
            g_array_append_vals (list,
                                 &(PerfcGrowth){ g_strdup (row->name),
                                                 row->change.weights[PERFC_SIDE_OLD] / run_count,
                                                 row->change.weights[PERFC_SIDE_NEW] / run_count },
                                 1);
    }
    perfc_growth_list_keep_largest (list);
    return list;
}

/* Adds the processes of another run of @command to @sum, as its others. */
static bool
add_profiled_run (PerfcSnapshot *sum, PerfcSeries *series, char **command, const char *module_option)
{
    PerfcSnapshot *run = perfc_series_profile (series, command, module_option);
    if (!run)
        return false;
    while (run->others->len > 0)
        g_ptr_array_add (sum->others, g_ptr_array_steal_index_fast (run->others, 0));
    g_ptr_array_add (sum->others, run);
    return true;
}

/* A short program gives few samples, so it is run again while nothing stands out. */
static void
attribute_regression (PerfcFinding *finding, const Source *source, PerfcSeries *series,
                      char **const commands[PERFC_N_SIDES])
{
    g_autoptr (PerfcSnapshot) old_sum = perfc_snapshot_new (), new_sum = perfc_snapshot_new ();
    for (int count = 1; count <= MAX_PROFILE_RUNS && (!finding->growth || finding->growth->len == 0); count++) {
        if (!add_profiled_run (old_sum, series, commands[PERFC_SIDE_OLD], source->module_option) ||
            !add_profiled_run (new_sum, series, commands[PERFC_SIDE_NEW], source->module_option))
            return;
        g_clear_pointer (&finding->growth, g_array_unref);
        finding->growth = list_grown_sites ((const PerfcSnapshot *[]){ old_sum, new_sum }, source->kind, count);
    }
    if (!finding->note)
        finding->note = g_strdup_printf (
            "in a sampled profile of %s, %s", perfc_profile_kinds[source->kind].title,
            finding->growth->len > 0 ? "these methods grew:" : "no method grew beyond the noise");
}

void
perfc_attribute_regressions (PerfcVerdict *verdict, PerfcSeries *series, char **const commands[PERFC_N_SIDES])
{
    bool is_profiled[PERFC_N_PROFILE_KINDS] = {};
    for (const Source *source = sources; source < sources + G_N_ELEMENTS (sources); source++) {
        PerfcFinding *finding = find_unexplained_regression (verdict, source->metric);
        if (finding && !is_profiled[source->kind])
            attribute_regression (finding, source, series, commands);
        is_profiled[source->kind] |= finding != nullptr;
    }
}
