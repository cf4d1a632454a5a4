#include <string.h>

#include "cli/analysis/select.h"
#include "cli/formats/format.h"
#include "counters/report/report.h"
#include "tests/fuzz/fuzz.h"

#define FORMAT_ADDRESS(name) &perfc_##name##_format,

static void
check_readable (const GString *report)
{
    g_autoptr (GError) error = nullptr;
    g_autoptr (json_t) json = perfc_json_parse (report, "the output", &error);
    g_autoptr (PerfcSnapshot) again = json ? perfc_report_from_json (json, "the output", &error) : nullptr;
    g_assert_no_error (error);
}

/* Half of the choices leave the snapshot whole. */
static void
select_part (PerfcSnapshot *snapshot, guint choice)
{
    PerfcSelectionRequest request = { .from = { choice / 2 % 4, PERFC_MS },
                                      .to = { choice / 8 % 4, 40 * PERFC_MS },
                                      .thread = choice & 32 ? "Main" : nullptr,
                                      .phase = choice & 64 ? "frame" : nullptr };
    if (choice & 1)
        perfc_snapshot_select (snapshot, &request, nullptr);
}

void
perfc_fuzz_formats (PerfcSnapshot *snapshot, guint choice)
{
    select_part (snapshot, choice >> 16);
    static const PerfcFormat *const formats[] = { PERFC_FORMATS (FORMAT_ADDRESS) };
    const PerfcFormat *format = formats[choice % G_N_ELEMENTS (formats)];
    PerfcSubject subject = (PerfcSubject) (choice / G_N_ELEMENTS (formats) % (PERFC_SUBJECT_CENSUS + 1));
    g_autoptr (GString) out = g_string_new (nullptr);
    g_autoptr (GError) error = nullptr;
    if (!perfc_format_append (format, out, snapshot, subject, &error))
        g_assert (error != nullptr);
    else if (format == &perfc_json_format)
        check_readable (out);
    else if (!format->is_binary)
        g_assert (g_utf8_validate_len (out->str, out->len, nullptr) && !strchr (out->str, '\033'));
}
