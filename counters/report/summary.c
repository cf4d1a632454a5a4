#include "counters/report/summary.h"

#include <string.h>

#include "counters/base/text.h"
#include "counters/base/units.h"
#include "counters/report/findings.h"
#include "counters/report/overview.h"
#include "counters/report/shorthand.h"

constexpr size_t MAX_LINE_LENGTH = 120;
constexpr int MAX_REASONS = 2;
constexpr int MAX_PHASES = 4;
constexpr int MAX_OTHERS = 4;

static void
append_heading (GString *out, const PerfcSnapshot *snapshot)
{
    const PerfcProcess *process = &snapshot->process;
    perfc_text_line (out, "perfc summary: %s (pid %s) %s %s; CPU %s, peak RSS %s", process->name,
                     perfc_label (process->pid, PERFC_UNIT_ID).text, perfc_findings_state (snapshot),
                     SHOW (PROCESS_WALL_NS), SHOW (PROCESS_CPU_NS), SHOW (PROCESS_RSS_PEAK_BYTES));
    if (process->ending.kind != PERFC_ENDING_NONE && process->ending.kind != PERFC_ENDING_UNKNOWN &&
        process->ending.kind != PERFC_ENDING_EXIT) {
        g_autofree char *ending = perfc_ending_describe (&process->ending);
        perfc_text_line (out, "%s", ending);
    }
    if (snapshot->exit_status > 0)
        perfc_text_line (out, "The command ended with status %s.", perfc_count (snapshot->exit_status).text);
    if (snapshot->n_lost > 0)
        perfc_text_line (out, "Incomplete: the records of %s more Mono processes are missing.",
                         perfc_count (snapshot->n_lost).text);
}

/* Breaks lines between sentences. A note keeps its first sentence, and the others as far as they fit. */
static void
append_finding (GString *out, const PerfcFinding *finding)
{
    static const char *const labels[] = { "ALARM", "Warning", "Note" };
    g_autoptr (GString) line = g_string_new (nullptr);
    g_string_printf (line, "%-12s %s.", labels[finding->severity], finding->title);
    for (const char *sentence = finding->evidence; *sentence;) {
        const char *end = strstr (sentence, ". ");
        size_t length = end ? (size_t) (end - sentence) + 1 : strlen (sentence);
        if (line->len + 1 + length > MAX_LINE_LENGTH) {
            if (finding->severity == PERFC_SEVERITY_NOTE && sentence != finding->evidence)
                break;
            perfc_text_line (out, "%s", line->str);
            g_string_assign (line, " ");
        }
        g_string_append_len (g_string_append_c (line, ' '), sentence, (gssize) length);
        sentence += length + (end != nullptr);
    }
    perfc_text_line (out, "%s", line->str);
}

static void
append_findings (GString *out, const PerfcSnapshot *snapshot)
{
    g_autoptr (PerfcFindings) findings = perfc_findings_compute (snapshot);
    for (guint i = 0; i < findings->len; i++) {
        const PerfcFinding *finding = perfc_findings_get (findings, i);
        if (!g_str_has_suffix (finding->kind, "_profile")) /* perfc_overview_append has more on each profile. */
            append_finding (out, finding);
    }
}

static char *
list_reasons (const PerfcSnapshot *snapshot, PerfcKind kind)
{
    const GArray *rows = snapshot->tables[PERFC_TABLE_REASONS];
    GString *list = g_string_new (nullptr);
    int listed = 0;
    for (guint i = 0; i < rows->len && listed <= MAX_REASONS; i++) {
        const PerfcRow *row = perfc_rows_at (rows, i);
        if (strcmp (row->detail, perfc_kind_name (kind)) != 0)
            continue;
        if (listed++ == MAX_REASONS)
            g_string_append (list, ", ...");
        else
            g_string_append_printf (list, "%s%s (%s)", list->len ? ", " : "", row->name,
                                    perfc_count (row->values[PERFC_TALLY_COUNT]).text);
    }
    return g_string_free (list, FALSE);
}

