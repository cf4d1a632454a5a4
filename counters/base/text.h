/* Text for terminals: lines that a program's names cannot act on or break, and aligned columns. */
#pragma once

#include "counters/base/basics.h"

/* Appends @text with control characters, direction marks and invalid bytes spelt out as escapes. */
void perfc_text_append_safe (GString *out, const char *text);

/* Terminates the buffer @text of @size bytes, and replaces each byte that is not valid UTF-8 with '?'. */
void perfc_text_repair_utf8 (char *text, size_t size);

/* Appends one line, made safe in that way, and a newline. */
void perfc_text_line (GString *out, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Offers @text to stderr, as perfc_file_offer_fd does. */
void perfc_tell (const GString *text);

/* From now on, tells nothing unless stderr is the file that it is now. Once a program has closed stderr, the
 * next file that it opens takes that number. Call it before any other thread may tell. */
void perfc_pin_stderr (void);

/* From now on, passes all text to @handler instead of stderr. Call it before any other thread may tell. */
void perfc_redirect_messages (void (*handler) (const GString *text));

/* Tells "perfc: MESSAGE" as one safe line. */
void perfc_say (const char *format, ...) G_GNUC_PRINTF (1, 2);

typedef struct PerfcGrid PerfcGrid;

/* @alignments has an 'l' or an 'r' for each column, and must outlive the grid. */
PerfcGrid *perfc_grid_new (const char *alignments);
void perfc_grid_free (PerfcGrid *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcGrid, perfc_grid_free)

/* Adds the next cell, row by row. The text is made safe. */
void perfc_grid_add (PerfcGrid *self, const char *text);

/* Adds a cell for each argument. */
void perfc_grid_add_all (PerfcGrid *self, ...) G_GNUC_NULL_TERMINATED;

void perfc_grid_append (const PerfcGrid *self, GString *out, int indent);
