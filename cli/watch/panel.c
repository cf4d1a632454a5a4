#include "cli/watch/panel.h"

#include <string.h>

#include "cli/analysis/moments.h"
#include "cli/analysis/thread-ranking.h"
#include "counters/base/text.h"
#include "counters/report/findings.h"
#include "counters/report/shorthand.h"

constexpr int SPARKLINE_MARGINS = 42; /* the figures on both sides of it */
constexpr int LEAST_SPARKLINE = 8;
constexpr int N_LISTS = 3;
constexpr int MAX_FINDINGS = 2;

#define RATE(id) (perfc_interval_rate_label (&self->interval, PERFC_METRIC_##id).text)

static char *
describe_state (const PerfcPanel *self)
{
    const PerfcSnapshot *snapshot = self->interval.after;
    if (self->live) {
        g_autofree char *holdup = perfc_describe_holdup (snapshot);
        return g_strconcat ("running", holdup ? ", " : nullptr, holdup, nullptr);
    }
    static const char *const words[] = { "running at", "exited at", "DIED, last seen at" };
    return g_strdup_printf ("%s %s%s", words[snapshot->process.state],
                            perfc_time_of_day (perfc_last_seen (snapshot)).text,
                            perfc_is_known (snapshot->paused_since_ns) ? ", in a pause" : "");
}

static void
append_title (const PerfcPanel *self, GString *out)
{
    const PerfcSnapshot *snapshot = self->interval.after;
    const PerfcProcess *process = &snapshot->process;
    g_autofree char *state = describe_state (self);
    perfc_text_line (out, "%s  %s  %s", perfc_label (process->pid, PERFC_UNIT_ID).text, process->name, state);
    perfc_text_line (out, "Process  ran %s, CPU %s; rates are over the %s%s", SHOW (PROCESS_WALL_NS),
                     RATE (PROCESS_CPU_NS), self->interval.before ? "last " : "whole run",
                     self->interval.before ? perfc_duration (self->interval.elapsed_ns).text : "");
}

static void
append_findings (const PerfcSnapshot *snapshot, GString *out)
{
    g_autoptr (PerfcFindings) findings = perfc_findings_compute (snapshot);
    for (guint i = 0, shown_count = 0; i < findings->len && shown_count < MAX_FINDINGS; i++) {
        const PerfcFinding *finding = perfc_findings_get (findings, i);
        if (finding->severity == PERFC_SEVERITY_NOTE ||
            strcmp (finding->kind, "died") == 0) /* as in the title */
            continue;
        perfc_text_line (out, "%s  %s%s%s", finding->severity == PERFC_SEVERITY_ALARM ? "ALARM" : "Warning",
                         finding->subject ? finding->subject : "", finding->subject ? ": " : "",
                         finding->title);
        shown_count++;
    }
}

static void
append_sparklines (const PerfcPanel *self, GString *out)
{
    const PerfcSnapshot *snapshot = self->interval.after;
    static const struct {
        const char *name;
        PerfcMetric metric;
    } lines[] = {
        { "resident", PERFC_METRIC_PROCESS_RSS_BYTES },
        { "heap", PERFC_METRIC_GC_HEAP_USED_BYTES },
        { "allocation", PERFC_METRIC_GC_ALLOCATED_BYTES },
    };
    int width = MAX (self->width - SPARKLINE_MARGINS, LEAST_SPARKLINE);
    int64_t run_ns = MAX (VALUE (PROCESS_WALL_NS), 0),
            step_ns = self->step_ns ? self->step_ns : run_ns / width + 1;
    perfc_text_line (out, "Memory  %s %s; %s committed, %s of it for large objects",
                     self->step_ns ? "last" : "all",
                     perfc_duration (self->step_ns ? step_ns * width : run_ns).text,
                     SHOW (GC_HEAP_COMMITTED_BYTES), SHOW (GC_HEAP_LOS_BYTES));
    for (size_t i = 0; i < G_N_ELEMENTS (lines); i++) {
        PerfcMetric metric = lines[i].metric;
        bool is_rate = perfc_metrics[metric].is_counter;
        PerfcLabel now = is_rate ? perfc_interval_rate_label (&self->interval, metric)
                                 : perfc_bytes (snapshot->metrics[metric]);
        g_string_append_printf (out, "  %-10s %7s%-2s  ", lines[i].name, now.text, is_rate ? "/s" : "");
        int64_t top = perfc_trend_append_sparkline (&self->trend, out, metric, width, step_ns);
        g_string_append_printf (out, "  max %s%s\n", perfc_bytes (top).text, is_rate ? "/s" : "");
    }
}

static void
add_kind (const PerfcPanel *self, PerfcGrid *grid, PerfcKind kind)
{
    const PerfcSnapshot *snapshot = self->interval.after;
    const PerfcCollection *last = &snapshot->gc.last[kind];
    const PerfcHistogram *pauses = &snapshot->gc.pauses[kind];
    perfc_grid_add_all (grid, perfc_kind_label (kind),
                        perfc_count (perfc_snapshot_collections (snapshot, kind)).text,
                        perfc_duration (pauses->count > 0 ? pauses->max_ns : PERFC_UNKNOWN).text, nullptr);
    if (last->index <= 0) {
        perfc_grid_add_all (grid, "-", "-", "-", "-", "-", nullptr);
        return;
    }
    g_autofree char *index = g_strdup_printf ("#%" G_GINT64_FORMAT, last->index);
    perfc_grid_add_all (grid, index, perfc_time_of_day (last->start_unix_ns).text,
                        perfc_duration (MAX (last->pauses_ns[0], last->pauses_ns[1])).text,
                        perfc_bytes (last->heap_used_bytes).text, *last->reason ? last->reason : "-", nullptr);
}

