/* Findings on the state of a process and of its record. */
#include "counters/report/finding-rules.h"
#include "counters/report/findings.h"
#include "counters/report/shorthand.h"

/* A pause in progress is a warning from the first of these, and an alarm from the second. */
constexpr int64_t LONG_PAUSE_NS = 100 * PERFC_MS;
constexpr int64_t STUCK_PAUSE_NS = 2 * PERFC_SECOND;

const char *
perfc_findings_state (const PerfcSnapshot *snapshot)
{
    bool paused = perfc_is_known (snapshot->paused_since_ns);
    if (snapshot->process.state == PERFC_STATE_RUNNING)
        return paused ? "is in a pause after" : "has run for";
    if (snapshot->process.state == PERFC_STATE_DIED)
        return paused ? "DIED in a pause after" : "DIED after";
    return "exited after";
}

static const char *
describe_collector_state (const PerfcSnapshot *snapshot)
{
    if (perfc_is_known (snapshot->paused_since_ns))
        return "in a pause";
    return snapshot->gc.open_background.index > 0 ? "in a background collection" : "not in a collection";
}

static void
add_death (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    if (snapshot->process.state != PERFC_STATE_DIED)
        return;
    perfc_findings_append (
        self, (PerfcFinding){ "died", PERFC_SEVERITY_ALARM, PERFC_UNKNOWN, "growth",
                              .title = g_strdup_printf ("The process %s %s", perfc_findings_state (snapshot),
                                                        SHOW (PROCESS_WALL_NS)),
                              .evidence = g_strdup_printf (
                                  "When last seen it was %s, with %s resident and %s of heap in use.",
                                  describe_collector_state (snapshot), SHOW (PROCESS_RSS_BYTES),
                                  SHOW (GC_HEAP_USED_BYTES)) });
}

static void
add_other_deaths (PerfcFindings *self, const GPtrArray *others)
{
    guint died_count = 0;
    for (guint i = 0; i < others->len; i++)
        died_count += ((const PerfcSnapshot *) others->pdata[i])->process.state == PERFC_STATE_DIED;
    if (died_count == 0)
        return;
    perfc_findings_append (
        self,
        (PerfcFinding){
            "others_died", PERFC_SEVERITY_ALARM, PERFC_UNKNOWN, "processes",
            .title = g_strdup_printf ("%u other process%s died", died_count, died_count == 1 ? "" : "es"),
            .evidence = g_strdup_printf ("The command started %u Mono processes in all.", others->len + 1) });
}

static void
add_unfinished_pause (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    int64_t pause_ns = perfc_snapshot_get_current_pause_ns (snapshot);
    if (pause_ns <= 0)
        return;
    PerfcSeverity severity = pause_ns >= STUCK_PAUSE_NS  ? PERFC_SEVERITY_ALARM
                             : pause_ns >= LONG_PAUSE_NS ? PERFC_SEVERITY_WARNING
                                                         : PERFC_SEVERITY_NOTE;
    perfc_findings_append (
        self, (PerfcFinding){ "unfinished_pause", severity, pause_ns,
                              .title = g_strdup_printf ("Unfinished pause: %s", perfc_duration (pause_ns).text),
                              .evidence = g_strdup (
                                  snapshot->process.state == PERFC_STATE_RUNNING
                                      ? "If a thread does not stop for it, \"perfc stacks\" names that thread."
                                      : "The process ended in it.") });
}

static void
add_unfinished_shutdown (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    const PerfcProcess *process = &snapshot->process;
    if (process->state == PERFC_STATE_EXITED || process->shutdown_start_ns <= 0)
        return;
    int64_t offset_ns = perfc_into_run (snapshot, process->shutdown_start_ns);
    perfc_findings_append (
        self,
        (PerfcFinding){
            "unfinished_shutdown", PERFC_SEVERITY_WARNING, perfc_excess (VALUE (PROCESS_WALL_NS), offset_ns),
            .title = g_strdup ("Unfinished shutdown"),
            .evidence = g_strdup_printf (
                "The runtime began shutting down %s into the run, and %s.", perfc_duration (offset_ns).text,
                process->state == PERFC_STATE_RUNNING ? "has not finished" : "did not finish") });
}

void
perfc_findings_add_process (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    add_death (self, snapshot);
    add_other_deaths (self, snapshot->others);
    add_unfinished_pause (self, snapshot);
    add_unfinished_shutdown (self, snapshot);
    if (snapshot->process.partial)
        perfc_findings_append (
            self, (PerfcFinding){ "partial", PERFC_SEVERITY_NOTE, PERFC_UNKNOWN,
                                  .title = g_strdup ("The record is partial"),
                                  .evidence = g_strdup ("perfc was loaded after the runtime had started.") });
}
