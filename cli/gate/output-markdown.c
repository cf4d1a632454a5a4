/* The verdict as GitHub's and GitLab's Markdown, for a pull request or a job summary. */
#include <string.h>

#include "cli/base/markdown.h"
#include "cli/gate/outputs.h"
#include "cli/gate/wording.h"

static void
append_reason (GString *out, const PerfcFinding *finding)
{
    perfc_markdown_append_code (g_string_append (out, "- "), finding->figure, false);
    g_string_append_printf (out, " %s\n", finding->reason);
    if (finding->note) {
        perfc_markdown_append_code (g_string_append (out, "  - "), finding->note, false);
        g_string_append_c (out, '\n');
    }
    for (guint i = 0; finding->growth && i < finding->growth->len; i++) {
        const PerfcGrowth *growth = &g_array_index (finding->growth, PerfcGrowth, i);
        g_autofree char *amount = perfc_growth_amount (finding, growth);
        perfc_markdown_append_code (g_string_append (out, "  - "), growth->name, false);
        g_string_append_printf (out, ": %s", amount);
        if (growth->caller)
            perfc_markdown_append_code (g_string_append (out, ", from "), growth->caller, false);
        g_string_append_c (out, '\n');
    }
}

static void
append_row (GString *out, const PerfcVerdict *verdict, const PerfcFinding *finding)
{
    g_auto (GStrv) cells = perfc_finding_cells (verdict, finding);
    g_string_append (out, "| ");
    if (finding)
        perfc_markdown_append_code (out, cells[0], true);
    else
        g_string_append (out, cells[0]);
    const char *stress = finding && finding->reason ? "**" : "";
    for (char **cell = cells + 1; *cell; cell++)
        g_string_append_printf (out, " | %s%s%s", stress, *cell, stress);
    g_string_append (out, " |\n");
}

void
perfc_verdict_append_markdown (GString *out, const PerfcVerdict *verdict)
{
    if (verdict->problem) {
        perfc_markdown_append_code (g_string_append (out, "### perfc check: NO VERDICT\n\n"), verdict->problem,
                                    false);
        g_string_append_c (out, '\n');
        return;
    }
    g_autofree char *headline = perfc_verdict_headline (verdict);
    g_string_append_printf (out, "### perfc check: %s\n\n", headline);
    size_t length = out->len;
    for (guint i = 0; i < verdict->findings->len; i++)
        if (((const PerfcFinding *) verdict->findings->pdata[i])->reason)
            append_reason (out, verdict->findings->pdata[i]);
    g_auto (GStrv) caveats = perfc_verdict_list_caveats (verdict);
    for (char **caveat = caveats; *caveat; caveat++) {
        perfc_markdown_append_code (g_string_append (out, "- "), *caveat, false);
        g_string_append_c (out, '\n');
    }
    append_row (g_string_append (out, out->len > length ? "\n" : ""), verdict, nullptr);
    g_string_append (out, "|---|--:|--:|--:|--:|---|\n");
    for (guint i = 0; i < verdict->findings->len; i++)
        append_row (out, verdict, verdict->findings->pdata[i]);
    g_auto (GStrv) advice = perfc_verdict_advice (verdict);
    for (char **sentence = advice; *sentence; sentence++)
        g_string_append_printf (out, "\n%s\n", *sentence);
}
