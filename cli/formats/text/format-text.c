/* The summary, then the detail behind it. */
#include <string.h>

#include "cli/analysis/moments.h"
#include "cli/analysis/thread-ranking.h"
#include "cli/formats/format.h"
#include "cli/formats/text/process-sections.h"
#include "cli/formats/text/profile-sections.h"
#include "cli/formats/text/row-limit.h"
#include "cli/formats/text/timeline-sections.h"
#include "counters/base/text.h"
#include "counters/base/units.h"
#include "counters/report/findings.h"
#include "counters/report/summary.h"

constexpr int MAX_ROWS = 10;
constexpr int MAX_PAUSES = 5;

static void
append_worst_pauses (GString *out, const PerfcSnapshot *snapshot)
{
    const PerfcPause *worst = snapshot->gc.worst;
    if (worst->duration_ns <= 0)
        return;
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rrrrlrl");
    perfc_grid_add_all (grid, "pause", "to stop", "at", "time", "kind", "index", "reason", nullptr);
    for (guint i = 0;
         i < MIN (perfc_text_get_row_limit (MAX_PAUSES), PERFC_N_WORST) && worst[i].duration_ns > 0; i++)
        perfc_grid_add_all (
            grid, perfc_duration (worst[i].duration_ns).text, perfc_duration (worst[i].suspend_ns).text,
            perfc_duration (perfc_into_run (snapshot, worst[i].start_ns)).text,
            (perfc_is_known (worst[i].start_unix_ns) ? perfc_exact_time_of_day (worst[i].start_unix_ns)
                                                     : perfc_format_clock_time (snapshot, worst[i].start_ns))
                .text,
            perfc_kind_label ((PerfcKind) worst[i].kind), perfc_count (worst[i].index).text,
            *worst[i].reason ? worst[i].reason : "-", nullptr);
    g_string_append (out, "\nWorst pauses\n");
    perfc_grid_append (grid, out, 2);
}

static bool
is_shown (const PerfcColumnInfo *column)
{
    return column->unit != PERFC_UNIT_ID || !g_str_has_suffix (column->key, "_ns");
}

/* "native_bytes" becomes "native": the figures show their units. */
static char *
heading_of (const PerfcColumnInfo *column)
{
    g_autofree char *suffix = g_strconcat ("_", perfc_unit_name (column->unit), nullptr);
    size_t length = strlen (column->key) - (g_str_has_suffix (column->key, suffix) ? strlen (suffix) : 0);
    return g_strdelimit (g_strndup (column->key, length), "_", ' ');
}

static void
append_table (GString *out, PerfcTableId table, const GArray *rows)
{
    const PerfcTableInfo *info = &perfc_tables[table];
    /* The host's counters are unlike things, so the largest are not the ones that matter. */
    guint shown =
        table == PERFC_TABLE_HOST_COUNTERS ? rows->len : MIN (rows->len, perfc_text_get_row_limit (MAX_ROWS));
    g_autoptr (GString) alignments = g_string_new (info->detail_key ? "ll" : "l");
    for (const PerfcColumnInfo *column = info->columns; column->key; column++)
        if (is_shown (column))
            g_string_prepend_c (alignments, 'r');

    g_autoptr (PerfcGrid) grid = perfc_grid_new (alignments->str);
    for (const PerfcColumnInfo *column = info->columns; column->key; column++) {
        g_autofree char *heading = heading_of (column);
        if (is_shown (column))
            perfc_grid_add (grid, heading);
    }
    perfc_grid_add_all (grid, info->name_key, info->detail_key, nullptr);
    for (guint i = 0; i < shown; i++) {
        const PerfcRow *row = perfc_rows_at (rows, i);
        for (int column = 0; info->columns[column].key; column++)
            if (is_shown (&info->columns[column]))
                perfc_grid_add (grid, perfc_label (row->values[column], info->columns[column].unit).text);
        perfc_grid_add_all (grid, row->name, info->detail_key ? row->detail : nullptr, nullptr);
    }
    g_string_append_printf (out, "\n%s", info->title);
    if (rows->len > shown)
        g_string_append_printf (out, " (top %u of %u)", shown, rows->len);
    g_string_append_c (out, '\n');
    perfc_grid_append (grid, out, 2);
}

/* In the order in which they follow those that findings refer to. */
typedef enum {
    SECTION_GROWTH,
    SECTION_PAUSES,
    SECTION_PHASES,
    SECTION_FIRST_TABLE,
    SECTION_PROFILES = SECTION_FIRST_TABLE + PERFC_N_TABLES,
    SECTION_COUNT,
} Section;

