#include "cli/heap/heap-formats.h"

#include "cli/formats/html/page.h"
#include "cli/formats/text/census-text.h"
#include "cli/heap/path-text.h"
#include "counters/report/report.h"

/* Frames are a root, a type and a field for each step, and the type of the objects. */
static void
add_path_stack (PerfcStackSet *set, const PerfcHeapAnalysis *analysis, uint32_t index, PerfcAmount amount,
                const char *outermost)
{
    if (amount.weight == 0)
        return;
    g_auto (GStrv) labels = perfc_heap_list_path_labels (analysis, index, false);
    guint label_count = g_strv_length (labels);
    guint *frames =
        perfc_stacks_append (set->stacks, nullptr, label_count + (outermost != nullptr), amount)->frames;
    for (guint i = label_count; i-- > 0;)
        *frames++ = perfc_stack_set_intern (set, labels[i]);
    if (outermost)
        *frames = perfc_stack_set_intern (set, outermost);
}

/* With --why, only the paths to that type. */
static PerfcStackSet *
create_stack_set (const PerfcHeapReport *report, const GArray *selected_paths)
{
    const PerfcHeapAnalysis *analysis = report->analysis;
    PerfcStackSet *set = perfc_stack_set_new_empty (report->snapshot, PERFC_SUBJECT_CENSUS);
    for (guint i = 0; i < (selected_paths ? selected_paths : analysis->paths)->len; i++) {
        uint32_t index = selected_paths ? g_array_index (selected_paths, uint32_t, i) : i;
        const PerfcHeapPath *path = perfc_heap_get_path (analysis, index);
        PerfcAmount exclusive = { path->slot_bytes - path->shared_slot_bytes,
                                  path->count - path->shared_count };
        add_path_stack (set, analysis, index, exclusive, nullptr);
        add_path_stack (set, analysis, index, (PerfcAmount){ path->shared_slot_bytes, path->shared_count },
                        "[shared by several roots]");
    }
    return set;
}

static void
append_html (GString *out, const PerfcHeapReport *report)
{
    g_autoptr (PerfcStackSet) set = create_stack_set (report, nullptr);
    json_t *names = json_array (), *stacks = json_array ();
    for (guint i = 0; i < set->names->len; i++)
        json_array_append_new (names, json_string (set->names->pdata[i]));
    for (guint i = 0; i < set->stacks->len; i++) {
        const PerfcStack *stack = perfc_stacks_at (set->stacks, i);
        json_t *frames = json_array ();
        for (guint level = 0; level < stack->depth; level++)
            json_array_append_new (frames, json_integer (stack->frames[level]));
        json_array_append_new (
            stacks, json_pack ("{s:o, s:I}", "frames", frames, "weight", (json_int_t) stack->amount.weight));
    }
    g_autoptr (GString) heading = g_string_new (nullptr), text = g_string_new (nullptr);
    perfc_heap_append_heading (heading, report);
    perfc_heap_append_text (text, report, PERFC_HEAP_DEFAULT_ROWS);
    perfc_html_append_page (
        out, report->snapshot->process.name, text->str, perfc_heap_to_json (report),
        json_pack ("{s:{s:s, s:o, s:o}}", "heap", "heading", heading->str, "names", names, "stacks", stacks));
}

bool
perfc_heap_append (GString *out, const PerfcHeapReport *report, const PerfcFormat *format, guint max_rows,
                   GError **error)
{
    if (format->append_stacks) {
        g_autoptr (PerfcStackSet) set = create_stack_set (report, report->retention);
        return format->append_stacks (out, set, error);
    }
    if (format == &perfc_json_format) {
        g_autoptr (json_t) json = perfc_heap_to_json (report);
        perfc_json_append (out, json);
    } else if (format == &perfc_html_format) {
        append_html (out, report);
    } else {
        perfc_heap_append_text (out, report, max_rows);
    }
    return true;
}
