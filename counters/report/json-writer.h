/* Lays out Jansson's values as text. Jansson's own layouts give each number of a list a line, which can nearly
 * double the size of a report, and cannot write a document in parts.
 *
 * The text is plain ASCII, so that no character of a name can act on a terminal. */
#pragma once

#include <jansson.h>

#include "counters/base/basics.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (json_t, json_decref)

/* Indented, with each list of numbers on one line, and a final newline. */
void perfc_json_append (GString *out, const json_t *json);
void perfc_json_append_compact (GString *out, const json_t *json);

void perfc_json_append_integer (GString *out, int64_t value);

/* @text is valid UTF-8. */
void perfc_json_append_string (GString *out, const char *text);

/* For a document that is too large to build as one value. */
typedef struct {
    GString *out;
    bool is_compact;
    int depth;      /* the number of open containers */
    bool has_items; /* in the innermost one */
} PerfcJsonWriter;

/* @bracket is '{' or '[' to open a container, and '}' or ']' to close it. */
void perfc_json_writer_open (PerfcJsonWriter *self, char bracket);
void perfc_json_writer_close (PerfcJsonWriter *self, char bracket);

/* Call it before each value in a container. @key is null in an array. */
void perfc_json_writer_begin_item (PerfcJsonWriter *self, const char *key);

/* Adds the members of @object to the open object. */
void perfc_json_writer_add_members (PerfcJsonWriter *self, const json_t *object);
