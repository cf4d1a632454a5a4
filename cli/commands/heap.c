#include <malloc.h>

#include "cli/base/amount.h"
#include "cli/base/command.h"
#include "cli/heap/dump-file.h"
#include "cli/heap/heap-formats.h"
#include "cli/process/target.h"
#include "counters/base/available-memory.h"
#include "counters/base/file.h"
#include "counters/base/text.h"

#define DEFAULT_SECONDS 30

constexpr int MMAP_THRESHOLD = 1 << 20;

typedef struct {
    const char *target, *output, *dump_path;
    int64_t timeout_ns;
} Options;

static bool
check_outputs (const Options *options, GError **error)
{
    if (options->dump_path &&
        (g_strcmp0 (options->dump_path, options->output) == 0 || strcmp (options->dump_path, "-") == 0))
        return perfc_fail (error, PERFC_ERROR_USAGE, "--dump needs a file of its own, apart from the output");
    return (!options->output || perfc_command_check_writable (options->output, error)) &&
           (!options->dump_path || perfc_command_check_writable (options->dump_path, error)) &&
           perfc_command_check_apart (options->output, options->target, error) &&
           perfc_command_check_apart (options->output, options->dump_path, error);
}

static PerfcHeapReport *
capture_report (const Options *options, GError **error)
{
    g_autofree char *path = perfc_target_find_or_attach (options->target, error);
    if (path)
        return perfc_heap_report_capture (path, options->dump_path, options->timeout_ns, error);
    if (g_file_test (options->target, G_FILE_TEST_IS_REGULAR))
        g_prefix_error (error, "%s is not a heap dump, and ", options->target);
    return nullptr;
}

static PerfcHeapReport *
load_report (const Options *options, GError **error)
{
    if (!perfc_heap_dump_is_file (options->target) && !perfc_file_is_stream (options->target))
        return capture_report (options, error);
    if (options->dump_path) {
        perfc_fail (error, PERFC_ERROR_USAGE, "--dump needs a live process, and %s is a file", options->target);
        return nullptr;
    }
    GString *dump = perfc_heap_dump_read_file (options->target, error);
    return dump ? perfc_heap_report_new_from_dump (dump, options->target, error) : nullptr;
}

/* The analysis may share a memory limit with the program. glibc would raise its threshold as large arrays are
 * freed, and then keep them resident. */
static void
configure_memory (void)
{
    mallopt (M_MMAP_THRESHOLD, MMAP_THRESHOLD);
    perfc_volunteer_for_oom_killer ();
}

static void
select_type (PerfcHeapReport *report, const char *type_name)
{
    report->retention = perfc_heap_find_paths_to_type (report->analysis, type_name);
    if (report->retention->len > 0)
        return;
    g_autofree char *similar = perfc_heap_list_similar_types (report->analysis, type_name);
    perfc_say ("no object of type %s is reachable%s%s", type_name, similar ? "; similar types: " : "",
               similar ? similar : "");
}

static int
run (char **arguments)
{
    static const PerfcFormat *const formats[] = { &perfc_text_format,   &perfc_json_format,  &perfc_html_format,
                                                  &perfc_folded_format, &perfc_pprof_format, nullptr };
    g_autofree char *format_name = nullptr, *output = nullptr, *seconds = nullptr, *type_name = nullptr,
                    *dump_path = nullptr;
    int rows = PERFC_HEAP_DEFAULT_ROWS;
    const GOptionEntry entries[] = {
        { "why", 0, 0, G_OPTION_ARG_FILENAME, &type_name,
          "List the paths from the roots to objects of this type", "TYPE" },
        { "dump", 0, 0, G_OPTION_ARG_FILENAME, &dump_path, "Also save the graph, to ask about it later",
          "FILE" },
        { "format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name, "One of: text json html folded pprof",
          "FORMAT" },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write this file instead of printing", "FILE" },
        { "top", 0, 0, G_OPTION_ARG_INT, &rows,
          "Rows in each list of the text; 0 for all (default " G_STRINGIFY (PERFC_HEAP_DEFAULT_ROWS) ")", "N" },
        { "timeout", 0, 0, G_OPTION_ARG_FILENAME, &seconds,
          "How long to wait for the snapshot (default " G_STRINGIFY (DEFAULT_SECONDS) ")", "SECONDS" },
        G_OPTION_ENTRY_NULL,
    };
    g_auto (GStrv) target = perfc_command_parse (&perfc_heap_command, arguments, entries, PERFC_OPERANDS_ONE);
    if (!target)
        return PERFC_EXIT_USAGE;

    /* The program is not stopped for a snapshot that could not be delivered. */
    g_autoptr (GError) error = nullptr;
    Options options = { target[0], output, dump_path, DEFAULT_SECONDS * PERFC_SECOND };
    const PerfcFormat *format = perfc_format_choose (formats, format_name, output, &error);
    if (format && rows < 0)
        perfc_fail (&error, PERFC_ERROR_USAGE, "--top needs a number of rows, or 0 for all");
    if (error || !check_outputs (&options, &error) ||
        !perfc_seconds_parse ("--timeout", seconds, &options.timeout_ns, &error))
        return perfc_command_fail (error);

    configure_memory ();
    g_autoptr (PerfcHeapReport) report = load_report (&options, &error);
    if (report && type_name)
        select_type (report, type_name);
    g_autoptr (GString) out = g_string_new (nullptr);
    if (error || !perfc_heap_append (out, report, format, rows == 0 ? G_MAXUINT : (guint) rows, &error))
        return perfc_command_fail (error);
    return perfc_command_emit (out, output);
}

const PerfcCommand perfc_heap_command = { "heap", "PID|NAME|DUMP",
                                          "Show which roots keep objects alive, by which paths, and what grew",
                                          run };
