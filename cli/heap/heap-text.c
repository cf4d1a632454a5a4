#include "cli/formats/text/census-text.h"
#include "cli/heap/census-update.h"
#include "cli/heap/heap-formats.h"
#include "cli/heap/path-text.h"
#include "counters/base/text.h"
#include "counters/base/units.h"

/* Smaller roots are left to the other formats and to --top 0. */
constexpr int64_t MIN_ROOT_PERCENT = 1;
constexpr guint MAX_ROOT_ROWS = 10;
constexpr int64_t MIN_SHARED_PERCENT = 10;

static void
add_path_cell (PerfcGrid *grid, const PerfcHeapAnalysis *analysis, uint32_t path_index)
{
    g_autofree char *path = perfc_heap_format_path (analysis, path_index);
    const PerfcHeapRoot *root = perfc_heap_get_path_root (analysis, path_index);
    g_autoptr (GString) cell = g_string_new (path);
    if (root->kind == PERFC_HEAP_ROOT_THREAD_STATIC && root->threads->len > 0)
        g_string_append_printf (cell, root->threads->len > 1 ? "  (in %s and other threads)" : "  (in %s)",
                                (const char *) root->threads->pdata[0]);
    perfc_grid_add (grid, cell->str);
}

static void
add_root_row (PerfcGrid *grid, const PerfcHeapAnalysis *analysis, uint32_t root_index, int64_t heap_bytes)
{
    const PerfcHeapPath *root = perfc_heap_get_path (analysis, root_index);
    perfc_grid_add_all (grid, perfc_bytes (root->total_slot_bytes).text,
                        perfc_percentage (root->total_slot_bytes, heap_bytes).text,
                        perfc_count (root->total_count).text, nullptr);
    add_path_cell (grid, analysis, perfc_heap_find_main_path (analysis, root_index));
    if (root->total_shared_slot_bytes * 100 < root->total_slot_bytes * MIN_SHARED_PERCENT ||
        analysis->other_roots[root_index] == PERFC_NO_PATH)
        return;
    g_autofree char *other_root = perfc_heap_format_root (analysis, analysis->other_roots[root_index]);
    g_autofree char *note = g_strdup_printf ("  %s of it is shared with other roots, chiefly %s",
                                             perfc_bytes (root->total_shared_slot_bytes).text, other_root);
    perfc_grid_add_all (grid, "", "", "", note, nullptr);
}

static void
append_roots (GString *out, const PerfcHeapAnalysis *analysis, guint max_rows)
{
    g_autoptr (GArray) roots = perfc_heap_rank_roots (analysis);
    int64_t heap_bytes = analysis->alive.slot_bytes + analysis->awaiting_finalizers.slot_bytes;
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rrrl");
    perfc_grid_add_all (grid, "retained", "share", "objects", "root and path", nullptr);
    guint row_count = 0;
    for (; row_count < MIN (roots->len, max_rows); row_count++) {
        uint32_t root = g_array_index (roots, uint32_t, row_count);
        bool is_small =
            perfc_heap_get_path (analysis, root)->total_slot_bytes * 100 < heap_bytes * MIN_ROOT_PERCENT;
        if (max_rows != G_MAXUINT && row_count > 0 && (is_small || row_count == MAX_ROOT_ROWS))
            break;
        add_root_row (grid, analysis, root, heap_bytes);
    }
    perfc_grid_append (grid, g_string_append (out, "\nRoots that retain the most\n"), 2);
    perfc_census_append_remainder (out, roots->len, row_count);
}

static void
append_grown_paths (GString *out, const PerfcHeapReport *report, guint max_rows)
{
    const GArray *grown = report->grown_paths;
    perfc_text_line (g_string_append_c (out, '\n'), "%s since census %s",
                     grown->len > 0 ? "Paths that grew" : "No path grew",
                     perfc_count (report->snapshot->census.head.number - 1).text);
    if (grown->len == 0)
        return;
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rrrl");
    perfc_grid_add_all (grid, "bytes", "count", "now", "path", nullptr);
    guint row_count = MIN (grown->len, max_rows == G_MAXUINT ? max_rows : MIN (max_rows, MAX_ROOT_ROWS));
    for (guint i = 0; i < row_count; i++) {
        const PerfcPathGrowth *growth = &g_array_index (grown, PerfcPathGrowth, i);
        perfc_grid_add_all (grid, perfc_census_format_change (growth->bytes, PERFC_UNIT_BYTES).text,
                            perfc_census_format_change (growth->count, PERFC_UNIT_COUNT).text,
                            perfc_bytes (perfc_heap_get_path (report->analysis, growth->path)->bytes).text,
                            nullptr);
        add_path_cell (grid, report->analysis, growth->path);
    }
    perfc_grid_append (grid, out, 2);
    perfc_census_append_remainder (out, grown->len, row_count);
}

static void
append_retention (GString *out, const PerfcHeapReport *report, guint max_rows)
{
    if (report->retention->len == 0) {
        g_string_append (out, "\nNo path leads to an object of that type\n");
        return;
    }
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rrrl");
    perfc_grid_add_all (grid, "bytes", "count", "retained", "path", nullptr);
    for (guint i = 0; i < MIN (report->retention->len, max_rows); i++) {
        uint32_t index = g_array_index (report->retention, uint32_t, i);
        const PerfcHeapPath *path = perfc_heap_get_path (report->analysis, index);
        perfc_grid_add_all (grid, perfc_bytes (path->bytes).text, perfc_count (path->count).text,
                            perfc_bytes (path->retained_bytes).text, nullptr);
        add_path_cell (grid, report->analysis, index);
    }
    perfc_grid_append (grid, g_string_append (out, "\nPaths from the roots\n"), 2);
    perfc_census_append_remainder (out, report->retention->len, max_rows);
}

void
perfc_heap_append_heading (GString *out, const PerfcHeapReport *report)
{
    const PerfcHeapAnalysis *analysis = report->analysis;
    perfc_census_append_heading (out, report->snapshot, report->is_from_file);
    if (analysis->awaiting_finalizers.count > 0)
        perfc_text_line (out, "Another %s in %s objects is garbage that waits for the finalizer thread.",
                         perfc_bytes (analysis->awaiting_finalizers.bytes).text,
                         perfc_count (analysis->awaiting_finalizers.count).text);
    for (guint i = 0; i < analysis->graph->warnings->len; i++)
        perfc_text_line (out, "%s.", (const char *) analysis->graph->warnings->pdata[i]);
}

void
perfc_heap_append_text (GString *out, const PerfcHeapReport *report, guint max_rows)
{
    perfc_heap_append_heading (out, report);
    if (report->retention) {
        append_retention (out, report, max_rows);
        return;
    }
    append_roots (out, report->analysis, max_rows);
    if (report->grown_paths)
        append_grown_paths (out, report, max_rows);
    perfc_census_append_types (out, &report->snapshot->census, max_rows);
}