static void
append_collections (const PerfcPanel *self, GString *out)
{
    const PerfcCollection *open = &self->interval.after->gc.open_background;
    g_autofree char *remark =
        open->index > 0 ? g_strdup_printf ("; background #%" G_GINT64_FORMAT " is under way", open->index)
                        : nullptr;
    perfc_text_line (out, "Collections  paused %s, worst %s%s", RATE (GC_PAUSE_TOTAL_NS),
                     perfc_duration (perfc_interval_worst_pause (&self->interval).duration_ns).text,
                     remark ? remark : "");
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("lrrrrrrl");
    perfc_grid_add_all (grid, "kind", "count", "max", "last", "at", "pause", "heap", "reason", nullptr);
    for (PerfcKind kind = PERFC_KIND_EPHEMERAL; kind < PERFC_N_KINDS; kind++)
        add_kind (self, grid, kind);
    perfc_grid_append (grid, out, 2);
}

static void
append_dynamic_methods (const PerfcPanel *self, GString *out, guint most)
{
    const PerfcSnapshot *snapshot = self->interval.after;
    const GArray *rows = snapshot->tables[PERFC_TABLE_DYNAMIC_SITES];
    const PerfcRow *leak = perfc_findings_leaking_site (snapshot);
    perfc_text_line (out, "Dynamic methods  %s live of %s, %s/s; %s dynamic assemblies", SHOW (DYNAMIC_LIVE),
                     SHOW (DYNAMIC_CREATED), RATE (DYNAMIC_CREATED), SHOW (LOADER_DYNAMIC_ASSEMBLIES));
    for (guint i = 0; i < MIN (rows->len, most); i++) {
        const PerfcRow *row = perfc_rows_at (rows, i);
        perfc_text_line (out, "  %9s live  %s%s", perfc_count (row->values[PERFC_DYNAMIC_LIVE]).text, row->name,
                         row == leak ? "  (possible leak)" : "");
    }
}

static void
append_exceptions (const PerfcPanel *self, GString *out, guint most)
{
    const PerfcSnapshot *snapshot = self->interval.after;
    const GArray *rows = snapshot->tables[PERFC_TABLE_EXCEPTIONS];
    perfc_text_line (out, "Exceptions  %s thrown, %s/s", SHOW (EXCEPTIONS_THROWN), RATE (EXCEPTIONS_THROWN));
    for (guint i = 0; i < MIN (rows->len, most); i++)
        perfc_text_line (out, "  %9s  %s",
                         perfc_count (perfc_rows_at (rows, i)->values[PERFC_TALLY_COUNT]).text,
                         perfc_rows_at (rows, i)->name);
}

static void
append_threads (const PerfcPanel *self, GString *out, guint most)
{
    const PerfcSnapshot *snapshot = self->interval.after;
    g_autoptr (GArray) rows = perfc_rank_threads_by_cpu (snapshot);
    perfc_text_line (out, "Threads  %s live of %s; %s lock contentions/s, %s waiting", SHOW (THREADS_LIVE),
                     SHOW (THREADS_STARTED), RATE (LOCKS_CONTENTIONS), SHOW (LOCKS_WAITING_THREADS));
    for (guint i = 0; i < MIN (rows->len, most); i++) {
        const PerfcRow *row = perfc_rows_at (rows, i);
        perfc_text_line (out, "  %4s now  %9s allocated  %8s CPU  %7s  %s%s",
                         perfc_label (row->values[PERFC_THREAD_RECENT_CPU_PERCENT], PERFC_UNIT_PERCENT).text,
                         perfc_bytes (row->values[PERFC_THREAD_ALLOCATED_BYTES]).text,
                         perfc_duration (row->values[PERFC_THREAD_CPU_NS]).text,
                         perfc_label (row->values[PERFC_THREAD_ID], PERFC_UNIT_ID).text, row->name,
                         row->values[PERFC_THREAD_LIVE] == 0 ? " (ended)" : "");
    }
}

/* The lines that are free. */
static int
room_left (const PerfcPanel *self, const GString *out)
{
    int room = self->height;
    for (const char *at = out->str; (at = strchr (at, '\n')); at++)
        room--;
    return room;
}

void
perfc_panel_append (const PerfcPanel *self, GString *out)
{
    const PerfcSnapshot *snapshot = self->interval.after;
    static void (*const lists[N_LISTS]) (const PerfcPanel *, GString *,
                                         guint) = { append_dynamic_methods, append_exceptions, append_threads };
    append_title (self, out);
    append_findings (snapshot, out);
    append_sparklines (self, out);
    append_collections (self, out);
    perfc_text_line (out, "JIT  %s methods, %s/s; %s of code in %s (CPU %s)", SHOW (JIT_METHODS),
                     RATE (JIT_METHODS), SHOW (JIT_NATIVE_BYTES), SHOW (JIT_TIME_NS), SHOW (JIT_CPU_NS));
    perfc_text_line (out, "Backlog  %s work items queued, %s workers busy; %s finalizers pending",
                     SHOW (THREADPOOL_QUEUE_LENGTH), SHOW (THREADPOOL_BUSY_THREADS),
                     SHOW (GC_PENDING_FINALIZERS));
    for (int i = 0; i < N_LISTS; i++) {
        int rows = room_left (self, out) / (N_LISTS - i) - 1;
        lists[i](self, out, (guint) MAX (rows, 0));
    }
}
