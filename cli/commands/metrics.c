#include "counters/model/metrics.h"
#include "cli/base/command.h"
#include "counters/base/text.h"

static const char *
type_of (const PerfcMetricInfo *info)
{
    return info->is_counter ? "counter" : "gauge";
}

static void
append_text (GString *out)
{
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("lllll");
    perfc_grid_add_all (grid, "metric", "unit", "type", "repeats", "meaning", nullptr);
    for (const PerfcMetricInfo *info = perfc_metrics; info < perfc_metrics + PERFC_N_METRICS; info++)
        perfc_grid_add_all (grid, info->name, perfc_unit_name (info->unit), type_of (info),
                            info->repeatable ? "yes" : "", info->help, nullptr);
    perfc_grid_append (grid, out, 0);
}

static void
append_markdown (GString *out)
{
    g_string_append (out, "| Metric | Unit | Type | Repeats | Meaning |\n|---|---|---|---|---|\n");
    for (const PerfcMetricInfo *info = perfc_metrics; info < perfc_metrics + PERFC_N_METRICS; info++)
        perfc_text_line (out, "| `%s` | %s | %s | %s | %s |", info->name, perfc_unit_name (info->unit),
                         type_of (info), info->repeatable ? "yes" : "", info->help);
}

static int
run (char **arguments)
{
    gboolean markdown = FALSE;
    const GOptionEntry options[] = {
        { "markdown", 0, 0, G_OPTION_ARG_NONE, &markdown, "Print a Markdown table", nullptr },
        G_OPTION_ENTRY_NULL,
    };
    g_auto (GStrv) none = perfc_command_parse (&perfc_metrics_command, arguments, options, PERFC_OPERANDS_NONE);
    if (!none)
        return PERFC_EXIT_USAGE;
    g_autoptr (GString) out = g_string_new (nullptr);
    (markdown ? append_markdown : append_text) (out);
    return perfc_command_emit (out, nullptr);
}

const PerfcCommand perfc_metrics_command = { "metrics", nullptr, "List every metric with its unit and meaning",
                                             run };
