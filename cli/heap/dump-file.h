/* A dump as a whole: its checksum, and its file. */
#pragma once

#include "counters/model/heap-dump.h"

/* Ends the records that the module wrote with the process's name and the checksum. */
void perfc_heap_dump_finish (GString *dump, const char *process_name);

/* Checks the magic number, the version and the checksum, and returns the bounds of the records. @name is for
 * the error. */
bool perfc_heap_dump_validate (const GString *dump, const char *name, const uint8_t **start,
                               const uint8_t **end, GError **error);

/* Makes room for @size more bytes, or fails for lack of memory. */
bool perfc_heap_dump_reserve (GString *dump, size_t size, GError **error);

/* Reads a file or pipe, which may be gzipped. */
GString *perfc_heap_dump_read_file (const char *path, GError **error);

/* Whether @path is a regular file that begins as a dump does. */
bool perfc_heap_dump_is_file (const char *path);

/* Fails unless @bytes more can be allocated and used. */
bool perfc_heap_check_memory (uint64_t bytes, GError **error);
