#include "cli/analysis/select.h"
#include "cli/formats/format.h"
#include "cli/formats/prometheus/export.h"
#include "counters/base/text.h"

static bool
append (GString *out, const PerfcSnapshot *snapshot, GError **)
{
    g_autoptr (PerfcExposition) page = perfc_exposition_new ();
    g_autofree char *selection = snapshot->selection.is_active ? perfc_selection_describe (snapshot) : nullptr;
    if (selection)
        perfc_text_line (out, "# Selection: %s. The totals of phases cover the whole run.", selection);
    perfc_export_process (page, snapshot, true);
    for (guint i = 0; i < snapshot->others->len; i++)
        perfc_export_process (page, snapshot->others->pdata[i], true);
    perfc_exposition_append (page, out);
    return true;
}

const PerfcFormat perfc_prometheus_format = { "prometheus", append };
