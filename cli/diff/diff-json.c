/* A comparison as JSON, and as the HTML page that draws from that JSON. */
#include <math.h>

#include "cli/diff/diff-formats.h"
#include "cli/formats/html/page.h"
#include "counters/model/metrics.h"
#include "counters/report/report.h"

static json_t *
convert_change (json_t *object, const PerfcChange *change)
{
    json_object_update_new (object,
                            json_pack ("{sI sI sf sb}", "old", (json_int_t) change->weights[PERFC_SIDE_OLD],
                                       "new", (json_int_t) change->weights[PERFC_SIDE_NEW], "noise",
                                       round (PERFC_NOISE_DEVIATIONS * sqrt (change->variance)), "within_noise",
                                       perfc_change_is_noise (change)));
    return object;
}

static json_t *
convert_diff (const PerfcDiff *diff)
{
    json_t *object =
        json_pack ("{ss ss ss so}", "profile", diff->kind, "title", diff->title, "unit",
                   perfc_unit_name (diff->unit), "total", convert_change (json_object (), &diff->total));
    for (PerfcDiffTableId table = 0; table < PERFC_N_DIFF_TABLES; table++) {
        g_autoptr (GPtrArray) rows = perfc_diff_rank_rows (diff, table);
        json_t *list = json_array ();
        for (guint i = 0; i < rows->len; i++) {
            const PerfcDiffRow *row = rows->pdata[i];
            json_array_append_new (
                list, convert_change (json_pack ("{ss}", perfc_diff_tables[table].name_key, row->name),
                                      &row->change));
        }
        json_object_set_new (object, perfc_diff_tables[table].key, list);
    }
    return object;
}

static json_t *
convert_comparison (const PerfcComparison *comparison)
{
    json_t *json = json_pack ("{ss si ss ss}", "format", "perfc-diff", "version", 1, "old",
                              comparison->labels[PERFC_SIDE_OLD], "new", comparison->labels[PERFC_SIDE_NEW]);
    json_object_update_new (json, convert_diff (comparison->diffs->pdata[0]));
    json_t *others = json_array ();
    for (guint i = 1; i < comparison->diffs->len; i++)
        json_array_append_new (others, convert_diff (comparison->diffs->pdata[i]));
    json_object_set_new (json, "others", others);
    return json;
}

void
perfc_comparison_append_json (GString *out, const PerfcComparison *comparison)
{
    g_autoptr (json_t) json = convert_comparison (comparison);
    perfc_json_append (out, json);
}

/* What the flame graphs need. */
static json_t *
convert_stacks (const PerfcDiff *diff)
{
    json_t *names = json_array (), *stacks = json_array ();
    for (guint i = 0; i < diff->names->len; i++)
        json_array_append_new (names, json_string (diff->names->pdata[i]));
    GHashTableIter iterator;
    g_hash_table_iter_init (&iterator, diff->stacks);
    for (void *value; g_hash_table_iter_next (&iterator, nullptr, &value);) {
        const PerfcDiffStack *stack = value;
        size_t size;
        const guint *indexes = g_bytes_get_data (stack->frames, &size);
        json_t *frames = json_array ();
        for (size_t level = 0; level < size / sizeof *indexes; level++)
            json_array_append_new (frames, json_integer (indexes[level]));
        json_array_append_new (stacks, convert_change (json_pack ("{so}", "frames", frames), &stack->change));
    }
    return json_pack ("{so so}", "names", names, "stacks", stacks);
}

void
perfc_comparison_append_html (GString *out, const PerfcComparison *comparison)
{
    json_t *graphs = json_array (), *tables = json_array ();
    for (guint i = 0; i < comparison->diffs->len; i++)
        json_array_append_new (graphs, convert_stacks (comparison->diffs->pdata[i]));
    for (const PerfcDiffTableInfo *info = perfc_diff_tables; info < perfc_diff_tables + PERFC_N_DIFF_TABLES;
         info++)
        json_array_append_new (tables, json_pack ("{ss ss ss}", "key", info->key, "name_key", info->name_key,
                                                  "title", info->title));
    g_autoptr (GString) summary = g_string_new (nullptr);
    perfc_comparison_append_text (summary, comparison);
    g_autofree char *title =
        g_strconcat (comparison->labels[PERFC_SIDE_OLD], " to ", comparison->labels[PERFC_SIDE_NEW], nullptr);
    perfc_html_append_page (out, title, summary->str, convert_comparison (comparison),
                            json_pack ("{s{so so}}", "diff", "graphs", graphs, "tables", tables));
}