/* SECTION_COUNT if the text has no section with the @name of PerfcFinding.section. */
static Section
find_section (const char *name)
{
    for (PerfcTableId table = 0; table < PERFC_N_TABLES; table++) {
        g_autofree char *key = g_strconcat (perfc_tables[table].family, ".", perfc_tables[table].key, nullptr);
        if (g_strcmp0 (name, key) == 0)
            return (Section) (SECTION_FIRST_TABLE + table);
    }
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        if (g_strcmp0 (name, perfc_profile_kinds[kind].report_key) == 0)
            return SECTION_PROFILES;
    return g_strcmp0 (name, "growth") == 0   ? SECTION_GROWTH
           : g_strcmp0 (name, "pauses") == 0 ? SECTION_PAUSES
                                             : SECTION_COUNT;
}

static void
append_section (GString *out, const PerfcSnapshot *snapshot, Section section)
{
    if (section == SECTION_GROWTH) {
        perfc_growth_append (out, snapshot);
    } else if (section == SECTION_PAUSES) {
        append_worst_pauses (out, snapshot);
        perfc_longest_waits_append (out, snapshot);
        perfc_last_collections_append (out, snapshot);
    } else if (section == SECTION_PHASES) {
        for (guint i = 0; i < snapshot->phases.totals->len; i++)
            perfc_phase_append (out, snapshot, i, false);
    } else if (section == SECTION_PROFILES) {
        perfc_profile_sections_append (out, snapshot);
    } else {
        PerfcTableId table = (PerfcTableId) (section - SECTION_FIRST_TABLE);
        g_autoptr (GArray) rows = table == PERFC_TABLE_THREADS ? perfc_rank_threads_by_cpu (snapshot)
                                                               : g_array_ref (snapshot->tables[table]);
        if (rows->len > 0)
            append_table (out, table, rows);
    }
}

static void
append_sections (GString *out, const PerfcSnapshot *snapshot)
{
    g_autoptr (PerfcFindings) findings = perfc_findings_compute (snapshot);
    bool is_appended[SECTION_COUNT] = {};
    for (guint i = 0; i < findings->len + SECTION_COUNT; i++) {
        Section section = i < findings->len ? find_section (perfc_findings_get (findings, i)->section)
                                            : (Section) (i - findings->len);
        if (section == SECTION_COUNT || is_appended[section])
            continue;
        is_appended[section] = true;
        append_section (out, snapshot, section);
    }
}

static void
append_tables (GString *out, const PerfcSnapshot *snapshot)
{
    /* In a range or a phase, the table of threads has only their names. */
    bool has_thread_values = !snapshot->selection.is_range && !*snapshot->selection.phase;
    for (PerfcTableId table = 0; table < PERFC_N_TABLES; table++)
        if (snapshot->tables[table]->len > 0 && (table != PERFC_TABLE_THREADS || has_thread_values))
            append_table (out, table, snapshot->tables[table]);
}

static bool
has_worst_pass (const PerfcPhases *phases, guint phase)
{
    for (guint i = 0; i < phases->worst_passes->len; i++)
        if (g_array_index (phases->worst_passes, PerfcWorstPass, i).phase == phase)
            return true;
    return false;
}

static void
append_selected (GString *out, const PerfcSnapshot *snapshot)
{
    const char *phase_name = snapshot->selection.phase;
    perfc_selection_append (out, snapshot);
    for (guint i = 0; i < snapshot->phases.totals->len; i++)
        if (*phase_name ? g_str_equal (g_array_index (snapshot->phases.totals, PerfcPhase, i).name, phase_name)
                        : has_worst_pass (&snapshot->phases, i))
            perfc_phase_append (out, snapshot, i, *phase_name != '\0');
    append_worst_pauses (out, snapshot);
    perfc_longest_waits_append (out, snapshot);
    append_tables (out, snapshot);
    perfc_profile_sections_append (out, snapshot);
    perfc_coverage_append (out, snapshot);
}

static bool
append (GString *out, const PerfcSnapshot *snapshot, GError **)
{
    if (snapshot->selection.is_active) {
        append_selected (out, snapshot);
        for (guint i = 0; i < snapshot->others->len; i++)
            append_selected (g_string_append_c (out, '\n'), snapshot->others->pdata[i]);
        return true;
    }
    perfc_summary_append (out, snapshot);
    perfc_post_mortem_append (out, snapshot);
    perfc_stalls_append (out, snapshot);
    append_sections (out, snapshot);
    perfc_coverage_append (out, snapshot);
    for (guint i = 0; i < snapshot->others->len; i++) {
        perfc_summary_append (g_string_append_c (out, '\n'), snapshot->others->pdata[i]);
        perfc_post_mortem_append (out, snapshot->others->pdata[i]);
    }
    return true;
}

const PerfcFormat perfc_text_format = { "text", append };
