/* One process on the whole screen, and a list to choose it from. */
#include "cli/base/amount.h"
#include "cli/base/command.h"
#include "cli/watch/follower.h"
#include "cli/watch/panel.h"
#include "cli/watch/roster.h"
#include "cli/watch/screen.h"
#include "counters/base/text.h"

constexpr int MAX_SAMPLES = 1024; /* more than a screen is wide */

/* The process's history thins out as its run grows, so the recent past is kept here. */
static void
remember_samples (GArray *samples, const PerfcInterval *interval)
{
    const PerfcHistory *history = &interval->after->history;
    for (int64_t i = interval->before ? MAX (history->count - 1, 0) : 0; i < history->count; i++)
        if (samples->len == 0 ||
            perfc_sample_time (&history->samples[i]) >
                perfc_sample_time (&g_array_index (samples, PerfcSample, samples->len - 1)))
            g_array_append_val (samples, history->samples[i]);
    if (samples->len > MAX_SAMPLES)
        g_array_remove_range (samples, 0, samples->len - MAX_SAMPLES);
}

/* @step_ns is 0 for the whole run. */
static void
show_process (const PerfcFollower *follower, const GArray *samples, int64_t step_ns)
{
    /* The interval in which a process ended is partly after its end, and would water down the rates. */
    PerfcInterval interval = perfc_follower_is_live (follower) ? perfc_follower_interval (follower)
                                                               : perfc_follower_whole_run (follower);
    const PerfcHistory *history = &interval.after->history;
    PerfcTrend recent = { (const PerfcSample *) samples->data, (int) samples->len };
    PerfcTrend whole = { history->samples, (int) history->count };
    PerfcPanel panel = { interval,
                         perfc_follower_is_live (follower),
                         step_ns ? recent : whole,
                         step_ns,
                         perfc_screen_width (),
                         perfc_screen_height () };
    g_autoptr (GString) text = g_string_new (nullptr);
    perfc_panel_append (&panel, text);
    perfc_screen_show (text->str, -1,
                       step_ns ? "q quit   l list of processes   w whole run"
                               : "q quit   l list of processes   w recent past");
}

/* Returns whether the user asks for the list. */
static bool
watch (PerfcFollower *follower, int64_t interval_ns, GError **error)
{
    g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (PerfcSample));
    bool whole_run = !perfc_follower_is_live (follower);
    for (int64_t due_ns = perfc_now_ns () + interval_ns;;) {
        PerfcInterval interval = perfc_follower_interval (follower);
        remember_samples (samples, &interval);
        show_process (follower, samples, whole_run ? 0 : interval_ns);
        PerfcKey key = perfc_screen_wait (perfc_follower_is_live (follower) ? due_ns : INT64_MAX);
        if (key == PERFC_KEY_QUIT || key == PERFC_KEY_BACK)
            return key == PERFC_KEY_BACK;
        whole_run ^= key == PERFC_KEY_WHOLE_RUN;
        if (perfc_follower_is_live (follower) && perfc_now_ns () >= due_ns) {
            if (!perfc_follower_advance (follower, error))
                return false;
            due_ns = perfc_next_due (due_ns, interval_ns);
        }
    }
}

static void
show_roster (PerfcRoster *roster, guint chosen)
{
    for (guint i = 0; i < roster->problems->len; i++)
        perfc_text_line (roster->table, "%s", (const char *) roster->problems->pdata[i]);
    if (roster->paths->len == 0)
        perfc_text_line (roster->table, "Waiting for a profiled process in %s", roster->folder);
    perfc_screen_show (roster->table->str, roster->paths->len > 0 ? (int) chosen : -1,
                       "q quit   Up, Down choose   Enter watch");
}

/* Null if the user quits. With @skip_if_plain, nothing is asked if just one process runs. */
static PerfcFollower *
choose (int64_t interval_ns, bool skip_if_plain, GError **error)
{
    g_autofree char *path = nullptr; /* The choice stays with its process as others come and go. */
    for (;;) {
        g_autoptr (PerfcRoster) roster = perfc_roster_read (error);
        if (!roster)
            return nullptr;
        guint chosen = 0, count = roster->paths->len;
        if (!path || !g_ptr_array_find_with_equal_func (roster->paths, path, g_str_equal, &chosen))
            chosen = 0;
        PerfcKey key = PERFC_KEY_OPEN;
        if (!skip_if_plain || roster->n_running != 1) {
            show_roster (roster, chosen);
            key = perfc_screen_wait (perfc_now_ns () + interval_ns);
        }
        skip_if_plain = skip_if_plain && count == 0;
        if (key == PERFC_KEY_QUIT)
            return nullptr;
        if (count == 0)
            continue;
        chosen += key == PERFC_KEY_DOWN && chosen + 1 < count;
        chosen -= key == PERFC_KEY_UP && chosen > 0;
        g_free (path);
        path = g_strdup (roster->paths->pdata[chosen]);
        /* If it cannot be opened, the next list shows why, or that it has gone. */
        PerfcFollower *follower = key == PERFC_KEY_OPEN ? perfc_follower_new (path, nullptr) : nullptr;
        if (follower)
            return follower;
    }
}

/* Takes @follower, which is null if no target was named. */
static void
browse (PerfcFollower *follower, int64_t interval_ns, GError **error)
{
    if (!follower)
        follower = choose (interval_ns, true, error);
    while (follower) {
        bool wants_list = watch (follower, interval_ns, error);
        perfc_follower_free (follower);
        follower = wants_list ? choose (interval_ns, false, error) : nullptr;
    }
}

static int
run (char **arguments)
{
    g_autofree char *seconds = nullptr;
    const GOptionEntry options[] = {
        { "interval", 'i', 0, G_OPTION_ARG_FILENAME, &seconds, "The time between updates; by default 1",
          "SECONDS" },
        G_OPTION_ENTRY_NULL,
    };
    g_auto (GStrv) target =
        perfc_command_parse (&perfc_top_command, arguments, options, PERFC_OPERANDS_ONE_AT_MOST);
    if (!target)
        return PERFC_EXIT_USAGE;

    int64_t interval_ns = PERFC_SECOND;
    g_autoptr (GError) error = nullptr;
    g_autoptr (PerfcFollower) follower = nullptr;
    if (perfc_seconds_parse ("--interval", seconds, &interval_ns, &error) &&
        (!target[0] || (follower = perfc_follower_new (target[0], &error))) && perfc_screen_open (&error)) {
        browse (g_steal_pointer (&follower), interval_ns, &error);
        perfc_screen_close ();
    }
    return error ? perfc_command_fail (error) : 0;
}

const PerfcCommand perfc_top_command = { "top", "[PID|NAME|FILE]", "Watch a process on the whole screen", run };
