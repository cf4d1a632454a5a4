#include "cli/base/amount.h"
#include "cli/base/command.h"
#include "cli/formats/format.h"
#include "cli/formats/thread-dump/formats.h"
#include "cli/process/target.h"
#include "cli/symbols/dump-lines.h"
#include "cli/symbols/symbolize.h"
#include "counters/segment/client.h"

#define DEFAULT_SECONDS 10
#define DEFAULT_GROUP_SIZE 8

/* The shortest time over which CPU use is worth showing. */
constexpr int64_t MIN_PROFILED_NS = 100 * PERFC_MS;

static PerfcThreadDump *
request_dump (const char *segment_path, int64_t timeout_ns, GError **error)
{
    g_autoptr (PerfcClient) client =
        perfc_client_send (segment_path, (PerfcRequest){ .command = PERFC_REQUEST_STACKS }, timeout_ns, error);
    g_autoptr (GString) payload = client && perfc_client_wait (client, timeout_ns, error)
                                      ? perfc_client_read_payload (client, PERFC_THREAD_DUMP_SIZE_LIMIT, error)
                                      : nullptr;
    return payload ? perfc_thread_dump_decode (payload, error) : nullptr;
}

static PerfcThreadDump *
get_dump (const char *target, int64_t timeout_ns, GError **error)
{
    g_autofree char *path = perfc_target_find_or_attach (target, error);
    if (!path)
        return nullptr;
    PerfcThreadDump *dump = request_dump (path, timeout_ns, error);
    if (dump && dump->profiled_ns >= 0 && dump->profiled_ns < MIN_PROFILED_NS) {
        g_usleep ((gulong) ((MIN_PROFILED_NS - dump->profiled_ns) / PERFC_US));
        perfc_thread_dump_free (dump);
        dump = request_dump (path, timeout_ns, error);
    }
    if (!dump)
        g_prefix_error (error, "no stacks of %s: ", target);
    return dump;
}

static int
run (char **arguments)
{
    static const PerfcFormat *const formats[] = { &perfc_text_format, &perfc_json_format, nullptr };
    g_autofree char *format_name = nullptr, *output = nullptr, *seconds = nullptr;
    gboolean lists_all = FALSE, adds_lines = FALSE;
    int64_t timeout_ns = DEFAULT_SECONDS * PERFC_SECOND;
    const GOptionEntry options[] = {
        { "format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name, "One of: text json", "FORMAT" },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write this file instead of printing", "FILE" },
        { "all", 0, 0, G_OPTION_ARG_NONE, &lists_all,
          "List every thread of a group with equal stacks, not only " G_STRINGIFY (DEFAULT_GROUP_SIZE) },
        { "timeout", 0, 0, G_OPTION_ARG_FILENAME, &seconds,
          "How long to wait for the answer (default " G_STRINGIFY (DEFAULT_SECONDS) ")", "SECONDS" },
        PERFC_LINES_OPTION (&adds_lines),
        G_OPTION_ENTRY_NULL,
    };
    g_auto (GStrv) target = perfc_command_parse (&perfc_stacks_command, arguments, options, PERFC_OPERANDS_ONE);
    if (!target)
        return PERFC_EXIT_USAGE;

    g_autoptr (GError) error = nullptr;
    const PerfcFormat *format = perfc_format_choose (formats, format_name, output, &error);
    if (!format || (output && !perfc_command_check_writable (output, &error)) ||
        !perfc_seconds_parse ("--timeout", seconds, &timeout_ns, &error))
        return perfc_command_fail (error);
    g_autoptr (PerfcThreadDump) dump = get_dump (target[0], timeout_ns, &error);
    if (!dump)
        return perfc_command_fail (error);
    if (adds_lines)
        perfc_thread_dump_add_lines (dump);
    g_autoptr (GString) out = g_string_new (nullptr);
    if (format == &perfc_json_format)
        perfc_thread_dump_append_json (out, dump);
    else
        perfc_thread_dump_append_text (out, dump, lists_all ? G_MAXUINT : DEFAULT_GROUP_SIZE);
    return perfc_command_emit (out, output);
}

const PerfcCommand perfc_stacks_command = { "stacks", "PID|NAME",
                                            "Show every thread's stack and state, and deadlocks", run };
