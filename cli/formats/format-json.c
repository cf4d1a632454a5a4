#include "cli/formats/format.h"
#include "counters/report/report.h"

static bool
append (GString *out, const PerfcSnapshot *snapshot, GError **)
{
    perfc_report_append (out, snapshot);
    return true;
}

const PerfcFormat perfc_json_format = { "json", append };
