#include "cli/formats/text/profile-sections.h"

#include <string.h>

#include "cli/formats/text/census-text.h"
#include "cli/formats/text/row-limit.h"
#include "counters/base/text.h"
#include "counters/base/units.h"
#include "counters/report/attribution.h"
#include "counters/report/overview.h"
#include "counters/report/sites.h"

constexpr int MAX_METHODS = 15;
constexpr int MAX_TYPES = 5;
constexpr int MAX_SITES = 3;
constexpr int MAX_CENSUS_ROWS = 10;

static void
append_methods (GString *out, const PerfcProfiles *profiles, PerfcProfileKind kind, bool by_total)
{
    g_autoptr (GArray) methods = perfc_overview_rank_methods (profiles, kind, by_total);
    if (methods->len == 0)
        return;
    const PerfcProfileKindInfo *info = &perfc_profile_kinds[kind];
    int64_t total = perfc_stacks_total (profiles->kinds[kind].stacks).weight;
    guint limit = perfc_text_get_row_limit (MAX_METHODS);
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rrrrl");
    perfc_grid_add_all (grid, "self", "", "total", "", "method", nullptr);
    for (guint i = 0; i < MIN (methods->len, limit); i++) {
        const PerfcMethodWeight *method = &g_array_index (methods, PerfcMethodWeight, i);
        perfc_grid_add_all (grid, perfc_label (method->self, info->unit).text,
                            perfc_percentage (method->self, total).text,
                            perfc_label (method->total, info->unit).text,
                            perfc_percentage (method->total, total).text, method->name, nullptr);
    }
    g_string_append_printf (out, "\nMethods by %s %s", by_total ? "total" : "self", info->title);
    if (methods->len > limit)
        g_string_append_printf (out, " (top %u of %u)", limit, methods->len);
    perfc_grid_append (grid, g_string_append_c (out, '\n'), 2);
}

static void
append_program_methods (GString *out, const PerfcProfiles *profiles, PerfcProfileKind kind)
{
    g_autoptr (GArray) methods = perfc_rank_program_methods (profiles, kind);
    if (methods->len == 0)
        return;
    const PerfcProfileKindInfo *info = &perfc_profile_kinds[kind];
    int64_t total = perfc_stacks_total (profiles->kinds[kind].stacks).weight, rest = total;
    guint limit = perfc_text_get_row_limit (MAX_METHODS);
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rrrl");
    perfc_grid_add_all (grid, "charged", "", "self", "method", nullptr);
    for (guint i = 0; i < methods->len; i++) {
        const PerfcProgramMethod *method = &g_array_index (methods, PerfcProgramMethod, i);
        rest -= method->weight;
        if (i >= limit)
            continue;
        g_autofree char *description = perfc_program_method_describe (method);
        perfc_grid_add_all (grid, perfc_label (method->weight, info->unit).text,
                            perfc_percentage (method->weight, total).text,
                            perfc_label (method->self_weight, info->unit).text, description, nullptr);
    }
    if (rest > 0)
        perfc_grid_add_all (grid, perfc_label (rest, info->unit).text, perfc_percentage (rest, total).text, "",
                            "(under no method of the program)", nullptr);
    g_string_append_printf (
        out, "\nThe program's methods by %s, with the framework and native code that they call", info->title);
    if (methods->len > limit)
        g_string_append_printf (out, " (top %u of %u)", limit, methods->len);
    perfc_grid_append (grid, g_string_append_c (out, '\n'), 2);
}

/* For each type's name, an array of shallow copies of its PerfcStack. */
static GHashTable *
group_stacks_by_type (const GArray *stacks)
{
    GHashTable *groups =
        g_hash_table_new_full (g_str_hash, g_str_equal, nullptr, (GDestroyNotify) g_array_unref);
    for (guint i = 0; i < stacks->len; i++) {
        const PerfcStack *stack = perfc_stacks_at (stacks, i);
        GArray *group = g_hash_table_lookup (groups, stack->type);
        if (!group)
            g_hash_table_insert (groups, stack->type, group = g_array_new (FALSE, FALSE, sizeof (PerfcStack)));
        g_array_append_vals (group, stack, 1);
    }
    return groups;
}

static void
append_sites (GString *out, const PerfcProfiles *profiles, PerfcProfileKind kind)
{
    const PerfcProfileKindInfo *info = &perfc_profile_kinds[kind];
    const GArray *stacks = profiles->kinds[kind].stacks;
    g_autoptr (GArray) types = perfc_sites_rank_types (stacks);
    g_autoptr (GHashTable) stacks_by_type = group_stacks_by_type (stacks);
    g_string_append_printf (out, "\nSites of the top types, by %s (estimated from samples)\n", info->title);
    for (guint i = 0; i < MIN (types->len, perfc_text_get_row_limit (MAX_TYPES)); i++) {
        const PerfcRow *type = perfc_rows_at (types, i);
        g_autoptr (GArray) sites =
            perfc_sites_rank (profiles, g_hash_table_lookup (stacks_by_type, type->name), nullptr);
        perfc_text_line (out, "  %s (%s)", type->name, perfc_label (type->values[0], info->unit).text);
        for (guint index = 0; index < MIN (sites->len, perfc_text_get_row_limit (MAX_SITES)); index++)
            perfc_text_line (out, "    %6s  %s",
                             perfc_percentage (perfc_rows_at (sites, index)->values[0], type->values[0]).text,
                             perfc_rows_at (sites, index)->name);
    }
}

void
perfc_profile_sections_append (GString *out, const PerfcSnapshot *snapshot)
{
    const PerfcProfiles *profiles = &snapshot->profiles;
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        if (profiles->kinds[kind].stacks->len == 0)
            continue;
        if (perfc_profile_kinds[kind].type_prefix) {
            append_sites (out, profiles, kind);
        } else {
            if (perfc_profile_kinds[kind].unit == PERFC_UNIT_NS)
                append_program_methods (out, profiles, kind);
            append_methods (out, profiles, kind, false);
            append_methods (out, profiles, kind, true);
        }
    }
    if (snapshot->census.head.number > 0)
        perfc_census_append (g_string_append_c (out, '\n'), snapshot,
                             perfc_text_get_row_limit (MAX_CENSUS_ROWS));
}

void
perfc_recording_append (GString *out, const PerfcSnapshot *snapshot)
{
    const PerfcProfile *profile = snapshot->profiles.kinds;
    while (!profile->is_recorded && profile < snapshot->profiles.kinds + PERFC_N_PROFILE_KINDS - 1)
        profile++;
    perfc_text_line (out, "Recorded %s (pid %s) for %s", snapshot->process.name,
                     perfc_label (snapshot->process.pid, PERFC_UNIT_ID).text,
                     perfc_duration (perfc_excess (profile->settings.end_ns, profile->settings.start_ns)).text);
    perfc_overview_append (out, snapshot);
    perfc_profile_sections_append (out, snapshot);
}
