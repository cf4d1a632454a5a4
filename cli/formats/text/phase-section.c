#include "cli/analysis/moments.h"
#include "cli/analysis/select-profiles.h"
#include "cli/formats/text/row-limit.h"
#include "cli/formats/text/timeline-sections.h"
#include "counters/base/text.h"
#include "counters/report/sites.h"

constexpr int MAX_PASSES = 3;
constexpr int MAX_CAUSES = 3;

static void
append_totals (GString *out, const PerfcPhase *phase, bool is_selected)
{
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rrrl");
    perfc_grid_add_all (grid, "total", "mean", "worst", "metric", nullptr);
    for (int i = 0; i < PERFC_N_PHASE_METRICS; i++) {
        const PerfcMetricInfo *info = &perfc_metrics[perfc_phase_metrics[i].metric];
        int64_t total = phase->totals[i];
        int64_t mean = total >= 0 && phase->count > 0 ? total / phase->count : PERFC_UNKNOWN;
        if (total != 0) /* The mean of a count is mostly a fraction, and says little. */
            perfc_grid_add_all (grid, perfc_label (total, info->unit).text,
                                info->unit == PERFC_UNIT_COUNT ? "" : perfc_label (mean, info->unit).text,
                                perfc_label (phase->worst[i], info->unit).text, info->name, nullptr);
    }
    perfc_text_line (g_string_append_c (out, '\n'), "Phase %s (%s pass%s%s)", phase->name,
                     perfc_count (phase->count).text, phase->count == 1 ? "" : "es",
                     is_selected ? " in the whole run" : "");
    perfc_grid_append (grid, out, 2);
    if (phase->count <= 1 || !perfc_is_known (phase->percentiles_ns[0]))
        return;
    for (int i = 0; i < PERFC_N_PERCENTILES; i++)
        g_string_append_printf (out, "%s%s %s", i == 0 ? "  Wall time: " : ", ",
                                perfc_phase_percentiles[i].name,
                                perfc_duration (phase->percentiles_ns[i]).text);
    g_string_append_c (out, '\n');
}

static void
add_intervals (PerfcGrid *grid, const PerfcSnapshot *snapshot, PerfcIntervalKind kind,
               const PerfcTimeFilter *filter)
{
    static const char *const labels[PERFC_N_INTERVAL_KINDS] = { "pause", "lock wait", "compile" };
    g_autoptr (GArray) intervals = perfc_rank_intervals (snapshot, kind, filter);
    for (guint i = 0; i < MIN (intervals->len, perfc_text_get_row_limit (MAX_CAUSES)); i++) {
        const PerfcTimedInterval *interval = &g_array_index (intervals, PerfcTimedInterval, i);
        g_autofree char *text =
            g_strdup_printf ("%s%s%s into the pass", interval->name, *interval->name ? ", " : "",
                             perfc_duration (perfc_excess (interval->start_ns, filter->from_ns)).text);
        perfc_grid_add_all (grid, labels[kind], perfc_duration (interval->duration_ns).text, text, nullptr);
    }
}

static void
add_samples (PerfcGrid *grid, const PerfcProfiles *profiles, PerfcProfileKind kind,
             const PerfcTimeFilter *filter)
{
    const PerfcProfileKindInfo *info = &perfc_profile_kinds[kind];
    g_autoptr (GArray) sites = perfc_rank_event_sites (profiles, kind, filter, perfc_name_site);
    for (guint i = 0; i < MIN (sites->len, perfc_text_get_row_limit (MAX_CAUSES)); i++) {
        const PerfcRow *site = perfc_rows_at (sites, i);
        g_autofree char *text =
            g_strdup_printf ("%s%s%s (%s sample%s)", site->detail, *site->detail ? " in " : "", site->name,
                             perfc_count (site->values[1]).text, site->values[1] == 1 ? "" : "s");
        perfc_grid_add_all (grid, info->name, perfc_label (site->values[0], info->unit).text, text, nullptr);
    }
}

static void
append_causes (GString *out, const PerfcSnapshot *snapshot, const PerfcWorstPass *pass)
{
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("lrl");
    g_auto (PerfcTimeFilter) filter = perfc_time_filter_create_for_pass (pass);
    for (const PerfcNestedPhase *nested = pass->nested;
         nested < pass->nested + PERFC_MAX_NESTED_PHASES && nested->count > 0; nested++) {
        g_autofree char *text =
            g_strdup_printf ("%s (%s%s pass%s)", nested->name, pass->is_nested_complete ? "" : "at least ",
                             perfc_count (nested->count).text, nested->count == 1 ? "" : "es");
        perfc_grid_add_all (grid, "phase", perfc_duration (nested->wall_ns).text, text, nullptr);
    }
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        add_samples (grid, &snapshot->profiles, kind, &filter);
    for (PerfcIntervalKind kind = 0; kind < PERFC_N_INTERVAL_KINDS; kind++)
        add_intervals (grid, snapshot, kind, &filter);
    for (int i = 1; i < PERFC_N_PHASE_METRICS; i++) {
        const PerfcMetricInfo *info = &perfc_metrics[perfc_phase_metrics[i].metric];
        if (pass->gains[i] > 0)
            perfc_grid_add_all (grid, "total", perfc_label (pass->gains[i], info->unit).text, info->name,
                                nullptr);
    }
    perfc_grid_append (grid, out, 4);
}

void
perfc_phase_append (GString *out, const PerfcSnapshot *snapshot, guint phase, bool explains)
{
    const PerfcPhase *totals = &g_array_index (snapshot->phases.totals, PerfcPhase, phase);
    append_totals (out, totals, snapshot->selection.is_active);
    guint shown_count = 0, limit = perfc_text_get_row_limit (explains ? PERFC_N_WORST_PASSES : MAX_PASSES);
    for (guint i = 0; i < snapshot->phases.worst_passes->len && shown_count < limit; i++) {
        const PerfcWorstPass *pass = &g_array_index (snapshot->phases.worst_passes, PerfcWorstPass, i);
        if (pass->phase != phase || pass->ranking != PERFC_RANKING_WALL || (totals->count == 1 && !explains))
            continue;
        g_autofree char *thread = perfc_describe_thread (snapshot, pass->thread_id);
        if (shown_count++ == 0)
            g_string_append (out,
                             explains ? "\nSlowest passes\n" : "  Slowest passes, which --phase explains:\n");
        perfc_text_line (out, "  Pass %s took %s, at %s (%s) on %s", perfc_count (pass->index).text,
                         perfc_duration (pass->gains[0]).text,
                         perfc_duration (perfc_into_run (snapshot, pass->start_ns)).text,
                         perfc_format_clock_time (snapshot, pass->start_ns).text, thread);
        if (explains)
            append_causes (out, snapshot, pass);
    }
    if (explains && !snapshot->profiles.kinds[PERFC_PROFILE_CPU].is_recorded)
        g_string_append (
            out, "  For the methods inside a pass, run with \"perfc run --cpu\" or the module's option cpu.\n");
}
