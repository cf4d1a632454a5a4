/* Finds what a command is asked about: a pid, a process's name, a segment file or a saved report.
 *
 * Of several processes that fit, the only one that still runs is meant. Any other choice is an error that lists
 * them. */
#pragma once

#include <sys/types.h>

#include "counters/segment/snapshot.h"

PerfcSnapshot *perfc_target_load (const char *target, GError **error);

/* The path of a process's segment. A saved report has none, and is an error. */
char *perfc_target_find_segment (const char *target, GError **error);

/* As perfc_target_find_segment, but attaches to a pid that runs without the module, and says so on stderr. */
char *perfc_target_find_or_attach (const char *target, GError **error);

/* 0 if @target is not a process id. */
pid_t perfc_target_parse_pid (const char *target);

/* Sets @segment_path if the target is a process, or @report if it is a saved report. */
bool perfc_target_resolve (const char *target, char **segment_path, PerfcSnapshot **report, GError **error);
