#include "counters/report/json-writer.h"

static int
append_chunk (const char *chunk, size_t size, void *out)
{
    g_string_append_len (out, chunk, (gssize) size);
    return 0;
}

static void
append_with_jansson (GString *out, const json_t *json)
{
    json_dump_callback (json, append_chunk, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
}

/* printf is slow, and a report is mostly integers. */
void
perfc_json_append_integer (GString *out, int64_t value)
{
    char text[sizeof "-9223372036854775808"], *end = text + sizeof text, *first = end;
    uint64_t magnitude = value < 0 ? -(uint64_t) value : (uint64_t) value;
    do
        *--first = (char) ('0' + magnitude % 10);
    while (magnitude /= 10);
    if (value < 0)
        *--first = '-';
    g_string_append_len (out, first, end - first);
}

void
perfc_json_append_string (GString *out, const char *text)
{
    const char *end = text;
    while (g_ascii_isprint (*end) && *end != '"' && *end != '\\')
        end++;
    if (*end) {
        g_autoptr (json_t) string = json_string (text);
        append_with_jansson (out, string);
    } else {
        g_string_append_c (out, '"');
        g_string_append_len (out, text, end - text);
        g_string_append_c (out, '"');
    }
}

static void
begin_line (const PerfcJsonWriter *self)
{
    if (self->is_compact)
        return;
    g_string_append_c (self->out, '\n');
    for (int level = 0; level < self->depth; level++)
        g_string_append_c (self->out, ' ');
}

void
perfc_json_writer_open (PerfcJsonWriter *self, char bracket)
{
    g_string_append_c (self->out, bracket);
    self->depth++;
    self->has_items = false;
}

void
perfc_json_writer_close (PerfcJsonWriter *self, char bracket)
{
    self->depth--;
    if (self->has_items)
        begin_line (self);
    g_string_append_c (self->out, bracket);
    self->has_items = true;
}

void
perfc_json_writer_begin_item (PerfcJsonWriter *self, const char *key)
{
    if (self->has_items)
        g_string_append_c (self->out, ',');
    self->has_items = true;
    begin_line (self);
    if (!key)
        return;
    perfc_json_append_string (self->out, key);
    g_string_append_c (self->out, ':');
    if (!self->is_compact)
        g_string_append_c (self->out, ' ');
}

/* NOLINTBEGIN(misc-no-recursion): the depth is that of the values, which perfc builds itself */
static void append_value (PerfcJsonWriter *self, const json_t *json);

static void
append_array (PerfcJsonWriter *self, const json_t *array)
{
    const json_t *first = json_array_get (array, 0);
    bool was_compact = self->is_compact;
    self->is_compact |= json_is_number (first) || json_is_null (first);
    perfc_json_writer_open (self, '[');
    for (size_t i = 0, length = json_array_size (array); i < length; i++) {
        perfc_json_writer_begin_item (self, nullptr);
        append_value (self, json_array_get (array, i));
    }
    perfc_json_writer_close (self, ']');
    self->is_compact = was_compact;
}

void
perfc_json_writer_add_members (PerfcJsonWriter *self, const json_t *object)
{
    for (void *member = json_object_iter ((json_t *) object); member;
         member = json_object_iter_next ((json_t *) object, member)) {
        perfc_json_writer_begin_item (self, json_object_iter_key (member));
        append_value (self, json_object_iter_value (member));
    }
}

static void
append_value (PerfcJsonWriter *self, const json_t *json)
{
    if (json_is_integer (json)) {
        perfc_json_append_integer (self->out, json_integer_value (json));
    } else if (json_is_null (json)) {
        g_string_append (self->out, "null");
    } else if (json_is_string (json)) {
        perfc_json_append_string (self->out, json_string_value (json));
    } else if (json_is_array (json)) {
        append_array (self, json);
    } else if (json_is_object (json)) {
        perfc_json_writer_open (self, '{');
        perfc_json_writer_add_members (self, json);
        perfc_json_writer_close (self, '}');
    } else {
        append_with_jansson (self->out, json);
    }
}

/* NOLINTEND(misc-no-recursion) */

void
perfc_json_append (GString *out, const json_t *json)
{
    append_value (&(PerfcJsonWriter){ out }, json);
    g_string_append_c (out, '\n');
}

void
perfc_json_append_compact (GString *out, const json_t *json)
{
    append_value (&(PerfcJsonWriter){ out, .is_compact = true }, json);
}
