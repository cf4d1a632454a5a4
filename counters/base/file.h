/* Reading and writing whole files, with errors that name the file and the cause. */
#pragma once

#include "counters/base/basics.h"

/* Both set @error and return false. The second says "cannot VERB PATH: CAUSE". */
bool perfc_fail (GError **error, PerfcErrorCode code, const char *format, ...) G_GNUC_PRINTF (3, 4);
bool perfc_file_error (GError **error, int cause, const char *verb, const char *path);

/* Reads a file or pipe of at most @limit bytes, and drops a UTF-8 byte order mark. */
GString *perfc_file_read (const char *path, size_t limit, GError **error);

/* Whether @path is a device, a pipe or an open descriptor, which can be added to but not replaced. */
bool perfc_file_is_stream (const char *path);

/* Replaces the file, or the one that it links to, atomically. A stream is appended to. */
bool perfc_file_write (const char *path, const GString *content, GError **error);

/* Writes it all. False, with errno set, if that fails. */
bool perfc_file_write_fd (int fd, const GString *content);

/* The same for output that must not change how the process ends: it raises no signal, and fails with ETIMEDOUT
 * once the reader has taken nothing for a second. */
bool perfc_file_offer_fd (int fd, const GString *content);

/* As perfc_file_write, but a stream is written to in that way. */
bool perfc_file_offer (const char *path, const GString *content, GError **error);

/* Gives the file @size bytes of real storage, so that a full disk is an error now and not a SIGBUS later. Fails
 * rather than leave less than as much again for others. */
bool perfc_file_reserve (int fd, size_t size);

/* The same for @size bytes at @offset, which is at or past the end. They stay a hole unless @reserves. */
bool perfc_file_extend (int fd, int64_t offset, size_t size, bool reserves);

/* A write past RLIMIT_FSIZE would kill the process with SIGXFSZ. Sets errno if it returns false. */
bool perfc_file_fits_size_limit (size_t size);
