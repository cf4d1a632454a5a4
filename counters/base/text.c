#include "counters/base/text.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counters/base/file.h"

constexpr int COLUMN_GAP = 2;

static bool
is_harmless (gunichar character)
{
    GUnicodeType type = g_unichar_type (character);
    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT && type != G_UNICODE_LINE_SEPARATOR &&
           type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

void
perfc_text_append_safe (GString *out, const char *text)
{
    while (*text) {
        if (g_ascii_isprint (*text)) {
            g_string_append_c (out, *text++);
            continue;
        }
        gunichar character = g_utf8_get_char_validated (text, -1);
        if (character < 0x80 || !g_unichar_validate (character)) {
            g_string_append_printf (out, "\\x%02x", (guchar) *text++);
            continue;
        }
        if (is_harmless (character))
            g_string_append_unichar (out, character);
        else
            g_string_append_printf (out, "\\u%04x", character);
        text = g_utf8_next_char (text);
    }
}

G_GNUC_PRINTF (2, 0)
static void
append_line (GString *out, const char *format, va_list arguments)
{
    g_autofree char *line = g_strdup_vprintf (format, arguments);
    perfc_text_append_safe (out, line);
    g_string_append_c (out, '\n');
}

void
perfc_text_repair_utf8 (char *text, size_t size)
{
    text[size - 1] = '\0';
    for (const char *end = text; !g_utf8_validate (end, -1, &end);)
        text[end - text] = '?';
}

void
perfc_text_line (GString *out, const char *format, ...)
{
    va_list arguments;
    va_start (arguments, format);
    append_line (out, format, arguments);
    va_end (arguments);
}

static void (*message_handler) (const GString *text);
static bool pinned;
static struct stat pinned_stderr; /* zeroed if there was none */

void
perfc_pin_stderr (void)
{
    fstat (STDERR_FILENO, &pinned_stderr);
    pinned = true;
}

void
perfc_redirect_messages (void (*handler) (const GString *text))
{
    message_handler = handler;
}

void
perfc_tell (const GString *text)
{
    struct stat now;
    if (message_handler)
        message_handler (text);
    else if (!pinned || (fstat (STDERR_FILENO, &now) == 0 && now.st_dev == pinned_stderr.st_dev &&
                         now.st_ino == pinned_stderr.st_ino))
        perfc_file_offer_fd (STDERR_FILENO, text);
}

void
perfc_say (const char *format, ...)
{
    g_autoptr (GString) line = g_string_new ("perfc: ");
    va_list arguments;
    va_start (arguments, format);
    append_line (line, format, arguments);
    va_end (arguments);
    perfc_tell (line);
}

struct PerfcGrid {
    const char *alignments;
    size_t n_columns;
    size_t *widths;
    GPtrArray *cells;
};

PerfcGrid *
perfc_grid_new (const char *alignments)
{
    PerfcGrid *self = g_new (PerfcGrid, 1);
    *self = (PerfcGrid){ alignments, strlen (alignments), g_new0 (size_t, strlen (alignments)),
                         g_ptr_array_new_with_free_func (g_free) };
    return self;
}

void
perfc_grid_free (PerfcGrid *self)
{
    g_ptr_array_unref (self->cells);
    g_free (self->widths);
    g_free (self);
}

static size_t
width_of (const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char (text)) {
        gunichar character = g_utf8_get_char (text);
        width += character < 0x80                    ? 1
                 : g_unichar_iszerowidth (character) ? 0
                 : g_unichar_iswide (character)      ? 2
                                                     : 1;
    }
    return width;
}

void
perfc_grid_add (PerfcGrid *self, const char *text)
{
    GString *cell = g_string_new (nullptr);
    perfc_text_append_safe (cell, text);
    size_t *widest = &self->widths[self->cells->len % self->n_columns], width = width_of (cell->str);
    *widest = MAX (*widest, width);
    g_ptr_array_add (self->cells, g_string_free (cell, FALSE));
}

void
perfc_grid_add_all (PerfcGrid *self, ...)
{
    va_list cells;
    va_start (cells, self);
    for (const char *text; (text = va_arg (cells, const char *));)
        perfc_grid_add (self, text);
    va_end (cells);
}

void
perfc_grid_append (const PerfcGrid *self, GString *out, int indent)
{
    size_t spaces_owed = 0; /* written only before text, so that no line ends in spaces */
    for (guint i = 0; i < self->cells->len; i++) {
        const char *cell = self->cells->pdata[i];
        size_t column = i % self->n_columns, padding = self->widths[column] - width_of (cell);
        bool right = self->alignments[column] == 'r';
        spaces_owed = (column == 0 ? (size_t) indent : spaces_owed + COLUMN_GAP) + (right ? padding : 0);
        for (; *cell && spaces_owed > 0; spaces_owed--)
            g_string_append_c (out, ' ');
        g_string_append (out, cell);
        spaces_owed += right ? 0 : padding;
        if (column == self->n_columns - 1)
            g_string_append_c (out, '\n');
    }
}
