#include "cli/watch/roster.h"

#include "cli/analysis/moments.h"
#include "counters/base/text.h"
#include "counters/segment/folder.h"

constexpr int MAX_COMMAND_LENGTH = 200;

typedef struct {
    const char *path;
    bool running;
    int64_t start_unix_ns;
    GStrv cells;
} Line;

static void
clear_line (void *line)
{
    g_strfreev (((Line *) line)->cells);
}

static char *
describe_state (const PerfcSnapshot *snapshot)
{
    const char *state = perfc_state_name ((PerfcState) snapshot->process.state);
    g_autofree char *holdup = perfc_describe_holdup (snapshot);
    if (snapshot->process.state == PERFC_STATE_RUNNING)
        return g_strconcat (state, holdup ? ", " : nullptr, holdup, nullptr);
    int64_t ago_ns = perfc_excess (perfc_clock_ns (CLOCK_REALTIME), perfc_last_seen (snapshot));
    return g_strdup_printf ("%s %s ago%s", state, perfc_duration (ago_ns).text,
                            snapshot->process.ending.kind == PERFC_ENDING_EXEC ? ", by exec" : "");
}

static GStrv
describe (const PerfcSnapshot *snapshot)
{
    const int64_t *metrics = snapshot->metrics;
    g_autofree char *state = describe_state (snapshot), *whole_command = g_strjoinv (" ", snapshot->command);
    g_autofree char *command =
        g_utf8_substring (whole_command, 0, MIN (g_utf8_strlen (whole_command, -1), MAX_COMMAND_LENGTH));
    g_autoptr (GStrvBuilder) cells = g_strv_builder_new ();
    g_strv_builder_add_many (
        cells, perfc_label (snapshot->process.pid, PERFC_UNIT_ID).text, snapshot->process.name, state,
        perfc_duration (metrics[PERFC_METRIC_PROCESS_WALL_NS]).text,
        perfc_bytes (metrics[PERFC_METRIC_PROCESS_RSS_BYTES]).text,
        perfc_bytes (metrics[PERFC_METRIC_GC_HEAP_USED_BYTES]).text,
        perfc_percentage (metrics[PERFC_METRIC_GC_PAUSE_TOTAL_NS], metrics[PERFC_METRIC_PROCESS_WALL_NS]).text,
        perfc_duration (metrics[PERFC_METRIC_GC_PAUSE_MAX_NS]).text, command, nullptr);
    return g_strv_builder_end (cells);
}

static GArray *
read_lines (const GPtrArray *paths, GPtrArray *problems)
{
    GArray *lines = g_array_new (FALSE, FALSE, sizeof (Line));
    g_array_set_clear_func (lines, clear_line);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr (GError) error = nullptr;
        g_autoptr (PerfcSnapshot) snapshot = perfc_snapshot_without_profiles (paths->pdata[i], &error);
        if (snapshot) {
            Line line = { paths->pdata[i], snapshot->process.state == PERFC_STATE_RUNNING,
                          snapshot->process.start_unix_ns, describe (snapshot) };
            g_array_append_val (lines, line);
        } else if (error->code != PERFC_ERROR_NOT_FOUND) { /* It may have exited just now. */
            g_ptr_array_add (problems, g_strdup (error->message));
        }
    }
    return lines;
}

static int
compare_lines (const void *first, const void *second)
{
    const Line *a = first, *b = second;
    if (a->running != b->running)
        return a->running ? -1 : 1;
    return (a->start_unix_ns < b->start_unix_ns) - (a->start_unix_ns > b->start_unix_ns);
}

PerfcRoster *
perfc_roster_read (GError **error)
{
    char *folder = perfc_folder_open (error);
    if (!folder)
        return nullptr;
    perfc_folder_prune (folder);
    PerfcRoster *self = g_new (PerfcRoster, 1);
    *self = (PerfcRoster){ g_string_new (nullptr), g_ptr_array_new_with_free_func (g_free), 0,
                           g_ptr_array_new_with_free_func (g_free), folder };
    g_autoptr (GPtrArray) paths = perfc_folder_list (folder, nullptr);
    g_autoptr (GArray) lines = read_lines (paths, self->problems);
    g_array_sort (lines, compare_lines);

    g_autoptr (PerfcGrid) grid = perfc_grid_new ("rllrrrrrl");
    perfc_grid_add_all (grid, "PID", "NAME", "STATE", "RAN", "RSS", "HEAP", "PAUSED", "WORST", "COMMAND",
                        nullptr);
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index (lines, Line, i);
        for (char **cell = line->cells; *cell; cell++)
            perfc_grid_add (grid, *cell);
        g_ptr_array_add (self->paths, g_strdup (line->path));
        self->n_running += line->running;
    }
    perfc_grid_append (grid, self->table, 0);
    return self;
}

void
perfc_roster_free (PerfcRoster *self)
{
    g_string_free (self->table, TRUE);
    g_ptr_array_unref (self->paths);
    g_ptr_array_unref (self->problems);
    g_free (self->folder);
    g_free (self);
}
