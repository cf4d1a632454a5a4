/* A line for each interval, as vmstat prints. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/analysis/moments.h"
#include "cli/base/amount.h"
#include "cli/base/command.h"
#include "cli/watch/follower.h"
#include "counters/base/text.h"

typedef enum {
    LEVEL,  /* at the end of the interval */
    GROWTH, /* within it */
    RATE,
} Measure;

typedef struct {
    const char *heading;
    const char *csv_heading;
    int width;
    PerfcMetric metric;
    Measure measure;
} Column;

static const Column columns[] = {
    { "cpu", "cpu_percent", 6, PERFC_METRIC_PROCESS_CPU_NS, RATE },
    { "rss", "rss_bytes", 8, PERFC_METRIC_PROCESS_RSS_BYTES, LEVEL },
    { "heap", "heap_used_bytes", 8, PERFC_METRIC_GC_HEAP_USED_BYTES, LEVEL },
    { "alloc/s", "allocated_bytes_per_second", 8, PERFC_METRIC_GC_ALLOCATED_BYTES, RATE },
    { "jit/s", "jit_methods_per_second", 6, PERFC_METRIC_JIT_METHODS, RATE },
    { "exc/s", "exceptions_per_second", 7, PERFC_METRIC_EXCEPTIONS_THROWN, RATE },
    { "lock/s", "lock_contentions_per_second", 6, PERFC_METRIC_LOCKS_CONTENTIONS, RATE },
    { "dyn", "live_dynamic_methods", 6, PERFC_METRIC_DYNAMIC_LIVE, LEVEL },
    { "thr", "live_threads", 3, PERFC_METRIC_THREADS_LIVE, LEVEL },
    { "eph", "ephemeral", 5, PERFC_METRIC_GC_EPHEMERAL_COUNT, GROWTH },
    { "full", "full_blocking", 4, PERFC_METRIC_GC_FULL_BLOCKING_COUNT, GROWTH },
    { "bg", "background", 3, PERFC_METRIC_GC_BACKGROUND_COUNT, GROWTH },
    { "paused", "pause_ns", 8, PERFC_METRIC_GC_PAUSE_TOTAL_NS, GROWTH },
};

#define END_OF_COLUMNS (columns + G_N_ELEMENTS (columns))

/* They are first after the time in the text, and last in CSV, whose columns keep their positions. */
static const Column backlog_columns[] = {
    { "queue", "threadpool_queue_length", 6, PERFC_METRIC_THREADPOOL_QUEUE_LENGTH, LEVEL },
    { "busy", "threadpool_busy_threads", 4, PERFC_METRIC_THREADPOOL_BUSY_THREADS, LEVEL },
    { "wait", "lock_waiting_threads", 4, PERFC_METRIC_LOCKS_WAITING_THREADS, LEVEL },
    { "final", "pending_finalizers", 6, PERFC_METRIC_GC_PENDING_FINALIZERS, LEVEL },
};

static int64_t
figure_of (const PerfcInterval *interval, const Column *column)
{
    return column->measure == LEVEL ? interval->after->metrics[column->metric]
                                    : perfc_interval_growth (interval, column->metric);
}

static int64_t
end_of (const PerfcFollower *follower)
{
    PerfcInterval interval = perfc_follower_interval (follower);
    return interval.before || perfc_follower_is_live (follower) ? perfc_clock_ns (CLOCK_REALTIME)
                                                                : perfc_last_seen (interval.after);
}

static void
append_heading (GString *out)
{
    g_string_append (out, "time    ");
    for (size_t i = 0; i < G_N_ELEMENTS (backlog_columns); i++)
        g_string_append_printf (out, " %*s", backlog_columns[i].width, backlog_columns[i].heading);
    for (const Column *column = columns; column < END_OF_COLUMNS; column++)
        g_string_append_printf (out, " %*s", column->width, column->heading);
    g_string_append (out, "    worst\n");
}

