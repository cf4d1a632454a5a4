/* The figures as github-action-benchmark reads them with "tool: customSmallerIsBetter". */
#include "cli/gate/outputs.h"
#include "counters/report/report.h"

void
perfc_verdict_append_benchmark (GString *out, const PerfcVerdict *verdict)
{
    g_autoptr (json_t) list = json_array ();
    g_autoptr (GHashTable) listed = g_hash_table_new (g_str_hash, g_str_equal);
    for (guint i = 0; i < verdict->findings->len; i++) {
        const PerfcFinding *finding = verdict->findings->pdata[i];
        if (perfc_is_known (finding->after) && g_hash_table_add (listed, finding->figure))
            json_array_append_new (list, json_pack ("{ss ss so}", "name", finding->figure, "unit",
                                                    perfc_unit_name (finding->unit), "value",
                                                    json_integer (finding->after)));
    }
    perfc_json_append (out, list);
}