static void
append_kinds (GString *out, const PerfcSnapshot *snapshot)
{
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("lrrrrrl");
    perfc_grid_add_all (grid, "kind", "count", "p50", "p99", "max", "total", "reasons", nullptr);
    for (PerfcKind kind = PERFC_KIND_EPHEMERAL; kind < PERFC_N_PAUSE_KINDS; kind++) {
        const PerfcHistogram *pauses = &snapshot->gc.pauses[kind];
        if (kind == PERFC_KIND_OTHER && pauses->count == 0)
            continue;
        g_autofree char *reasons = list_reasons (snapshot, kind);
        perfc_grid_add_all (
            grid, perfc_kind_label (kind),
            perfc_count (kind == PERFC_KIND_OTHER ? pauses->count : perfc_snapshot_collections (snapshot, kind))
                .text,
            perfc_duration (perfc_histogram_percentile (pauses, 50)).text,
            perfc_duration (perfc_histogram_percentile (pauses, 99)).text,
            perfc_duration (pauses->count ? pauses->max_ns : PERFC_UNKNOWN).text,
            perfc_duration (pauses->count ? pauses->total_ns : PERFC_UNKNOWN).text, *reasons ? reasons : "-",
            nullptr);
    }
    perfc_grid_append (grid, out, 2);
}

static void
append_collections (GString *out, const PerfcSnapshot *snapshot)
{
    if (VALUE (GC_PAUSE_COUNT) <= 0 && VALUE (GC_PAUSE_TOTAL_NS) <= 0) {
        perfc_text_line (out, "Collections  %s", perfc_is_known (VALUE (GC_PAUSE_COUNT)) ? "none" : "-");
        return;
    }
    perfc_text_line (out, "Collections  paused the program for %s, %s of the run", SHOW (GC_PAUSE_TOTAL_NS),
                     perfc_percentage (VALUE (GC_PAUSE_TOTAL_NS), VALUE (PROCESS_WALL_NS)).text);
    append_kinds (out, snapshot);
}

static void
append_dynamic (GString *out, const PerfcSnapshot *snapshot)
{
    if (VALUE (DYNAMIC_CREATED) == 0 && VALUE (LOADER_DYNAMIC_ASSEMBLIES) <= 0 &&
        VALUE (DYNAMIC_RETAINED_BYTES) == 0)
        return;
    perfc_text_line (out, "Dynamic      %s methods created, %s freed, %s live; %s dynamic assemblies",
                     SHOW (DYNAMIC_CREATED), SHOW (DYNAMIC_FREED), SHOW (DYNAMIC_LIVE),
                     SHOW (LOADER_DYNAMIC_ASSEMBLIES));
    if (!perfc_is_known (VALUE (DYNAMIC_CREATED)))
        perfc_text_line (out, "  Not counted: this Mono's GC handle events failed verification");
    if (!perfc_is_known (VALUE (DYNAMIC_RETAINED_BYTES)))
        perfc_text_line (
            out, "  Mono may keep dead dynamic methods: this build's mono_free_method failed verification");
}

static void
append_phases (GString *out, const GArray *phases)
{
    static const PerfcMetric shown[] = { PERFC_METRIC_GC_ALLOCATED_BYTES, PERFC_METRIC_GC_PAUSE_TOTAL_NS,
                                         PERFC_METRIC_JIT_METHODS };
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("lrrrrrr");
    perfc_grid_add_all (grid, "Phases     ", "passes", "time", "worst", "allocated", "paused", "compiled",
                        nullptr);
    for (guint i = 0; i < MIN (phases->len, MAX_PHASES); i++) {
        const PerfcPhase *phase = &g_array_index (phases, PerfcPhase, i);
        g_autofree char *name = g_strconcat ("  ", phase->name, nullptr);
        perfc_grid_add_all (grid, name, perfc_count (phase->count).text, perfc_duration (phase->totals[0]).text,
                            perfc_duration (phase->worst[0]).text, nullptr);
        for (size_t column = 0; column < G_N_ELEMENTS (shown); column++)
            perfc_grid_add (grid, perfc_label (phase->totals[perfc_phase_metric_position (shown[column])],
                                               perfc_metrics[shown[column]].unit)
                                      .text);
    }
    perfc_grid_append (grid, out, 0);
    if (phases->len > MAX_PHASES)
        perfc_text_line (out, "  and %u more", phases->len - MAX_PHASES);
}

