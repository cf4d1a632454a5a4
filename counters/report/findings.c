#include "counters/report/findings.h"

#include "counters/model/members.h"
#include "counters/report/finding-rules.h"

/* A warning that costs no time, such as a leak, ranks as if it cost this much of the run. */
constexpr int UNTIMED_WARNING_PERCENT = 5;

static void
clear_finding (void *data)
{
    PerfcFinding *finding = data;
    g_free (finding->subject);
    g_free (finding->title);
    g_free (finding->evidence);
}

static int64_t
get_rank_weight (const PerfcFinding *finding, int64_t run_ns)
{
    if (perfc_is_known (finding->cost_ns))
        return finding->cost_ns;
    return finding->severity == PERFC_SEVERITY_NOTE ? -1 : MAX (run_ns, 0) / 100 * UNTIMED_WARNING_PERCENT;
}

/* Alarms keep the order in which they were added, which has causes before their effects. */
static int
compare_findings (const void *first, const void *second, void *run_ns)
{
    const PerfcFinding *a = first, *b = second;
    if (a->severity == PERFC_SEVERITY_ALARM || b->severity == PERFC_SEVERITY_ALARM)
        return (int) a->severity - (int) b->severity;
    int64_t weight_a = get_rank_weight (a, *(int64_t *) run_ns),
            weight_b = get_rank_weight (b, *(int64_t *) run_ns);
    return (weight_a < weight_b) - (weight_a > weight_b);
}

PerfcFindings *
perfc_findings_compute (const PerfcSnapshot *snapshot)
{
    PerfcFindings *self = g_array_new (FALSE, FALSE, sizeof (PerfcFinding));
    g_array_set_clear_func (self, clear_finding);
    perfc_findings_add_process (self, snapshot);
    perfc_findings_add_stalls (self, snapshot);
    perfc_findings_add_memory (self, snapshot);
    perfc_findings_add_time (self, snapshot);
    int64_t run_ns = snapshot->metrics[PERFC_METRIC_PROCESS_WALL_NS];
    g_array_sort_with_data (self, compare_findings, &run_ns); /* a stable sort */
    return self;
}

const char *
perfc_severity_get_name (PerfcSeverity severity)
{
    static const char *const names[] = { "alarm", "warning", "note" };
    return names[severity];
}

json_t *
perfc_findings_to_json (const PerfcSnapshot *snapshot)
{
    g_autoptr (PerfcFindings) findings = perfc_findings_compute (snapshot);
    json_t *list = json_array ();
    for (guint i = 0; i < findings->len; i++) {
        const PerfcFinding *finding = perfc_findings_get (findings, i);
        json_array_append_new (list, json_pack ("{ss ss ss? ss ss so}", "kind", finding->kind, "severity",
                                                perfc_severity_get_name (finding->severity), "subject",
                                                finding->subject, "title", finding->title, "evidence",
                                                finding->evidence, "cost_ns",
                                                perfc_figure_to_json (finding->cost_ns)));
    }
    return list;
}
