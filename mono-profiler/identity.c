#include "mono-profiler/identity.h"

#include <string.h>
#include <unistd.h>

#include "counters/segment/liveness.h"
#include "mono-profiler/runtime/mono-api.h"

/* The first assembly on the command line, without its extension; or else the executable. */
static char *
choose_name (const char *command, size_t length)
{
    for (const char *argument = command; argument < command + length; argument += strlen (argument) + 1) {
        if (*argument != '-' && (g_str_has_suffix (argument, ".exe") || g_str_has_suffix (argument, ".dll"))) {
            char *name = g_path_get_basename (argument);
            *strrchr (name, '.') = '\0';
            return name;
        }
    }
    return g_path_get_basename (length > 0 ? command : "mono");
}

GBytes *
perfc_identity_read (PerfcProcess *process)
{
    *process = (PerfcProcess){
        .pid = getpid (),
        .parent_pid = getppid (),
        .state = PERFC_STATE_RUNNING,
        .partial = mono.get_root_domain () != nullptr,
        .start_ns = perfc_now_ns (),
        .start_unix_ns = perfc_clock_ns (CLOCK_REALTIME),
        .shutdown_start_ns = PERFC_UNKNOWN,
        .image = perfc_liveness_read_image_id (0),
    };
    process->seen_unix_ns = process->start_unix_ns;
    g_strlcpy (process->gc, perfc_mono_is_boehm () ? "boehm" : "sgen", sizeof process->gc);

    char *build = mono.get_runtime_build_info (); /* "6.8.0.105 (Debian ...)" */
    g_strlcpy (process->runtime, build, MIN (strcspn (build, " ") + 1, sizeof process->runtime));
    mono.free (build);

    char *command = nullptr;
    size_t length = 0;
    g_file_get_contents ("/proc/self/cmdline", &command, &length, nullptr);
    g_autofree char *name = choose_name (command, length);
    g_strlcpy (process->name, name, sizeof process->name);
    return g_bytes_new_take (command, length);
}