static void
append_others (GString *out, const GPtrArray *others)
{
    perfc_text_line (out, "Others       %u more Mono process%s", others->len, others->len == 1 ? "" : "es");
    for (guint i = 0; i < MIN (others->len, MAX_OTHERS); i++) {
        const PerfcSnapshot *snapshot = others->pdata[i];
        perfc_text_line (out, "  %s (pid %s) %s %s; allocated %s, paused for %s", snapshot->process.name,
                         perfc_label (snapshot->process.pid, PERFC_UNIT_ID).text,
                         perfc_findings_state (snapshot), SHOW (PROCESS_WALL_NS), SHOW (GC_ALLOCATED_BYTES),
                         SHOW (GC_PAUSE_TOTAL_NS));
    }
}

void
perfc_summary_append (GString *out, const PerfcSnapshot *snapshot)
{
    append_heading (out, snapshot);
    append_findings (out, snapshot);
    append_collections (out, snapshot);
    perfc_text_line (out, "Allocation   %s (%s/s), %s promoted; heap %s in use, %s committed",
                     SHOW (GC_ALLOCATED_BYTES),
                     perfc_bytes (perfc_per_second (VALUE (GC_ALLOCATED_BYTES), VALUE (PROCESS_WALL_NS))).text,
                     SHOW (GC_PROMOTED_BYTES), SHOW (GC_HEAP_USED_BYTES), SHOW (GC_HEAP_COMMITTED_BYTES));
    perfc_text_line (out, "JIT          %s methods in %s (CPU %s), %s of code; %s loaded from AOT, %s failed",
                     SHOW (JIT_METHODS), SHOW (JIT_TIME_NS), SHOW (JIT_CPU_NS), SHOW (JIT_NATIVE_BYTES),
                     SHOW (JIT_AOT_METHODS), SHOW (JIT_FAILURES));
    append_dynamic (out, snapshot);
    bool has_lock_sites = snapshot->profiles.kinds[PERFC_PROFILE_LOCK].stacks->len > 0; /* in the overview */
    if (VALUE (LOCKS_CONTENTIONS) > 0 && (!has_lock_sites || VALUE (LOCKS_WAITING_THREADS) > 0))
        perfc_text_line (out, "Locks        %s contended, %s spent waiting", SHOW (LOCKS_CONTENTIONS),
                         SHOW (LOCKS_WAIT_NS));
    if (VALUE (LOCKS_WAITING_THREADS) > 0)
        perfc_text_line (out, "  %s thread%s waiting %s", SHOW (LOCKS_WAITING_THREADS),
                         VALUE (LOCKS_WAITING_THREADS) == 1 ? "" : "s",
                         snapshot->process.state == PERFC_STATE_RUNNING ? "now" : "at the end");
    if (VALUE (THREADPOOL_QUEUE_LENGTH) > 0)
        perfc_text_line (out, "Thread pool  %s work items, %s still queued; %s workers started, %s busy",
                         SHOW (THREADPOOL_WORK_ITEMS), SHOW (THREADPOOL_QUEUE_LENGTH),
                         SHOW (THREADPOOL_STARTED), SHOW (THREADPOOL_BUSY_THREADS));
    perfc_text_line (out, "Runtime      threads %s (%s live), assemblies %s, classes %s, domains %s",
                     SHOW (THREADS_STARTED), SHOW (THREADS_LIVE), SHOW (LOADER_ASSEMBLIES),
                     SHOW (LOADER_CLASSES), SHOW (LOADER_DOMAINS));
    perfc_overview_append (out, snapshot);
    if (snapshot->phases.totals->len > 0)
        append_phases (out, snapshot->phases.totals);
    if (snapshot->others->len > 0)
        append_others (out, snapshot->others);
}