/* A pause has a kind only once it has ended. */
static bool
has_ended (const PerfcPause *pause)
{
    return pause->duration_ns > 0 && pause->kind != PERFC_KIND_ANY;
}

static void
append_remarks (GString *out, const PerfcFollower *follower, const PerfcPause *worst)
{
    PerfcInterval interval = perfc_follower_interval (follower);
    PerfcState state = (PerfcState) interval.after->process.state;
    g_autofree char *holdup =
        perfc_follower_is_live (follower) ? perfc_describe_holdup (interval.after) : nullptr;
    if (has_ended (worst))
        g_string_append_printf (out, " %s", perfc_kind_label ((PerfcKind) worst->kind));
    if (worst->duration_ns > 0 && perfc_is_known (worst->index))
        g_string_append_printf (out, " #%" G_GINT64_FORMAT, worst->index);
    if (!interval.before)
        g_string_append (out, " (since start)");
    for (PerfcStallKind kind = 0; kind < PERFC_N_STALL_KINDS; kind++)
        if (interval.after->stalls[kind].is_ongoing)
            g_string_append_printf (out, " (%s)", perfc_stall_kind_get_name (kind));
    if (holdup || state != PERFC_STATE_RUNNING)
        g_string_append_printf (out, " (%s)", holdup ? holdup : perfc_state_name (state));
}

static void
append_line (GString *out, const PerfcFollower *follower)
{
    PerfcInterval interval = perfc_follower_interval (follower);
    PerfcPause worst = perfc_interval_worst_pause (&interval);
    g_string_append_printf (out, "%-8s", perfc_time_of_day (end_of (follower)).text);
    for (size_t i = 0; i < G_N_ELEMENTS (backlog_columns); i++)
        g_string_append_printf (out, " %*s", backlog_columns[i].width,
                                perfc_count (figure_of (&interval, &backlog_columns[i])).text);
    for (const Column *column = columns; column < END_OF_COLUMNS; column++) {
        PerfcLabel label = column->measure == RATE ? perfc_interval_rate_label (&interval, column->metric)
                                                   : perfc_label (figure_of (&interval, column),
                                                                  perfc_metrics[column->metric].unit);
        g_string_append_printf (out, " %*s", column->width, label.text);
    }
    g_string_append_printf (out, " %8s", perfc_duration (worst.duration_ns).text);
    append_remarks (out, follower, &worst);
    g_string_append_c (out, '\n');
}

static void
append_csv_heading (GString *out)
{
    g_string_append (out, "unix_ns,interval_ns,");
    for (const Column *column = columns; column < END_OF_COLUMNS; column++)
        g_string_append_printf (out, "%s,", column->csv_heading);
    g_string_append (out, "worst_pause_ns,worst_pause_index,worst_pause_kind,in_pause_ns,state");
    for (size_t i = 0; i < G_N_ELEMENTS (backlog_columns); i++)
        g_string_append_printf (out, ",%s", backlog_columns[i].csv_heading);
    g_string_append_c (out, '\n');
}

/* An unknown figure leaves its cell empty. */
static void
append_cell (GString *out, int64_t figure)
{
    if (perfc_is_known (figure))
        g_string_append_printf (out, "%s", perfc_label (figure, PERFC_UNIT_ID).text);
    g_string_append_c (out, ',');
}

static void
append_rate_cell (GString *out, const PerfcInterval *interval, PerfcMetric metric)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    double rate = perfc_interval_rate (interval, metric);
    if (rate >= 0)
        g_string_append (
            out,
            g_ascii_formatd (text, sizeof text, "%.3f",
                             perfc_metrics[metric].unit == PERFC_UNIT_NS ? 100 * rate / PERFC_SECOND : rate));
    g_string_append_c (out, ',');
}

