#include "cli/diff/heap-diff.h"

#include "cli/diff/method-key.h"
#include "cli/heap/dump-file.h"
#include "cli/heap/path-text.h"

static void
add_types (PerfcDiff *diff, const PerfcHeapAnalysis *analysis, PerfcSide side)
{
    const PerfcStringTable *names = &analysis->graph->type_names;
    for (guint i = 0; i < names->strings->len; i++) {
        if (analysis->types[i].count == 0)
            continue;
        g_autofree char *key = perfc_remove_generated_numbers (perfc_string_table_get (names, i));
        PerfcDiffSample sample = { side, analysis->types[i].bytes };
        perfc_diff_add_row (diff, PERFC_DIFF_TYPES, key, sample);
        perfc_change_add (&diff->total, sample);
    }
}

/* The flame graph shows each path as a stack, with its root outermost. */
static void
add_path (PerfcDiff *diff, const PerfcHeapAnalysis *analysis, uint32_t path_index, PerfcSide side)
{
    g_auto (GStrv) labels = perfc_heap_list_path_labels (analysis, path_index, false);
    guint depth = g_strv_length (labels);
    g_autofree guint *frames = g_new (guint, depth);
    for (guint i = 0; i < depth; i++) {
        g_autofree char *label = labels[i];
        labels[i] = perfc_remove_generated_numbers (label);
        frames[depth - 1 - i] = perfc_diff_intern_name (diff, labels[i]);
    }
    g_autofree char *key = g_strjoinv (PERFC_HEAP_STEP_SEPARATOR, labels);
    PerfcDiffSample sample = { side, perfc_heap_get_path (analysis, path_index)->bytes };
    perfc_diff_add_row (diff, PERFC_DIFF_PATHS, key, sample);
    perfc_diff_add_stack (diff, frames, depth, sample);
}

PerfcDiff *
perfc_diff_compare_heap_dumps (char *const paths[PERFC_N_SIDES], GError **error)
{
    g_autoptr (PerfcDiff) diff = perfc_diff_new ("heap", "live bytes", PERFC_UNIT_BYTES);
    for (PerfcSide side = 0; side < PERFC_N_SIDES; side++) {
        GString *dump = perfc_heap_dump_read_file (paths[side], error);
        g_autoptr (PerfcHeapAnalysis) analysis =
            dump ? perfc_heap_analyze_dump (dump, paths[side], error) : nullptr;
        if (!analysis)
            return nullptr;
        add_types (diff, analysis, side);
        for (uint32_t i = 0; i < analysis->paths->len; i++)
            if (perfc_heap_get_path (analysis, i)->count > 0 && perfc_heap_is_path_alive (analysis, i))
                add_path (diff, analysis, i, side);
    }
    return g_steal_pointer (&diff);
}
