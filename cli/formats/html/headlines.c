#include "cli/formats/html/headlines.h"

#include "cli/analysis/select.h"
#include "counters/report/findings.h"

static json_t *
describe_selection (const PerfcSnapshot *snapshot)
{
    g_autofree char *description = perfc_selection_describe (snapshot);
    g_auto (GStrv) gaps = perfc_selection_list_gaps (snapshot);
    g_autofree char *joined = g_strjoinv ("; ", gaps);
    return json_pack (
        "{ss so so sn}", "level", perfc_severity_get_name (PERFC_SEVERITY_WARNING), "title",
        json_sprintf ("Selection: %s", description), "text",
        json_sprintf ("The totals of phases cover the whole run%s%s.", *joined ? "; " : "", joined), "place");
}

json_t *
perfc_headlines_to_json (const PerfcSnapshot *snapshot)
{
    g_autoptr (PerfcFindings) findings = perfc_findings_compute (snapshot);
    json_t *list = json_array ();
    if (snapshot->selection.is_active)
        json_array_append_new (list, describe_selection (snapshot));
    for (guint i = 0; i < findings->len; i++) {
        const PerfcFinding *finding = perfc_findings_get (findings, i);
        json_array_append_new (
            list, json_pack ("{ss ss ss ss?}", "level", perfc_severity_get_name (finding->severity), "title",
                             finding->title, "text", finding->evidence, "place", finding->section));
    }
    return list;
}
