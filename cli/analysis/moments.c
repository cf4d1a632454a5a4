#include "cli/analysis/moments.h"

/* The module refreshes its figures at least every two seconds. */
constexpr int64_t SILENCE_NS = 3 * PERFC_SECOND;

static PerfcLabel
format_time (int64_t unix_ns, bool milliseconds, bool date)
{
    PerfcLabel label = { "-" };
    struct tm local;
    if (unix_ns < 0 || !localtime_r (&(time_t){ unix_ns / PERFC_SECOND }, &local))
        return label;
    char *at = label.text, *end = label.text + sizeof label.text;
    at += strftime (at, (size_t) (end - at), date ? "%F %T" : "%T", &local);
    if (milliseconds)
        at += g_snprintf (at, (size_t) (end - at), ".%03d", (int) (unix_ns % PERFC_SECOND / PERFC_MS));
    if (date)
        strftime (at, (size_t) (end - at), " %z", &local);
    return label;
}

PerfcLabel
perfc_time_of_day (int64_t unix_ns)
{
    return format_time (unix_ns, false, false);
}

PerfcLabel
perfc_exact_time_of_day (int64_t unix_ns)
{
    return format_time (unix_ns, true, false);
}

PerfcLabel
perfc_date_and_time (int64_t unix_ns)
{
    return format_time (unix_ns, true, true);
}

PerfcLabel
perfc_format_clock_time (const PerfcSnapshot *snapshot, int64_t ns)
{
    return perfc_exact_time_of_day (perfc_sum (snapshot->process.start_unix_ns, perfc_into_run (snapshot, ns)));
}

/* How far into the run the last collection ended, or the pause in progress began; unknown if there is neither.
 */
static int64_t
get_last_event_offset (const PerfcSnapshot *snapshot)
{
    const PerfcCollection *last = &snapshot->gc.last[PERFC_KIND_ANY];
    return perfc_into_run (snapshot,
                           MAX (snapshot->paused_since_ns, last->index > 0 ? last->end_ns : PERFC_UNKNOWN));
}

int64_t
perfc_last_seen (const PerfcSnapshot *snapshot)
{
    if (snapshot->selection.is_active) /* The history may have been cut. */
        return snapshot->process.seen_unix_ns;
    /* seen_unix_ns is the time of the last sample. */
    const PerfcHistory *history = &snapshot->history;
    int64_t refresh_ns = history->count > 0 ? history->samples[history->count - 1].values[0]
                                            : snapshot->metrics[PERFC_METRIC_PROCESS_WALL_NS];
    return perfc_sum (snapshot->process.seen_unix_ns,
                      perfc_known_or (perfc_excess (get_last_event_offset (snapshot), refresh_ns), 0));
}

int64_t
perfc_run_until_last_seen (const PerfcSnapshot *snapshot)
{
    int64_t wall_ns = snapshot->metrics[PERFC_METRIC_PROCESS_WALL_NS];
    return perfc_is_known (wall_ns) ? MAX (wall_ns, get_last_event_offset (snapshot)) : PERFC_UNKNOWN;
}

char *
perfc_describe_holdup (const PerfcSnapshot *snapshot)
{
    if (snapshot->process.state != PERFC_STATE_RUNNING)
        return nullptr;
    int64_t paused_ns = perfc_excess (perfc_now_ns (), snapshot->paused_since_ns);
    int64_t silent_ns = perfc_excess (perfc_clock_ns (CLOCK_REALTIME), perfc_last_seen (snapshot));
    if (perfc_is_known (paused_ns))
        return g_strdup_printf ("in a pause for %s", perfc_duration (paused_ns).text);
    if (perfc_process_is_shutting_down (&snapshot->process) && silent_ns <= SILENCE_NS)
        return g_strdup_printf (
            "shutting down for %s",
            perfc_duration (perfc_excess (perfc_now_ns (), snapshot->process.shutdown_start_ns)).text);
    return silent_ns > SILENCE_NS ? g_strdup_printf ("silent for %s", perfc_duration (silent_ns).text)
                                  : nullptr;
}
