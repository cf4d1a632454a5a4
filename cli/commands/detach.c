#include "cli/base/command.h"
#include "cli/process/target.h"
#include "counters/base/text.h"
#include "counters/segment/client.h"

constexpr int64_t TIMEOUT_NS = 10 * PERFC_SECOND;

static int
run (char **arguments)
{
    const GOptionEntry options[] = { G_OPTION_ENTRY_NULL };
    g_auto (GStrv) target = perfc_command_parse (&perfc_detach_command, arguments, options, PERFC_OPERANDS_ONE);
    if (!target)
        return PERFC_EXIT_USAGE;
    g_autoptr (GError) error = nullptr;
    g_autofree char *path = perfc_target_find_segment (target[0], &error);
    if (!path)
        return perfc_command_fail (error);
    g_autoptr (PerfcClient) client =
        perfc_client_send (path, (PerfcRequest){ .command = PERFC_REQUEST_DETACH }, TIMEOUT_NS, &error);
    if (!client || !perfc_client_wait (client, TIMEOUT_NS, &error)) {
        g_prefix_error (&error, "cannot detach from %s: ", target[0]);
        return perfc_command_fail (error);
    }
    perfc_say ("stopped all profiles and recordings of %s; the module stays loaded and keeps its counters",
               target[0]);
    return 0;
}

const PerfcCommand perfc_detach_command = { "detach", "PID|NAME",
                                            "Stop all profiles and recordings of a process", run };
