#include "cli/formats/text/census-text.h"

#include "cli/analysis/moments.h"
#include "counters/base/text.h"
#include "counters/base/units.h"

enum {
    BYTES,
    COUNT,
    BYTES_NOW,
};

/* Amounts are never negative, so a difference cannot overflow. */
PerfcLabel
perfc_census_format_change (int64_t difference, PerfcUnit unit)
{
    PerfcLabel label;
    g_snprintf (label.text, sizeof label.text, "%c%.30s", difference < 0 ? '-' : '+',
                perfc_label (ABS (difference), unit).text);
    return label;
}

void
perfc_census_append_remainder (GString *out, guint length, guint max_rows)
{
    if (length > max_rows)
        perfc_text_line (out, "  and %s more", perfc_count (length - max_rows).text);
}

/* @member is that of PerfcCensusType which holds the earlier amount. */
static void
append_growth (GString *out, const PerfcCensus *census, size_t member, const char *since, guint max_rows)
{
    g_autoptr (GArray) grown = perfc_rows_new ();
    for (guint i = 0; i < census->types->len; i++) {
        const PerfcCensusType *type = &g_array_index (census->types, PerfcCensusType, i);
        PerfcAmount earlier = G_STRUCT_MEMBER (PerfcAmount, type, member);
        if (type->live.weight <= earlier.weight)
            continue;
        int64_t *values = perfc_rows_append (grown, type->name, "")->values;
        values[BYTES] = type->live.weight - earlier.weight;
        values[COUNT] = type->live.count - earlier.count;
        values[BYTES_NOW] = type->live.weight;
    }
    perfc_rows_rank (grown);

    PerfcAmount now = perfc_census_total (census, offsetof (PerfcCensusType, live));
    PerfcAmount then = perfc_census_total (census, member);
    perfc_text_line (g_string_append_c (out, '\n'), "Since %s: %s, %s objects; %s", since,
                     perfc_census_format_change (now.weight - then.weight, PERFC_UNIT_BYTES).text,
                     perfc_census_format_change (now.count - then.count, PERFC_UNIT_COUNT).text,
                     grown->len > 0 ? "these grew" : "no type grew");
    if (grown->len == 0)
        return;
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rrrl");
    perfc_grid_add_all (grid, "bytes", "count", "now", "type", nullptr);
    for (guint i = 0; i < MIN (grown->len, max_rows); i++) {
        const PerfcRow *row = perfc_rows_at (grown, i);
        perfc_grid_add_all (grid, perfc_census_format_change (row->values[BYTES], PERFC_UNIT_BYTES).text,
                            perfc_census_format_change (row->values[COUNT], PERFC_UNIT_COUNT).text,
                            perfc_bytes (row->values[BYTES_NOW]).text, row->name, nullptr);
    }
    perfc_grid_append (grid, out, 2);
    perfc_census_append_remainder (out, grown->len, max_rows);
}

static void
append_live (GString *out, const PerfcCensus *census, int64_t total_bytes, guint max_rows)
{
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rrrrl");
    perfc_grid_add_all (grid, "bytes", "share", "count", "retained", "type", nullptr);
    guint n_live = 0;
    for (guint i = 0; i < census->types->len; i++) {
        const PerfcCensusType *type = &g_array_index (census->types, PerfcCensusType, i);
        if (type->live.count > 0 && n_live++ < max_rows)
            perfc_grid_add_all (grid, perfc_bytes (type->live.weight).text,
                                perfc_percentage (type->live.weight, total_bytes).text,
                                perfc_count (type->live.count).text, perfc_bytes (type->retained_bytes).text,
                                type->name, nullptr);
    }
    perfc_grid_append (grid, g_string_append (out, "\nAlive, by type\n"), 2);
    perfc_census_append_remainder (out, n_live, max_rows);
}

void
perfc_census_append_heading (GString *out, const PerfcSnapshot *snapshot, bool is_from_dump)
{
    const PerfcCensusHead *head = &snapshot->census.head;
    PerfcAmount total = perfc_census_total (&snapshot->census, offsetof (PerfcCensusType, live));
    perfc_text_line (
        out, "%s%s of %s (pid %s) at %s: %s alive in %s objects", is_from_dump ? "Heap dump" : "Census ",
        is_from_dump ? "" : perfc_count (head->number).text, snapshot->process.name,
        perfc_label (snapshot->process.pid, PERFC_UNIT_ID).text, perfc_time_of_day (head->start_unix_ns).text,
        perfc_bytes (total.weight).text, perfc_count (total.count).text);
    perfc_text_line (
        out, "perfc stopped the world for %s to take it; that is not counted among the program's pauses.",
        perfc_duration (head->pause_ns).text);
}

void
perfc_census_append_types (GString *out, const PerfcCensus *census, guint max_rows)
{
    const PerfcCensusHead *head = &census->head;
    if (head->number > 1) {
        g_autofree char *since =
            g_strdup_printf ("census %s, %s earlier", perfc_count (head->number - 1).text,
                             perfc_duration (perfc_excess (head->start_unix_ns, head->previous_unix_ns)).text);
        append_growth (out, census, offsetof (PerfcCensusType, previous), since, max_rows);
    }
    if (head->number > 2)
        append_growth (out, census, offsetof (PerfcCensusType, first), "census 1", max_rows);
    append_live (out, census, perfc_census_total (census, offsetof (PerfcCensusType, live)).weight, max_rows);
}

void
perfc_census_append (GString *out, const PerfcSnapshot *snapshot, guint max_rows)
{
    if (snapshot->census.head.number == 0)
        return;
    perfc_census_append_heading (out, snapshot, false);
    perfc_census_append_types (out, &snapshot->census, max_rows);
}
