/* The folder of segments, and the names in it.
 *
 *   PID.NONCE.seg        a process; the nonce keeps apart equal pids from different containers
 *   PID.NONCE.RUN.seg    one that a command such as "perfc run" started, and will collect
 *   RUN.run              there, and locked, while that command waits; each process appends its segment's name
 */
#pragma once

#include "counters/base/basics.h"

#define PERFC_FOLDER_VARIABLE "PERFC_DIR"
#define PERFC_RUN_VARIABLE "PERFC_RUN"

/* What processes that died have left behind is cleared beyond this number and age. */
constexpr int PERFC_DEAD_KEPT = 16;
constexpr int PERFC_DEAD_DAYS = 7;
/* Segments of dead processes, but for the newest, may occupy this percentage of the file system. */
constexpr int PERFC_DEAD_PERCENT = 25;

/* $PERFC_DIR, or else a private folder of the user's, which is made if need be. The path is absolute. */
char *perfc_folder_open (GError **error);

/* Makes perfc_folder_open use @path in place of $PERFC_DIR, unless @path is empty. */
void perfc_folder_override (const char *path);

/* @run is null for a process that nobody collects. */
char *perfc_folder_new_segment_path (const char *folder, const char *run);
char *perfc_folder_new_run (void);
char *perfc_folder_run_path (const char *folder, const char *run);

/* The path of the segment @path once it belongs to @run, which may be null. */
char *perfc_folder_reassign_path (const char *path, const char *run);

/* Whether the command that collects @run is waiting. False if @run is null. */
bool perfc_folder_is_run_active (const char *folder, const char *run);

/* Whether the segment @path belongs to such a run. */
bool perfc_folder_awaits_collection (const char *folder, const char *path);

/* Appends the name of the segment @path to the file of @run, so that its deletion is noticed. */
void perfc_folder_register_segment (const char *folder, const char *run, const char *path);

/* The pid in the name of a segment that perfc_folder_list gave. */
int64_t perfc_folder_pid_of (const char *path);

/* The run that started this process, or null. */
const char *perfc_folder_inherited_run (void);

/* The paths of the user's segments; with @run, of that run alone. */
GPtrArray *perfc_folder_list (const char *folder, const char *run);

/* Removes the segments of dead processes beyond the limits above. */
void perfc_folder_prune_segments (const char *folder);

/* The same, and removes leftover temporary files. */
void perfc_folder_prune (const char *folder);
