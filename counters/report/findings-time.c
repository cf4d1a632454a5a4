/* Findings on where threads spend time: locks, exceptions, compiles and the CPU profile. */
#include "counters/report/finding-rules.h"
#include "counters/report/overview.h"
#include "counters/report/shorthand.h"
#include "counters/report/sites.h"

constexpr int64_t NOTABLE_LOCK_WAIT_NS = PERFC_SECOND;
/* An estimate: Mono takes 1 us to throw and catch in one frame, and more for each frame that it unwinds. */
constexpr int64_t THROW_COST_NS = 5 * PERFC_US;
constexpr int64_t AOT_THRESHOLD_NS = 5 * PERFC_MS;
constexpr int MAX_AOT_ASSEMBLIES = 3;

static PerfcSeverity
get_severity (const PerfcSnapshot *snapshot, int64_t cost_ns)
{
    return perfc_exceeds_percent_of_run (snapshot, cost_ns, PERFC_WARNING_PERCENT) ? PERFC_SEVERITY_WARNING
                                                                                   : PERFC_SEVERITY_NOTE;
}

/* The heaviest site of the stacks of @type, or of all if that is null. Null if there is none. */
static char *
find_top_site (const PerfcProfiles *profiles, PerfcProfileKind kind, const char *type)
{
    g_autoptr (GArray) sites = perfc_sites_rank (profiles, profiles->kinds[kind].stacks, type);
    return sites->len > 0 ? g_strdup (perfc_rows_at (sites, 0)->name) : nullptr;
}

static void
add_locks (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    int64_t wait_ns = VALUE (LOCKS_WAIT_NS);
    if (wait_ns < NOTABLE_LOCK_WAIT_NS &&
        !perfc_exceeds_percent_of_run (snapshot, wait_ns, PERFC_NOTABLE_PERCENT))
        return;
    char *site = find_top_site (&snapshot->profiles, PERFC_PROFILE_LOCK, nullptr);
    perfc_findings_append (
        self, (PerfcFinding){
                  "lock_waits", get_severity (snapshot, wait_ns), wait_ns, site ? "locks" : "threads.list",
                  site, g_strdup_printf ("Locks: %s spent waiting", SHOW (LOCKS_WAIT_NS)),
                  g_strdup_printf ("That is the sum over all threads, in %s contention%s%s%s.",
                                   SHOW (LOCKS_CONTENTIONS), VALUE (LOCKS_CONTENTIONS) == 1 ? "" : "s",
                                   site ? ". The most is in " : "", site ? site : "") });
}

static void
add_exceptions (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    const PerfcRow *type = perfc_get_top_row (snapshot, PERFC_TABLE_EXCEPTIONS);
    if (!type)
        return;
    int64_t cost_ns = CLAMP (VALUE (EXCEPTIONS_THROWN), 0, INT64_MAX / THROW_COST_NS) * THROW_COST_NS;
    char *site = find_top_site (&snapshot->profiles, PERFC_PROFILE_EXCEPTION, type->name);
    perfc_findings_append (
        self, (PerfcFinding){ "exceptions", get_severity (snapshot, cost_ns), cost_ns, "exceptions.types",
                              site ? site : g_strdup (type->name),
                              g_strdup_printf ("Exceptions: %s thrown", SHOW (EXCEPTIONS_THROWN)),
                              g_strdup_printf ("Most often %s (%s)%s%s.", type->name,
                                               perfc_count (type->values[PERFC_TALLY_COUNT]).text,
                                               site ? ". The most are from " : "", site ? site : "") });
}

static int
compare_by_descending_gain (const void *first, const void *second)
{
    int64_t a = (*(const PerfcRow *const *) first)->values[PERFC_JIT_AOT_GAIN_NS];
    int64_t b = (*(const PerfcRow *const *) second)->values[PERFC_JIT_AOT_GAIN_NS];
    return (a < b) - (a > b);
}

static void
add_aot_advice (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    const GArray *assemblies = snapshot->tables[PERFC_TABLE_JIT_ASSEMBLIES];
    g_autoptr (GPtrArray) candidates = g_ptr_array_new ();
    for (guint i = 0; i < assemblies->len; i++) {
        PerfcRow *row = perfc_rows_at (assemblies, i);
        if (row->values[PERFC_JIT_AOT_GAIN_NS] >= AOT_THRESHOLD_NS && *row->detail)
            g_ptr_array_add (candidates, row);
    }
    if (candidates->len == 0)
        return;
    g_ptr_array_sort (candidates, compare_by_descending_gain);
    GString *evidence = g_string_new ("mono --aot would save most on ");
    int64_t gain_ns = 0;
    for (guint i = 0; i < MIN (candidates->len, MAX_AOT_ASSEMBLIES); i++) {
        const PerfcRow *row = candidates->pdata[i];
        gain_ns = perfc_sum (gain_ns, row->values[PERFC_JIT_AOT_GAIN_NS]);
        g_string_append_printf (evidence, "%s%s (%s)", i ? ", " : "", row->name,
                                perfc_duration (row->values[PERFC_JIT_AOT_GAIN_NS]).text);
    }
    perfc_findings_append (self, (PerfcFinding){ "jit", PERFC_SEVERITY_NOTE, gain_ns, "jit.assemblies",
                                                 g_strdup (((const PerfcRow *) candidates->pdata[0])->name),
                                                 g_strdup_printf ("JIT: %s for %s methods", SHOW (JIT_TIME_NS),
                                                                  SHOW (JIT_METHODS)),
                                                 g_string_free (g_string_append_c (evidence, '.'), FALSE) });
}

static void
add_cpu_profile (PerfcFindings *self, const PerfcProfiles *profiles)
{
    int64_t cpu_ns = perfc_profiles_cpu_ns (profiles);
    if (cpu_ns <= 0)
        return;
    g_autoptr (GArray) ranked = perfc_overview_rank_methods (profiles, PERFC_PROFILE_CPU, false);
    const PerfcMethodWeight *top = nullptr;
    /* Frames such as "[GC]" and "malloc [libc.so.6]" are not methods. */
    for (guint i = 0; !top && i < ranked->len; i++)
        if (!g_str_has_suffix (g_array_index (ranked, PerfcMethodWeight, i).name, "]"))
            top = &g_array_index (ranked, PerfcMethodWeight, i);
#define SHARE(work) perfc_percentage (profiles->cpu_split_ns[PERFC_WORK_##work], cpu_ns).text
    perfc_findings_append (
        self, (PerfcFinding){ "cpu_profile", PERFC_SEVERITY_NOTE, PERFC_UNKNOWN, "cpu",
                              top ? g_strdup (top->name) : nullptr,
                              g_strdup_printf ("CPU: %s managed, %s GC, %s JIT, %s native", SHARE (MANAGED),
                                               SHARE (GC), SHARE (JIT), SHARE (NATIVE)),
                              top ? g_strdup_printf ("The method with the most self time is %s (%s).",
                                                     top->name, perfc_percentage (top->self, cpu_ns).text)
                                  : g_strdup ("No sample fell in a managed method.") });
}

void
perfc_findings_add_time (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    add_locks (self, snapshot);
    add_exceptions (self, snapshot);
    add_aot_advice (self, snapshot);
    add_cpu_profile (self, &snapshot->profiles);
}
