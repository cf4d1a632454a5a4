#include "cli/base/command.h"
#include "cli/watch/roster.h"
#include "counters/base/text.h"

static int
run (char **arguments)
{
    const GOptionEntry options[] = { G_OPTION_ENTRY_NULL };
    g_auto (GStrv) none = perfc_command_parse (&perfc_ps_command, arguments, options, PERFC_OPERANDS_NONE);
    if (!none)
        return PERFC_EXIT_USAGE;
    g_autoptr (GError) error = nullptr;
    g_autoptr (PerfcRoster) roster = perfc_roster_read (&error);
    if (!roster)
        return perfc_command_fail (error);
    int status = perfc_command_emit (roster->table, nullptr);
    for (guint i = 0; i < roster->problems->len; i++)
        perfc_say ("%s", (const char *) roster->problems->pdata[i]);
    if (roster->paths->len == 0 && roster->problems->len == 0)
        perfc_say ("no profiled process in %s; start one with: perfc run -- mono app.exe", roster->folder);
    return status;
}

const PerfcCommand perfc_ps_command = { "ps", nullptr, "List your profiled processes, running and died", run };
