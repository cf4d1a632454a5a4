/* A comparison as text and as Markdown, which show the same rows. */
#include "cli/base/markdown.h"
#include "cli/diff/diff-formats.h"
#include "counters/base/text.h"

#define NOISE_MARK "~"
#define NOISE_LEGEND NOISE_MARK " marks a change that is within sampling noise."

static PerfcLabel
format_weight (const PerfcDiff *diff, const PerfcChange *change, PerfcSide side)
{
    return perfc_label (change->weights[side], diff->unit);
}

/* "+12.0 ms", or "~ +12.0 ms". */
static char *
format_growth (const PerfcDiff *diff, const PerfcChange *change)
{
    int64_t growth = perfc_change_get_growth (change);
    return g_strconcat (perfc_change_is_noise (change) ? NOISE_MARK " " : "", growth < 0 ? "-" : "+",
                        perfc_label (ABS (growth), diff->unit).text, nullptr);
}

static char *
format_headline (const PerfcDiff *diff)
{
    g_autofree char *growth = format_growth (diff, &diff->total);
    char *headline = g_strdup_printf ("%s: %s to %s (%s)", diff->title,
                                      format_weight (diff, &diff->total, PERFC_SIDE_OLD).text,
                                      format_weight (diff, &diff->total, PERFC_SIDE_NEW).text, growth);
    headline[0] = g_ascii_toupper (headline[0]);
    return headline;
}

static int
compare_importance (const void *first, const void *second)
{
    const PerfcChange *a = &(*(const PerfcDiffRow *const *) first)->change,
                      *b = &(*(const PerfcDiffRow *const *) second)->change;
    if (perfc_change_is_noise (a) != perfc_change_is_noise (b))
        return perfc_change_is_noise (a) ? 1 : -1;
    int64_t a_size = ABS (perfc_change_get_growth (a)), b_size = ABS (perfc_change_get_growth (b));
    return (a_size < b_size) - (a_size > b_size);
}

typedef struct {
    GPtrArray *rows; /* the largest changes in either direction, those beyond noise first */
    char *title;
} Selection;

static void
clear_selection (Selection *selection)
{
    g_ptr_array_unref (selection->rows);
    g_free (selection->title);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Selection, clear_selection)

static Selection
select_rows (const PerfcDiff *diff, PerfcDiffTableId table, guint row_limit)
{
    g_autoptr (GPtrArray) ranked = perfc_diff_rank_rows (diff, table);
    GPtrArray *rows = g_ptr_array_new ();
    for (guint i = 0; i < ranked->len; i++)
        if (perfc_change_get_growth (&((const PerfcDiffRow *) ranked->pdata[i])->change) != 0)
            g_ptr_array_add (rows, ranked->pdata[i]);
    g_ptr_array_sort (rows, compare_importance);
    GString *title = g_string_new (perfc_diff_tables[table].title);
    if (rows->len > row_limit) {
        g_string_append_printf (title, " (top %u of %u changes)", row_limit, rows->len);
        g_ptr_array_set_size (rows, (int) row_limit);
    }
    return (Selection){ rows, g_string_free (title, FALSE) };
}

typedef void (*TableFormatter) (GString *out, const PerfcDiff *diff, const char *name_key,
                                const Selection *selection);

static void
append_text_table (GString *out, const PerfcDiff *diff, const char *name_key, const Selection *selection)
{
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rrrl");
    perfc_grid_add_all (grid, "change", "old", "new", name_key, nullptr);
    for (guint i = 0; i < selection->rows->len; i++) {
        const PerfcDiffRow *row = selection->rows->pdata[i];
        g_autofree char *growth = format_growth (diff, &row->change);
        perfc_grid_add_all (grid, growth, format_weight (diff, &row->change, PERFC_SIDE_OLD).text,
                            format_weight (diff, &row->change, PERFC_SIDE_NEW).text, row->name, nullptr);
    }
    g_string_append_printf (out, "\n%s\n", selection->title);
    perfc_grid_append (grid, out, 2);
}

static void
append_markdown_table (GString *out, const PerfcDiff *diff, const char *name_key, const Selection *selection)
{
    g_string_append_printf (out, "\n%s\n\n| %s | old | new | change |\n|---|--:|--:|--:|\n", selection->title,
                            name_key);
    for (guint i = 0; i < selection->rows->len; i++) {
        const PerfcDiffRow *row = selection->rows->pdata[i];
        g_autofree char *growth = format_growth (diff, &row->change);
        const char *emphasis = perfc_change_is_noise (&row->change) ? "" : "**";
        perfc_markdown_append_code (g_string_append (out, "| "), row->name, true);
        g_string_append_printf (
            out, " | %s | %s | %s%s%s |\n", format_weight (diff, &row->change, PERFC_SIDE_OLD).text,
            format_weight (diff, &row->change, PERFC_SIDE_NEW).text, emphasis, growth, emphasis);
    }
}

static void
append_diffs (GString *out, const PerfcComparison *comparison, const char *heading_prefix,
              TableFormatter append_table)
{
    bool is_sampled = false;
    for (guint i = 0; i < comparison->diffs->len; i++) {
        const PerfcDiff *diff = comparison->diffs->pdata[i];
        g_autofree char *headline = format_headline (diff);
        g_string_append_printf (out, "\n%s%s\n", heading_prefix, headline);
        for (PerfcDiffTableId table = 0; table < PERFC_N_DIFF_TABLES; table++) {
            g_auto (Selection) selection = select_rows (diff, table, comparison->row_limit);
            if (selection.rows->len == 0)
                continue;
            append_table (out, diff, perfc_diff_tables[table].name_key, &selection);
            const PerfcDiffRow *last_row = selection.rows->pdata[selection.rows->len - 1];
            is_sampled |= perfc_change_is_noise (&last_row->change);
        }
        is_sampled |= perfc_change_is_noise (&diff->total);
    }
    if (is_sampled)
        g_string_append (out, "\n" NOISE_LEGEND "\n");
}

void
perfc_comparison_append_text (GString *out, const PerfcComparison *comparison)
{
    perfc_text_line (out, "perfc diff: %s to %s", comparison->labels[PERFC_SIDE_OLD],
                     comparison->labels[PERFC_SIDE_NEW]);
    append_diffs (out, comparison, "", append_text_table);
}

void
perfc_comparison_append_markdown (GString *out, const PerfcComparison *comparison)
{
    perfc_markdown_append_code (g_string_append (out, "### perfc diff: "), comparison->labels[PERFC_SIDE_OLD],
                                false);
    perfc_markdown_append_code (g_string_append (out, " to "), comparison->labels[PERFC_SIDE_NEW], false);
    append_diffs (g_string_append_c (out, '\n'), comparison, "#### ", append_markdown_table);
}
