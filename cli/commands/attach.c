#include "cli/process/attach.h"
#include "cli/base/command.h"
#include "cli/process/attach-process.h"
#include "cli/process/target.h"
#include "counters/base/text.h"

static int
run (char **arguments)
{
    const GOptionEntry entries[] = { G_OPTION_ENTRY_NULL };
    g_auto (GStrv) operands =
        perfc_command_parse (&perfc_attach_command, arguments, entries, PERFC_OPERANDS_ANY);
    if (!operands)
        return PERFC_EXIT_USAGE;
    pid_t pid = operands[0] ? perfc_target_parse_pid (operands[0]) : 0;
    if (!pid) {
        perfc_say ("PID is \"%s\"; expected a process id, see \"perfc attach --help\"",
                   operands[0] ? operands[0] : "");
        return PERFC_EXIT_USAGE;
    }

    g_autoptr (GError) error = nullptr;
    g_autofree char *options = g_strjoinv (",", operands + 1), *existing_path = perfc_proc_find_segment (pid);
    g_autofree char *path =
        existing_path && !*options ? g_strdup (existing_path) : perfc_attach_process (pid, options, &error);
    if (!path)
        return perfc_command_fail (error);
    if (existing_path)
        perfc_say ("process %d already has the module%s", pid, *options ? "; the options were applied" : "");
    else
        perfc_say ("attached to process %d; see \"perfc top %d\"", pid, pid);
    return 0;
}

const PerfcCommand perfc_attach_command = { "attach", "PID [MODULE-OPTION,...]",
                                            "Load the module into a running Mono process", run };
