#include "cli/heap/dump-file.h"
#include "cli/heap/heap-formats.h"
#include "tests/fuzz/fuzz.h"

/* A checksum is appended, or no mutation would get past it. */
void
perfc_fuzz_heap_dump (const GString *input)
{
    static const PerfcFormat *const formats[] = { &perfc_text_format, &perfc_json_format, &perfc_html_format,
                                                  &perfc_folded_format, &perfc_pprof_format };
    GString *dump = g_string_new_len (input->str, (gssize) input->len);
    perfc_heap_dump_finish (dump, "fuzzed");
    g_autoptr (GError) error = nullptr;
    g_autoptr (PerfcHeapReport) report = perfc_heap_report_new_from_dump (dump, "the input", &error);
    g_assert ((report != nullptr) != (error != nullptr));
    if (!report)
        return;

    int64_t root_bytes = 0;
    for (uint32_t i = 0; i < report->analysis->graph->roots->len; i++)
        root_bytes += perfc_heap_get_path (report->analysis, i)->total_slot_bytes;
    g_assert (root_bytes ==
              report->analysis->alive.slot_bytes + report->analysis->awaiting_finalizers.slot_bytes);

    const PerfcFormat *format = formats[input->len % G_N_ELEMENTS (formats)];
    if (input->len % 2 == 0)
        report->retention = perfc_heap_find_paths_to_type (report->analysis, "Session");
    g_autoptr (GString) out = g_string_new (nullptr);
    g_assert (perfc_heap_append (out, report, format, G_MAXUINT, nullptr));
    g_assert (format->is_binary ||
              (g_utf8_validate_len (out->str, out->len, nullptr) && !strchr (out->str, '\033')));
}
