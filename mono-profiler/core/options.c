#include "mono-profiler/core/options.h"

#include <string.h>

#include "counters/base/text.h"
#include "counters/model/call-filter.h"

/* Returns what the value should have been, or null if it is good. */
typedef const char *(*Setter) (PerfcOptions *self, const char *value);

static const char *
set_text (char **text, const char *value)
{
    if (!value || !*value)
        return "needs a value";
    g_free (*text);
    *text = g_strdup (value);
    return nullptr;
}

static const char *
set_out (PerfcOptions *self, const char *value)
{
    return set_text (&self->out, value);
}

static const char *
set_name (PerfcOptions *self, const char *value)
{
    return set_text (&self->name, value);
}

static const char *
set_interval (PerfcOptions *self, const char *value)
{
    char *end = nullptr;
    double seconds = value ? g_ascii_strtod (value, &end) : 0;
    if (!(seconds >= 0.01 && seconds <= 86400) || (*end && strcmp (end, "s") != 0))
        return "needs a number of seconds from 0.01 to 86400";
    self->interval_ns = (int64_t) (seconds * PERFC_SECOND);
    return nullptr;
}

static const char *
set_summary (PerfcOptions *self, [[maybe_unused]] const char *value)
{
    self->summary = PERFC_SUMMARY_ON;
    return nullptr;
}

static const char *
set_quiet (PerfcOptions *self, [[maybe_unused]] const char *value)
{
    self->summary = PERFC_SUMMARY_OFF;
    return nullptr;
}

static const char *
set_cpu (PerfcOptions *self, const char *value)
{
    return perfc_profile_level_parse (PERFC_PROFILE_CPU, value, &self->profile_levels[PERFC_PROFILE_CPU]);
}

static const char *
set_alloc (PerfcOptions *self, const char *value)
{
    return perfc_profile_level_parse (PERFC_PROFILE_ALLOC, value, &self->profile_levels[PERFC_PROFILE_ALLOC]);
}

static const char *
set_peak_heap (PerfcOptions *self, [[maybe_unused]] const char *value)
{
    self->peak_heap = true;
    return nullptr;
}

static const char *
set_wall (PerfcOptions *self, const char *value)
{
    return perfc_profile_level_parse (PERFC_PROFILE_WALL, value, &self->profile_levels[PERFC_PROFILE_WALL]);
}

static const char *
set_messages (PerfcOptions *self, [[maybe_unused]] const char *value)
{
    self->profile_levels[PERFC_PROFILE_EXCEPTION] = PERFC_SITES_WITH_MESSAGES;
    return nullptr;
}

static const char *
set_calls (PerfcOptions *self, const char *value)
{
    const char *problem = value ? perfc_call_filter_validate_term (value) : nullptr;
    if (problem)
        return problem;
    self->profile_levels[PERFC_PROFILE_CALLS] =
        MAX (self->profile_levels[PERFC_PROFILE_CALLS], PERFC_CALLS_COUNTED);
    guint term_count = self->call_filter ? g_strv_length (self->call_filter) : 0;
    self->call_filter = g_renew (char *, self->call_filter, term_count + 2);
    self->call_filter[term_count] = g_strdup (value);
    self->call_filter[term_count + 1] = nullptr;
    return nullptr;
}

static const char *
set_nosites (PerfcOptions *self, [[maybe_unused]] const char *value)
{
    self->omits_sites = true;
    return nullptr;
}

static const char *
set_call_times (PerfcOptions *self, [[maybe_unused]] const char *value)
{
    self->profile_levels[PERFC_PROFILE_CALLS] = PERFC_CALLS_TIMED;
    return nullptr;
}

static const char *
set_help (PerfcOptions *self, [[maybe_unused]] const char *value)
{
    self->help = true;
    return nullptr;
}

static const struct {
    const char *name;
    const char *value; /* as the help shows it; empty if the option takes none */
    Setter set;
    const char *help;
} known[] = {
    { "out", "=FILE", set_out, "write the JSON report in place of the summary; %p is the pid" },
    { "interval", "=SECONDS", set_interval, "how often to rewrite that file (default 5)" },
    { "summary", "", set_summary, "print the summary on stderr at exit, even with out" },
    { "quiet", "", set_quiet, "print no summary" },
    { "name", "=TEXT", set_name, "the process's label in listings and exports" },
    { "cpu", "[=HZ]", set_cpu,
      "sample the stacks of running threads (default " G_STRINGIFY (PERFC_DEFAULT_HZ) " a second)" },
    { "wall", "[=HZ]", set_wall,
      "sample the stacks of running and blocked threads (default " G_STRINGIFY (
          PERFC_DEFAULT_WALL_HZ) " a second)" },
    { "alloc", "[=sampled]", set_alloc,
      "count allocations by type, or estimate them, and sample their stacks" },
    { "peak-heap", "", set_peak_heap, "force collections to measure the peak live heap, as the gate does" },
    { "messages", "", set_messages, "record a sample of exception messages, which may hold secrets" },
    { "nosites", "", set_nosites, "record no stacks for exceptions and monitor waits" },
    { "calls", "[=FILTER]", set_calls,
      "count every call of the program's methods, or of those that FILTER names" },
    { "call-times", "", set_call_times, "as calls, and measure total, self and slowest times" },
    { "help", "", set_help, "list the options" },
};

static const char *
apply (PerfcOptions *self, const char *option)
{
    g_auto (GStrv) parts = g_strsplit (option, "=", 2);
    const char *name = g_strstrip (parts[0]), *value = parts[1] ? g_strstrip (parts[1]) : nullptr;
    for (size_t i = 0; i < G_N_ELEMENTS (known); i++)
        if (strcmp (name, known[i].name) == 0)
            return value && !*known[i].value ? "takes no value" : known[i].set (self, value);
    return "is unknown";
}

GPtrArray *
perfc_options_parse (PerfcOptions *self, const char *description)
{
    GPtrArray *problems = g_ptr_array_new_with_free_func (g_free);
    const char *colon = description ? strchr (description, ':') : nullptr;
    g_auto (GStrv) options = g_strsplit (colon ? colon + 1 : "", ",", -1);
    for (char **option = options; *option; option++) {
        const char *problem = *g_strstrip (*option) ? apply (self, *option) : nullptr;
        if (problem)
            g_ptr_array_add (problems,
                             g_strdup_printf ("option \"%s\" %s, and is ignored; see --profile=perfc:help",
                                              *option, problem));
    }
    return problems;
}

void
perfc_options_clear (PerfcOptions *self)
{
    g_free (self->out);
    g_free (self->name);
    g_strfreev (self->call_filter);
}

void
perfc_options_append_help (GString *out)
{
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("ll");
    for (size_t i = 0; i < G_N_ELEMENTS (known); i++) {
        g_autofree char *form = g_strconcat (known[i].name, known[i].value, nullptr);
        perfc_grid_add_all (grid, form, known[i].help, nullptr);
    }
    perfc_text_line (out, "Usage: mono --profile=perfc[:OPTION,OPTION...] PROGRAM");
    perfc_grid_append (grid, out, 2);
}
