#include <jansson.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "counters/base/file.h"
#include "counters/base/text.h"

#define COMMAND_ADDRESS(name) &perfc_##name##_command,
static const PerfcCommand *const commands[] = { PERFC_COMMANDS (COMMAND_ADDRESS) };

static void
append_usage (GString *out)
{
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("ll");
    for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
        perfc_grid_add_all (grid, commands[i]->name, commands[i]->summary, nullptr);
    g_string_append (out, "Usage: perfc COMMAND [ARGUMENT...]\n\nA runtime profiler for Mono.\n\n");
    perfc_grid_append (grid, out, 2);
    g_string_append (out, "\n\"perfc COMMAND --help\" tells more. To begin: perfc run -- mono app.exe\n");
}

/* Left to itself, Jansson calls a good file corrupt, or leaves parts out of what it writes. */
static void *
allocate_or_exit (size_t size)
{
    void *block = malloc (size);
    if (!block) {
        fputs ("perfc: out of memory\n", stderr);
        exit (PERFC_EXIT_USAGE);
    }
    return block;
}

int
main (int argc, char **argv)
{
    setlocale (LC_CTYPE, "");
    json_set_alloc_funcs (allocate_or_exit, free);
    for (size_t i = 0; argc > 1 && i < G_N_ELEMENTS (commands); i++)
        if (strcmp (argv[1], commands[i]->name) == 0)
            return commands[i]->run (argv + 1);

    g_autoptr (GString) out = g_string_new (nullptr);
    if (argc < 2) {
        append_usage (out);
        perfc_file_write_fd (STDERR_FILENO, out);
        return PERFC_EXIT_USAGE;
    }
    if (strcmp (argv[1], "--version") == 0) {
        g_string_append (out, PACKAGE_STRING "\n");
    } else if (g_strv_contains ((const char *const[]){ "--help", "-h", "help", nullptr }, argv[1])) {
        append_usage (out);
    } else {
        perfc_say ("there is no command \"%s\"; see \"perfc --help\"", argv[1]);
        return PERFC_EXIT_USAGE;
    }
    return perfc_command_emit (out, nullptr);
}
