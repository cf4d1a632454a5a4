#include "cli/base/command.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/base/text.h"

static const char *
find_operand_problem (guint count, PerfcOperands operands)
{
    if (count == 0 && (operands == PERFC_OPERANDS_ONE || operands == PERFC_OPERANDS_PROGRAM))
        return operands == PERFC_OPERANDS_PROGRAM ? "no command to run" : "an argument is missing";
    guint most = operands == PERFC_OPERANDS_NONE ? 0 : operands >= PERFC_OPERANDS_PROGRAM ? G_MAXUINT : 1;
    return count > most ? "too many arguments" : nullptr;
}

GStrv
perfc_command_parse (const PerfcCommand *command, char **arguments, const GOptionEntry *options,
                     PerfcOperands operands)
{
    g_autofree char *program = g_strconcat ("perfc ", command->name, nullptr);
    g_set_prgname (program);
    g_autoptr (GOptionContext) context = g_option_context_new (command->arguments);
    g_option_context_set_summary (context, command->summary);
    g_option_context_set_strict_posix (context, operands == PERFC_OPERANDS_PROGRAM);
    g_option_context_add_main_entries (context, options, nullptr);

    g_auto (GStrv) rest = g_strdupv (arguments);
    g_autoptr (GError) error = nullptr;
    const char *problem = g_option_context_parse_strv (context, &rest, &error) ? nullptr : error->message;
    char **first = rest + 1 + (g_strcmp0 (rest[1], "--") == 0);
    if (!problem)
        problem = find_operand_problem (g_strv_length (first), operands);
    if (!problem)
        return g_strdupv (first);
    perfc_say ("%s; see \"%s --help\"", problem, program);
    return nullptr;
}

int
perfc_command_fail (const GError *error)
{
    perfc_say ("%s", error->message);
    return PERFC_EXIT_USAGE;
}

int
perfc_command_emit (const GString *content, const char *path)
{
    g_autoptr (GError) error = nullptr;
    if (path && strcmp (path, "-") != 0)
        perfc_file_write (path, content, &error);
    else if (!perfc_file_write_fd (STDOUT_FILENO, content))
        perfc_file_error (&error, errno, "write", "the standard output");
    return error ? perfc_command_fail (error) : 0;
}

bool
perfc_command_check_writable (const char *path, GError **error)
{
    if (!*path)
        return perfc_fail (error, PERFC_ERROR_USAGE, "the name after -o is empty");
    if (strcmp (path, "-") == 0 || perfc_file_is_stream (path))
        return true;
    if (g_file_test (path, G_FILE_TEST_IS_DIR))
        return perfc_file_error (error, EISDIR, "write", path);
    g_autofree char *folder = g_path_get_dirname (path);
    g_autofree char *inside = g_build_filename (folder, ".", nullptr);
    return access (inside, W_OK) == 0 || perfc_file_error (error, errno, "write", path);
}

bool
perfc_command_check_apart (const char *output, const char *input, GError **error)
{
    struct stat written, read;
    return !output || !input || stat (output, &written) != 0 || stat (input, &read) != 0 ||
           !S_ISREG (read.st_mode) || written.st_dev != read.st_dev || written.st_ino != read.st_ino ||
           perfc_fail (error, PERFC_ERROR_USAGE, "-o %s would replace what is being read; name another file",
                       output);
}
