#include "cli/formats/html/view.h"

#include "cli/analysis/folding.h"
#include "cli/analysis/moments.h"
#include "cli/analysis/timeline.h"
#include "cli/formats/html/headlines.h"
#include "counters/model/members.h"
#include "counters/report/attribution.h"
#include "counters/report/growth.h"

static json_t *
list_metrics (void)
{
    json_t *metrics = json_object ();
    for (const PerfcMetricInfo *info = perfc_metrics; info < perfc_metrics + PERFC_N_METRICS; info++)
        json_object_set_new (metrics, info->name,
                             json_pack ("{ss ss}", "unit", perfc_unit_name (info->unit), "help", info->help));
    return metrics;
}

static json_t *
list_tables (void)
{
    json_t *tables = json_array ();
    for (const PerfcTableInfo *info = perfc_tables; info < perfc_tables + PERFC_N_TABLES; info++) {
        json_t *columns = json_array ();
        for (const PerfcColumnInfo *column = info->columns; column->key; column++)
            json_array_append_new (
                columns, json_pack ("{ss ss}", "key", column->key, "unit", perfc_unit_name (column->unit)));
        json_array_append_new (tables, json_pack ("{ss ss ss ss ss? so}", "title", info->title, "family",
                                                  info->family, "key", info->key, "name", info->name_key,
                                                  "detail", info->detail_key, "columns", columns));
    }
    return tables;
}

static json_t *
list_kinds (void)
{
    json_t *kinds = json_object ();
    for (PerfcKind kind = PERFC_KIND_EPHEMERAL; kind < PERFC_N_PAUSE_KINDS; kind++)
        json_object_set_new (kinds, perfc_kind_name (kind), json_string (perfc_kind_label (kind)));
    return kinds;
}

static json_t *
list_profile_kinds (void)
{
    json_t *kinds = json_array ();
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        const PerfcProfileKindInfo *info = &perfc_profile_kinds[kind];
        json_array_append_new (kinds, json_pack ("{ss ss ss ss ss? ss ss}", "key", info->report_key, "heading",
                                                 info->heading ? info->heading : info->title, "title",
                                                 info->title, "unit", perfc_unit_name (info->unit),
                                                 "type_prefix", info->type_prefix, "weight_key",
                                                 info->keys.weight, "count_key", info->keys.count));
    }
    return kinds;
}

static json_t *
list_growth (const PerfcSnapshot *snapshot)
{
    json_t *list = json_array ();
    for (PerfcGrowthSubject subject = 0; subject < PERFC_N_GROWTH_SERIES; subject++) {
        PerfcGrowthSeries series = perfc_growth_get_series (snapshot, subject);
        json_array_append_new (list, json_pack ("{ss ss sb}", "title", series.title, "metric",
                                                perfc_metrics[series.metric].name, "growing",
                                                series.gain > 0 && !snapshot->selection.is_range));
    }
    return list;
}

static json_t *
list_stops (const PerfcSnapshot *snapshot)
{
    json_t *list = json_array ();
    g_autoptr (GArray) stops = perfc_timeline_stops (snapshot);
    for (guint i = 0; i < stops->len; i++)
        json_array_append_new (
            list,
            perfc_members_to_json (perfc_pause_members, &g_array_index (stops, PerfcTimelineStop, i).pause));
    return list;
}

static json_t *
process_to_json (const PerfcSnapshot *snapshot)
{
    g_autofree char *explanation = perfc_growth_explain (snapshot);
    return json_pack ("{so so so so ss? so so so}", "folded", perfc_folding_to_json (&snapshot->profiles),
                      "program_methods", perfc_program_methods_to_json (&snapshot->profiles), "findings",
                      perfc_headlines_to_json (snapshot), "growth", list_growth (snapshot),
                      "growth_explanation", explanation, "stops", list_stops (snapshot), "complete_since_ns",
                      perfc_figure_to_json (perfc_timeline_complete_since (snapshot)), "last_seen_unix_ns",
                      perfc_figure_to_json (perfc_last_seen (snapshot)));
}

json_t *
perfc_view_to_json (const PerfcSnapshot *snapshot)
{
    json_t *processes = json_pack ("[o]", process_to_json (snapshot));
    for (guint i = 0; i < snapshot->others->len; i++)
        json_array_append_new (processes, process_to_json (snapshot->others->pdata[i]));
    return json_pack ("{so so so so so}", "metrics", list_metrics (), "tables", list_tables (), "kinds",
                      list_kinds (), "profile_kinds", list_profile_kinds (), "processes", processes);
}
