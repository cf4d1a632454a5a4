/* Findings on deadlocks, convoys, starvation and blocked finalizers. */
#include "counters/report/attribution.h"
#include "counters/report/finding-rules.h"
#include "counters/report/shorthand.h"

constexpr int PENDING_FINALIZERS_THRESHOLD = 1000;

/* The program's method that is nearest the leaf, or else the leaf; null if the group has no stack. With
 * @includes_callee, the framework method that it called follows. */
static char *
get_site (const PerfcStallGroup *group, bool includes_callee)
{
    g_auto (GStrv) frames = g_strsplit (group->stack, "\n", 3);
    if (!frames[0] || perfc_is_program_frame (frames[0]) || !frames[1] || !perfc_is_program_frame (frames[1]))
        return g_strdup (frames[0]);
    return g_strconcat (frames[1], includes_callee ? ", through " : nullptr, frames[0], nullptr);
}

static void
append_thread (GString *out, const PerfcStallGroup *group)
{
    g_string_append_printf (out, "Thread %s", perfc_label (group->thread_id, PERFC_UNIT_ID).text);
    if (*group->thread_name)
        g_string_append_printf (out, " (%s)", group->thread_name);
}

static void
append_group (GString *out, PerfcStallKind kind, const PerfcStallGroup *group)
{
    bool is_single = group->thread_count == 1;
    bool waits_for_monitor = !group->is_owner && (kind == PERFC_STALL_DEADLOCK || kind == PERFC_STALL_CONVOY);
    if (is_single)
        append_thread (out, group);
    else
        g_string_append_printf (out, "%s threads", perfc_count (group->thread_count).text);
    if (group->is_owner)
        g_string_append (out, " holds the lock");
    else if (kind == PERFC_STALL_FINALIZER)
        g_string_append_printf (out, " is finalizing an instance of %s", group->type);
    else if (*group->stack || waits_for_monitor)
        g_string_append (out, is_single ? " waits" : " wait");
    else
        g_string_append (out, is_single ? " is running" : " are running");
    if (waits_for_monitor && *group->type)
        g_string_append_printf (out, " for a lock on %s", group->type);
    g_autofree char *site = get_site (group, !waits_for_monitor);
    g_string_append_printf (out, "%s%s. ", site ? " in " : "", site ? site : "");
}

static char *
describe_evidence (const PerfcSnapshot *snapshot, PerfcStallKind kind)
{
    const PerfcStall *stall = &snapshot->stalls[kind];
    GString *out = g_string_new (nullptr);
    for (int i = 0; i < PERFC_MAX_STALL_GROUPS && stall->groups[i].thread_count > 0; i++)
        append_group (out, kind, &stall->groups[i]);
    g_string_append_printf (out, "It began %s into the run",
                            perfc_duration (perfc_into_run (snapshot, stall->start_ns)).text);
    if (stall->episode_count > 1)
        g_string_append_printf (out, ", and is the latest of %s", perfc_count (stall->episode_count).text);
    return g_string_free (g_string_append_c (out, '.'), FALSE);
}

static char *
describe_title (const PerfcSnapshot *snapshot, PerfcStallKind kind)
{
    const PerfcStall *stall = &snapshot->stalls[kind];
    PerfcLabel threads = perfc_count (stall->thread_count), backlog = perfc_count (stall->backlog);
    GString *out = g_string_new (nullptr);
    if (kind == PERFC_STALL_DEADLOCK)
        g_string_printf (out, "Deadlock of %s threads", threads.text);
    else if (kind == PERFC_STALL_CONVOY)
        g_string_printf (out, "Lock convoy of %s threads", threads.text);
    else if (kind == PERFC_STALL_STARVATION)
        g_string_printf (out, "Thread pool starvation with up to %s queued", backlog.text);
    else if (stall->backlog > 0)
        g_string_printf (out, "Blocked finalizer with %s queued", backlog.text);
    else
        g_string_printf (out, "Blocked finalizer");
    const char *suffix = snapshot->process.state == PERFC_STATE_RUNNING ? " so far" : ", until the end";
    g_string_append_printf (out, ", for %s%s", perfc_duration (stall->duration_ns).text,
                            stall->is_ongoing ? suffix : "");
    return g_string_free (out, FALSE);
}

/* The site of the first group that has a stack. */
static char *
find_subject (const PerfcStall *stall)
{
    for (int i = 0; i < PERFC_MAX_STALL_GROUPS; i++)
        if (*stall->groups[i].stack)
            return get_site (&stall->groups[i], false);
    return *stall->groups[0].type ? g_strdup (stall->groups[0].type) : nullptr;
}

void
perfc_findings_add_stalls (PerfcFindings *self, const PerfcSnapshot *snapshot)
{
    for (PerfcStallKind kind = 0; kind < PERFC_N_STALL_KINDS; kind++) {
        const PerfcStall *stall = &snapshot->stalls[kind];
        if (stall->episode_count > 0)
            perfc_findings_append (
                self, (PerfcFinding){ perfc_stall_kind_get_name (kind),
                                      stall->is_ongoing ? PERFC_SEVERITY_ALARM : PERFC_SEVERITY_WARNING,
                                      stall->total_ns, "threads.list", find_subject (stall),
                                      describe_title (snapshot, kind), describe_evidence (snapshot, kind) });
    }
    if (VALUE (GC_PENDING_FINALIZERS) >= PENDING_FINALIZERS_THRESHOLD &&
        !snapshot->stalls[PERFC_STALL_FINALIZER].is_ongoing)
        perfc_findings_append (
            self, (PerfcFinding){
                      "pending_finalizers", PERFC_SEVERITY_NOTE, PERFC_UNKNOWN,
                      .title = g_strdup_printf ("%s objects are queued for the finalizer thread",
                                                SHOW (GC_PENDING_FINALIZERS)),
                      .evidence = g_strdup (
                          "They and all that they refer to stay in memory until their finalizers have run.") });
}
