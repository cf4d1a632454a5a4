/* Findings on collections, leaks and allocation. */
#include "counters/report/finding-rules.h"
#include "counters/report/findings.h"
#include "counters/report/growth.h"
#include "counters/report/shorthand.h"

constexpr int64_t LONG_PAUSE_NS = 100 * PERFC_MS;
constexpr int LEAK_THRESHOLD = 100; /* dynamic methods of one site that outlived a collection */
constexpr int RETAINED_THRESHOLD_BYTES = 1000000;

/* "full-blocking #7 (user request)". */
static char *
describe_cause (const PerfcPause *pause)
{
    GString *cause = g_string_new (perfc_kind_label ((PerfcKind) pause->kind));
    if (perfc_is_known (pause->index))
        g_string_append_printf (cause, " #%" G_GINT64_FORMAT, pause->index);
    if (*pause->reason)
        g_string_append_printf (cause, " (%s)", pause->reason);
    if (pause->shared_with_index > 0)
        g_string_append_printf (cause, ", shared with #%" G_GINT64_FORMAT, pause->shared_with_index);
    return g_string_free (cause, FALSE);
}

static void
add_pauses (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    const PerfcPause *worst = &snapshot->gc.worst[0];
    if (worst->duration_ns <= 0)
        return;
    int64_t total_ns = perfc_excess (VALUE (GC_PAUSE_TOTAL_NS), perfc_snapshot_get_current_pause_ns (snapshot));
    bool is_warning = worst->duration_ns >= LONG_PAUSE_NS ||
                      perfc_exceeds_percent_of_run (snapshot, total_ns, PERFC_WARNING_PERCENT);
    g_autofree char *cause = describe_cause (worst);
    perfc_findings_append (
        self,
        (PerfcFinding){
            "gc_pauses", is_warning ? PERFC_SEVERITY_WARNING : PERFC_SEVERITY_NOTE, total_ns, "pauses",
            .title = g_strdup_printf ("Worst pause: %s, of %s in all", perfc_duration (worst->duration_ns).text,
                                      perfc_duration (total_ns).text),
            .evidence =
                g_strdup_printf ("It was %s, %s into the run. Stopping the threads took %s of it.", cause,
                                 perfc_duration (perfc_into_run (snapshot, worst->start_ns)).text,
                                 perfc_duration (worst->suspend_ns).text) });
}

static void
add_forced_collections (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    const PerfcRow *site = perfc_get_top_row (snapshot, PERFC_TABLE_INDUCED_SITES);
    if (!site)
        return;
    int64_t pause_ns = site->values[PERFC_TALLY_PAUSE_NS];
    bool is_warning = perfc_exceeds_percent_of_run (snapshot, pause_ns, PERFC_NOTABLE_PERCENT);
    perfc_findings_append (
        self, (PerfcFinding){
                  "forced_collections", is_warning ? PERFC_SEVERITY_WARNING : PERFC_SEVERITY_NOTE, pause_ns,
                  "gc.induced_sites", g_strdup (site->name),
                  g_strdup_printf ("Forced collections: %s of %s", SHOW (GC_INDUCED_COUNT),
                                   perfc_count (perfc_snapshot_collections (snapshot, PERFC_KIND_ANY)).text),
                  g_strdup_printf ("%s by %s, pausing the program for %s.",
                                   perfc_count (site->values[PERFC_TALLY_COUNT]).text, site->name,
                                   perfc_duration (pause_ns).text) });
}

const PerfcRow *
perfc_findings_leaking_site (const PerfcSnapshot *snapshot)
{
    const GArray *sites = snapshot->tables[PERFC_TABLE_DYNAMIC_SITES];
    for (guint i = 0; i < sites->len; i++) {
        const int64_t *values = perfc_rows_at (sites, i)->values;
        /* A site that drops its methods still has a few that were in use when a collection came. */
        if (values[PERFC_DYNAMIC_SURVIVED] >= LEAK_THRESHOLD &&
            values[PERFC_DYNAMIC_SURVIVED] >= values[PERFC_DYNAMIC_FREED] / 10)
            return perfc_rows_at (sites, i);
    }
    return nullptr;
}

static void
add_dynamic_methods (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    const PerfcRow *site = perfc_findings_leaking_site (snapshot);
    if (site)
        perfc_findings_append (
            self, (PerfcFinding){ "dynamic_method_leak", PERFC_SEVERITY_WARNING, PERFC_UNKNOWN,
                                  "dynamic_methods.sites", g_strdup (site->name),
                                  g_strdup ("Possible leak of dynamic methods"),
                                  g_strdup_printf ("%s keeps %s of the %s that it made.", site->name,
                                                   perfc_count (site->values[PERFC_DYNAMIC_LIVE]).text,
                                                   perfc_count (site->values[PERFC_DYNAMIC_CREATED]).text) });
    if (VALUE (DYNAMIC_RETAINED_BYTES) >= RETAINED_THRESHOLD_BYTES)
        perfc_findings_append (
            self, (PerfcFinding){ "dead_dynamic_methods", PERFC_SEVERITY_WARNING, PERFC_UNKNOWN,
                                  .title = g_strdup_printf ("Mono keeps about %s of dead dynamic methods",
                                                            SHOW (DYNAMIC_RETAINED_BYTES)),
                                  .evidence = g_strdup (
                                      "perfc frees them only if no other profiler or debugger is loaded.") });
}

static void
add_growth (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    g_autofree char *series = perfc_growth_list_steady (snapshot);
    if (series)
        perfc_findings_append (
            self, (PerfcFinding){ "growth", PERFC_SEVERITY_WARNING, PERFC_UNKNOWN, "growth",
                                  .title = g_strdup ("Still growing after start-up"),
                                  .evidence = g_strdup_printf (
                                      "From the second quarter of the run to the last: %s.", series) });
}

static void
add_allocations (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    const PerfcRow *type = perfc_get_top_row (snapshot, PERFC_TABLE_ALLOCATION_TYPES);
    if (type)
        perfc_findings_append (
            self, (PerfcFinding){ "allocation_profile", PERFC_SEVERITY_NOTE, PERFC_UNKNOWN, "allocations",
                                  g_strdup (type->name),
                                  g_strdup_printf ("Allocation: %s", SHOW (GC_ALLOCATED_BYTES)),
                                  g_strdup_printf ("The most is %s: %s in %s objects.", type->name,
                                                   perfc_bytes (type->values[PERFC_ALLOCATION_BYTES]).text,
                                                   perfc_count (type->values[PERFC_ALLOCATION_COUNT]).text) });
}

void
perfc_findings_add_memory (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    add_pauses (self, snapshot);
    add_forced_collections (self, snapshot);
    add_dynamic_methods (self, snapshot);
    if (!snapshot->selection.is_range)
        add_growth (self, snapshot);
    add_allocations (self, snapshot);
}
