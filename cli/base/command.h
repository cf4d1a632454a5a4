/* What the commands of perfc share. */
#pragma once

#include "counters/base/basics.h"

enum {
    PERFC_EXIT_USAGE = 2
}; /* a wrong call, or input that cannot be read */

typedef struct {
    const char *name;
    const char *arguments; /* for the usage line */
    const char *summary;
    int (*run) (char **arguments); /* arguments[0] is the name; returns the exit status */
} PerfcCommand;

/* In the order of the help. */
#define PERFC_COMMANDS(PERFC_COMMAND)                                                                          \
    PERFC_COMMAND (run)                                                                                        \
    PERFC_COMMAND (record)                                                                                     \
    PERFC_COMMAND (report)                                                                                     \
    PERFC_COMMAND (diff)                                                                                       \
    PERFC_COMMAND (bench)                                                                                      \
    PERFC_COMMAND (check)                                                                                      \
    PERFC_COMMAND (ps)                                                                                         \
    PERFC_COMMAND (top)                                                                                        \
    PERFC_COMMAND (stat)                                                                                       \
    PERFC_COMMAND (heap)                                                                                       \
    PERFC_COMMAND (stacks)                                                                                     \
    PERFC_COMMAND (attach)                                                                                     \
    PERFC_COMMAND (detach)                                                                                     \
    PERFC_COMMAND (serve)                                                                                      \
    PERFC_COMMAND (metrics)

#define PERFC_DECLARE_COMMAND(name) extern const PerfcCommand perfc_##name##_command;
PERFC_COMMANDS (PERFC_DECLARE_COMMAND)

typedef enum {
    PERFC_OPERANDS_NONE,
    PERFC_OPERANDS_ONE,
    PERFC_OPERANDS_ONE_AT_MOST,
    PERFC_OPERANDS_PROGRAM, /* a command line: options end at its first word */
    PERFC_OPERANDS_ANY,
} PerfcOperands;

/* Parses the options, answers --help and exits, and returns the other arguments, without any "--". Returns null
 * after saying what is wrong. */
GStrv perfc_command_parse (const PerfcCommand *command, char **arguments, const GOptionEntry *options,
                           PerfcOperands operands);

/* Says what went wrong, and returns PERFC_EXIT_USAGE. */
int perfc_command_fail (const GError *error);

/* Writes to the file @path atomically, or to stdout if it is null or "-". Returns an exit status. */
int perfc_command_emit (const GString *content, const char *path);

/* Whether perfc_file_write could write @path. Ask before long work, whose result would otherwise be lost. */
bool perfc_command_check_writable (const char *path, GError **error);

/* Fails if writing @output would replace the file @input. Either may be null. */
bool perfc_command_check_apart (const char *output, const char *input, GError **error);
