#include "cli/server/serve.h"

#include <errno.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "cli/base/installation.h"
#include "counters/base/file.h"

#define PROGRAM "perfc-serve"

static int
run (char **arguments)
{
    g_autoptr (GError) error = nullptr;
    g_autofree char *folder =
        perfc_installation_find_folder (PROGRAM, "server", "../libexec/perfc", PERFC_PKGLIBEXECDIR, &error);
    if (folder) {
        g_autofree char *path = g_build_filename (folder, PROGRAM, nullptr);
        arguments[0] = path;
        execv (path, arguments);
        perfc_file_error (&error, errno, "run", path);
    }
    return perfc_command_fail (error);
}

const PerfcCommand perfc_serve_command = { "serve", nullptr, PERFC_SERVE_SUMMARY, run };
