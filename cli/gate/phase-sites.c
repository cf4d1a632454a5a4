#include "cli/gate/phase-sites.h"

#include "cli/analysis/select-profiles.h"
#include "counters/report/sites.h"

constexpr guint MAX_SITES = 3;

void
perfc_phase_sites_add (GHashTable *notes, const PerfcSnapshot *process)
{
    for (guint phase = 0; phase < process->phases.totals->len; phase++) {
        const char *name = g_array_index (process->phases.totals, PerfcPhase, phase).name;
        if (g_hash_table_contains (notes, name))
            continue;
        g_auto (PerfcTimeFilter) filter = { 0, INT64_MAX,
                                            .passes = perfc_list_known_passes (&process->phases, phase) };
        g_autoptr (GArray) sites =
            perfc_rank_event_sites (&process->profiles, PERFC_PROFILE_ALLOC, &filter, perfc_name_site);
        if (sites->len == 0)
            continue;
        GString *note = g_string_new ("sampled in its latest and worst passes: ");
        for (guint i = 0; i < MIN (sites->len, MAX_SITES); i++)
            g_string_append_printf (note, "%s%s in %s", i > 0 ? "; " : "", perfc_rows_at (sites, i)->detail,
                                    perfc_rows_at (sites, i)->name);
        g_hash_table_insert (notes, g_strdup (name), g_string_free (note, FALSE));
    }
}
