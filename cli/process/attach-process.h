/* Another process as /proc shows it: its memory, mappings and threads. Nothing here stops it. */
#pragma once

#include <sys/types.h>

#include "counters/base/basics.h"

typedef struct {
    pid_t pid;
    int directory_fd; /* /proc/PID */
    int memory_fd;
} PerfcRemoteProcess;

typedef struct {
    uint64_t start, end, file_offset;
    bool is_readable, is_executable;
    char *path; /* empty for anonymous memory */
} PerfcMapping;

/* Fails, with the remedy, if @pid does not exist or this user may not trace it. Until it is freed, other perfc
 * commands that open the same process wait. */
PerfcRemoteProcess *perfc_remote_process_open (pid_t pid, GError **error);
void perfc_remote_process_free (PerfcRemoteProcess *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcRemoteProcess, perfc_remote_process_free)

/* Fails, with the remedy, if the process has ended, is stopped or has a tracer. */
bool perfc_remote_process_check_state (const PerfcRemoteProcess *self, GError **error);

bool perfc_remote_process_read (const PerfcRemoteProcess *self, uint64_t address, void *buffer, size_t size);
bool perfc_remote_process_write (const PerfcRemoteProcess *self, uint64_t address, const void *buffer,
                                 size_t size);

/* The contents of /proc/@pid/@name. Empty if it cannot be read. */
char *perfc_proc_read_file (pid_t pid, const char *name);

/* The value of the line "@key:" in /proc/@pid/status. Empty if there is none. @pid may be a thread id. */
char *perfc_proc_read_status (pid_t pid, const char *key);

/* Both are empty if /proc/@pid cannot be read. */
GArray *perfc_proc_list_mappings (pid_t pid); /* of PerfcMapping, by address */
GArray *perfc_proc_list_threads (pid_t pid);  /* of pid_t */

/* Whether the absolute @path names the same file for @pid as for this process. */
bool perfc_proc_shares_path (pid_t pid, const char *path);

/* The path under which this process can open the segment that @pid writes, whatever its segment directory,
 * user and namespaces. Null if it has none. */
char *perfc_proc_find_segment (pid_t pid);
