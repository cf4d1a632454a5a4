/* The verdict as JSON. docs/gate.md describes the format. */
#include <math.h>

#include "cli/gate/outputs.h"
#include "cli/gate/wording.h"
#include "counters/model/members.h"
#include "counters/report/report.h"

static json_t *
status_to_json (PerfcStatus status)
{
    g_autofree char *name = g_strdelimit (g_strdup (perfc_status_name (status)), " ", '_');
    return json_string (name);
}

static json_t *
growth_to_json (const PerfcFinding *finding)
{
    json_t *list = json_array ();
    for (guint i = 0; finding->growth && i < finding->growth->len; i++) {
        const PerfcGrowth *growth = &g_array_index (finding->growth, PerfcGrowth, i);
        json_array_append_new (
            list, json_pack ("{ss so so}", "name", growth->name, "baseline",
                             perfc_figure_to_json (finding->limit_operator ? PERFC_UNKNOWN : growth->before),
                             "value", json_integer (growth->after)));
        if (growth->caller)
            json_object_set_new (json_array_get (list, i), "caller", json_string (growth->caller));
    }
    return list;
}

static json_t *
finding_to_json (const PerfcFinding *finding)
{
    json_t *rule =
        json_pack ("{ss ss so so}", "metric", finding->figure, "unit", perfc_unit_name (finding->unit),
                   "result", status_to_json (finding->status), "value", perfc_figure_to_json (finding->after));
    if (finding->limit_operator)
        json_object_update_new (rule, json_pack ("{ss so}", "operator", finding->limit_operator, "limit",
                                                 json_integer (finding->bound)));
    else
        json_object_update_new (rule,
                                json_pack ("{so so so so}", "baseline", perfc_figure_to_json (finding->before),
                                           "change", perfc_figure_to_json (finding->change), "allowed",
                                           perfc_figure_to_json (finding->bound), "p",
                                           isnan (finding->p) ? json_null () : json_real (finding->p)));
    json_object_update_new (rule,
                            json_pack ("{ss? ss? ss? so}", "reason", finding->reason, "note", finding->note,
                                       "skipped", finding->skip_reason, "causes", growth_to_json (finding)));
    return rule;
}

void
perfc_verdict_append_json (GString *out, const PerfcVerdict *verdict)
{
    json_t *rules = json_array ();
    for (guint i = 0; i < verdict->findings->len; i++)
        json_array_append_new (rules, finding_to_json (verdict->findings->pdata[i]));
    g_autoptr (json_t) json =
        json_pack ("{ss si so ss? ss? si si sb so}", "format", "perfc-check", "version", 1, "verdict",
                   status_to_json (perfc_verdict_status (verdict)), "reason", verdict->problem, "mismatch",
                   verdict->mismatch, "runs", (int) verdict->n_after, "baseline_runs", (int) verdict->n_before,
                   "interleaved", verdict->interleaved, "rules", rules);
    perfc_json_append (out, json);
}
