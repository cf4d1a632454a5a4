/* The verdict for a terminal or a job's log: the outcome, the reasons, then the table. */
#include "cli/gate/outputs.h"
#include "cli/gate/wording.h"
#include "counters/base/text.h"

static void
add_row (PerfcGrid *grid, const PerfcVerdict *verdict, const PerfcFinding *finding)
{
    g_auto (GStrv) cells = perfc_finding_cells (verdict, finding);
    for (char **cell = cells; *cell; cell++)
        perfc_grid_add (grid, *cell);
}

void
perfc_verdict_append_text (GString *out, const PerfcVerdict *verdict)
{
    g_autofree char *headline = perfc_verdict_headline (verdict);
    perfc_text_line (out, "perfc check: %s", headline);
    g_auto (GStrv) caveats = perfc_verdict_list_caveats (verdict);
    for (char **caveat = caveats; *caveat; caveat++)
        perfc_text_line (out, "  %s", *caveat);
    if (verdict->findings->len == 0)
        return;

    g_autoptr (PerfcGrid) grid = perfc_grid_new ("lrrrrl");
    add_row (grid, verdict, nullptr);
    for (guint i = 0; i < verdict->findings->len; i++) {
        const PerfcFinding *finding = verdict->findings->pdata[i];
        add_row (grid, verdict, finding);
        if (finding->reason)
            perfc_finding_append_reason (g_string_append_c (out, '\n'), finding);
    }
    perfc_grid_append (grid, g_string_append_c (out, '\n'), 2);
    g_auto (GStrv) advice = perfc_verdict_advice (verdict);
    for (char **sentence = advice; *sentence; sentence++)
        perfc_text_line (sentence == advice ? g_string_append_c (out, '\n') : out, "%s", *sentence);
}