static void
append_csv_line (GString *out, const PerfcFollower *follower)
{
    PerfcInterval interval = perfc_follower_interval (follower);
    PerfcPause worst = perfc_interval_worst_pause (&interval);
    append_cell (out, end_of (follower));
    append_cell (out, interval.elapsed_ns);
    for (const Column *column = columns; column < END_OF_COLUMNS; column++) {
        if (column->measure == RATE)
            append_rate_cell (out, &interval, column->metric);
        else
            append_cell (out, figure_of (&interval, column));
    }
    append_cell (out, worst.duration_ns);
    append_cell (out, worst.duration_ns > 0 ? worst.index : PERFC_UNKNOWN);
    g_string_append_printf (out, "%s,", has_ended (&worst) ? perfc_kind_name ((PerfcKind) worst.kind) : "");
    append_cell (out, perfc_follower_is_live (follower)
                          ? perfc_excess (perfc_now_ns (), interval.after->paused_since_ns)
                          : PERFC_UNKNOWN);
    g_string_append_printf (out, "%s,", perfc_state_name ((PerfcState) interval.after->process.state));
    for (size_t i = 0; i < G_N_ELEMENTS (backlog_columns); i++)
        append_cell (out, figure_of (&interval, &backlog_columns[i]));
    out->str[out->len - 1] = '\n';
}

/* On a terminal the heading comes again before it scrolls away. */
static bool
needs_heading (int64_t lines_printed, bool csv)
{
    struct winsize size;
    return lines_printed == 0 || (!csv && ioctl (STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 2 &&
                                  lines_printed % (size.ws_row - 2) == 0);
}

static int
follow (PerfcFollower *follower, int64_t interval_ns, int64_t count, bool csv)
{
    g_autoptr (GString) out = g_string_new (nullptr);
    g_autoptr (GError) error = nullptr;
    for (int64_t printed = 0, due_ns = perfc_now_ns ();;) {
        if (needs_heading (printed, csv))
            (csv ? append_csv_heading : append_heading) (out);
        (csv ? append_csv_line : append_line) (out, follower);
        int status = perfc_command_emit (out, nullptr);
        if (status != 0 || ++printed == count || !perfc_follower_is_live (follower))
            return status;
        g_string_truncate (out, 0);
        due_ns = perfc_next_due (due_ns, interval_ns);
        g_usleep ((gulong) (perfc_excess (due_ns, perfc_now_ns ()) / PERFC_US));
        if (!perfc_follower_advance (follower, &error))
            return perfc_command_fail (error);
    }
}

static int
run (char **arguments)
{
    g_autofree char *seconds = nullptr;
    gint64 count = INT64_MAX;
    gboolean csv = FALSE;
    const GOptionEntry options[] = {
        { "interval", 'i', 0, G_OPTION_ARG_FILENAME, &seconds, "The time between lines; by default 1",
          "SECONDS" },
        { "count", 'n', 0, G_OPTION_ARG_INT64, &count,
          "Stop after so many lines; by default when the process ends", "N" },
        { "csv", 0, 0, G_OPTION_ARG_NONE, &csv, "Print plain numbers, separated by commas", nullptr },
        G_OPTION_ENTRY_NULL,
    };
    g_auto (GStrv) target = perfc_command_parse (&perfc_stat_command, arguments, options, PERFC_OPERANDS_ONE);
    if (target && count < 1)
        perfc_say ("--count takes a number from 1 up, not %" G_GINT64_FORMAT, count);
    if (!target || count < 1)
        return PERFC_EXIT_USAGE;

    int64_t interval_ns = PERFC_SECOND;
    g_autoptr (GError) error = nullptr;
    if (!perfc_seconds_parse ("--interval", seconds, &interval_ns, &error))
        return perfc_command_fail (error);
    g_autoptr (PerfcFollower) follower = perfc_follower_new (target[0], &error);
    return follower ? follow (follower, interval_ns, count, csv) : perfc_command_fail (error);
}

const PerfcCommand perfc_stat_command = { "stat", "PID|NAME|FILE",
                                          "Print a line of rates and pauses for each interval", run };
