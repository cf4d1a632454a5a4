#include "mono-profiler/output.h"

#include <string.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/base/text.h"
#include "counters/report/report.h"
#include "counters/report/summary.h"
#include "mono-profiler/core/headroom.h"
#include "mono-profiler/core/home.h"
#include "mono-profiler/core/record.h"
#include "mono-profiler/core/sections.h"

/* Guards all of these, and keeps a tick's report from landing after the last one. */
static GMutex lock;
static char *path;
static int64_t interval_ns, due_ns;
static PerfcSummaryChoice summary;
static bool complained, finished, is_before_exec;

/* setenv may reallocate the array that another thread's getenv or exec is reading. This publishes a copy with
 * @entry appended, and never frees either array. */
static void
append_to_environment (char *entry)
{
    char **current = perfc_observe (&environ);
    guint count = g_strv_length (current);
    char **copy = g_new0 (char *, count + 2);
    memcpy (copy, current, count * sizeof *copy);
    copy[count] = entry;
    perfc_publish (&environ, copy);
}

/* Children inherit MONO_ENV_OPTIONS, and may start after their parent has gone. So the first process to use a
 * pattern leaves its pid beside that variable. */
static bool
belongs_to_ancestor (const char *pattern, const char *pid)
{
    if (!g_getenv ("MONO_ENV_OPTIONS"))
        return false;
    g_autofree char *variable = g_strdup_printf ("PERFC_OUT_%08X", g_str_hash (pattern));
    const char *owner_pid = g_getenv (variable);
    if (!owner_pid)
        append_to_environment (g_strconcat (variable, "=", pid, nullptr));
    return owner_pid && strcmp (owner_pid, pid) != 0;
}

static char *
expand_path (const char *pattern)
{
    g_autofree char *pid = g_strdup_printf ("%d", getpid ());
    g_autoptr (GString) name = g_string_new (pattern);
    if (g_string_replace (name, "%p", pid, 0) == 0 && !perfc_file_is_stream (pattern) &&
        belongs_to_ancestor (pattern, pid)) {
        const char *slash = strrchr (pattern, '/'), *base = slash ? slash + 1 : pattern,
                   *dot = strrchr (base, '.');
        g_autofree char *part = g_strconcat (".", pid, nullptr);
        g_string_insert (name, dot && dot > base ? dot - pattern : -1, part);
    }
    /* The program may change its directory. For one that has been removed, g_get_current_dir would give "/". */
    g_autofree char *here = g_path_is_absolute (name->str) ? nullptr : getcwd (nullptr, 0);
    return here ? g_build_filename (here, name->str, nullptr) : g_strdup (name->str);
}

void
perfc_output_configure (const PerfcOptions *options)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    g_free (path);
    path = options->out ? expand_path (options->out) : nullptr;
    interval_ns = options->interval_ns ? options->interval_ns : PERFC_DEFAULT_INTERVAL_NS;
    summary = options->summary;
    due_ns = 0;
}

static GString *
render (void (*append) (GString *, const PerfcSnapshot *), unsigned section_mask, GError **error)
{
    g_autoptr (PerfcSnapshot) snapshot = perfc_snapshot_take (perfc_record.segment, !is_before_exec, error);
    GString *text =
        snapshot && perfc_sections_fill (snapshot, section_mask, error) ? g_string_new (nullptr) : nullptr;
    if (text)
        append (text, snapshot);
    return text;
}

static bool
save (const char *file, GError **error)
{
    g_autoptr (GString) report = render (perfc_report_append, UINT_MAX, error);
    return report && perfc_file_offer (file, report, error);
}

static void
write_report (void)
{
    g_autoptr (GError) error = nullptr;
    bool written = save (path, &error);
    if (!written && !complained)
        perfc_say ("%s", error->message);
    complained = !written;
}

int64_t
perfc_output_tick (void)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    if (!path || finished)
        return INT64_MAX;
    if (perfc_now_ns () >= due_ns) {
        if (!perfc_file_is_stream (path)) /* A stream gets the last report alone. */
            write_report ();
        due_ns = perfc_now_ns () + interval_ns;
    }
    return due_ns;
}

void
perfc_output_write_before_exec (void)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    if (!path || finished || perfc_file_is_stream (path))
        return;
    is_before_exec = true;
    write_report ();
    is_before_exec = false;
    due_ns = 0;
}

bool
perfc_output_write (const char *file)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    g_autoptr (GError) error = nullptr;
    if (!file && !path)
        perfc_fail (&error, PERFC_ERROR_USAGE, "cannot write a report: no file was named, here or with out=");
    else if (save (file ? file : path, &error))
        return true;
    perfc_say ("%s", error->message);
    return false;
}

static void
print_summary (void)
{
    g_autoptr (GError) error = nullptr;
    g_autoptr (GString) text = render (perfc_summary_append, ~(1U << PERFC_SECTION_TIMELINE), &error);
    if (text)
        perfc_tell (text);
    else
        perfc_say ("%s", error->message);
}

void
perfc_output_finish (void)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    finished = true;
    bool summarise = summary == PERFC_SUMMARY_ON ||
                     (summary == PERFC_SUMMARY_DEFAULT && !path && !perfc_home_is_collected ());
    if ((path || summarise) && !perfc_has_headroom ()) {
        static char line[] = "perfc: there is no memory left for a last report\n";
        perfc_tell (&(GString){ line, sizeof line - 1 });
        return;
    }
    if (path)
        write_report ();
    if (summarise)
        print_summary ();
}
