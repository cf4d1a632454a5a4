#include "cli/formats/prometheus/exposition.h"

#include "counters/base/text.h"

struct PerfcFamilyLines {
    char *name;
    GString *text;
    size_t heading_length;
};

struct PerfcExposition {
    GPtrArray *families;
    GHashTable *by_name;
    GHashTable *subjects;
    const char *subject;
};

static void
free_family (void *data)
{
    PerfcFamilyLines *family = data;
    g_free (family->name);
    g_string_free (family->text, TRUE);
    g_free (family);
}

PerfcExposition *
perfc_exposition_new (void)
{
    PerfcExposition *self = g_new (PerfcExposition, 1);
    *self = (PerfcExposition){ g_ptr_array_new_with_free_func (free_family),
                               g_hash_table_new (g_str_hash, g_str_equal),
                               g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr), "" };
    return self;
}

void
perfc_exposition_free (PerfcExposition *self)
{
    g_hash_table_unref (self->subjects);
    g_hash_table_unref (self->by_name);
    g_ptr_array_unref (self->families);
    g_free (self);
}

PerfcFamilyLines *
perfc_exposition_family (PerfcExposition *self, const char *name, const char *type, const char *help)
{
    PerfcFamilyLines *family = g_hash_table_lookup (self->by_name, name);
    if (family)
        return family;
    family = g_new (PerfcFamilyLines, 1);
    family->name = g_strdup (name);
    family->text = g_string_new (nullptr);
    g_string_printf (family->text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
    family->heading_length = family->text->len;
    g_ptr_array_add (self->families, family);
    g_hash_table_insert (self->by_name, family->name, family);
    return family;
}

bool
perfc_exposition_begin_subject (PerfcExposition *self, const char *labels)
{
    char *subject = g_strdup (labels);
    self->subject = subject;
    return g_hash_table_add (self->subjects, subject);
}

/* Exact, as a double would not be, and with no zeros at the end of a fraction. */
static void
append_figure (GString *out, int64_t value, PerfcUnit unit)
{
    int decimals = unit == PERFC_UNIT_NS ? 9 : unit == PERFC_UNIT_PERCENT ? 2 : 0;
    if (value < 0) {
        g_string_append_c (out, '-');
        value = -value;
    }
    for (; decimals > 0 && value % 10 == 0; decimals--)
        value /= 10;
    char text[24], *end = text + sizeof text, *first = end;
    do {
        *--first = (char) ('0' + value % 10);
        value /= 10;
        if (--decimals == 0)
            *--first = '.';
    } while (value > 0 || decimals >= 0);
    g_string_append_len (out, first, end - first);
}

void
perfc_exposition_add (PerfcExposition *self, PerfcFamilyLines *family, const char *suffix, const char *labels,
                      int64_t value, PerfcUnit unit)
{
    if (!perfc_is_known (value))
        return;
    GString *text = g_string_append (family->text, family->name);
    if (*suffix)
        g_string_append (text, suffix);
    if (*self->subject || *labels) {
        g_string_append (g_string_append_c (text, '{'), self->subject);
        if (*self->subject && *labels)
            g_string_append_c (text, ',');
        g_string_append_c (g_string_append (text, labels), '}');
    }
    append_figure (g_string_append_c (text, ' '), value, unit);
    g_string_append_c (text, '\n');
}

void
perfc_exposition_append (const PerfcExposition *self, GString *out)
{
    for (guint i = 0; i < self->families->len; i++) {
        const PerfcFamilyLines *family = self->families->pdata[i];
        if (family->text->len > family->heading_length)
            g_string_append_len (out, family->text->str, (gssize) family->text->len);
    }
}

static GString *
begin_label (GString *labels, const char *key)
{
    if (labels->len > 0)
        g_string_append_c (labels, ',');
    return g_string_append (g_string_append (labels, key), "=\"");
}

void
perfc_labels_add (GString *labels, const char *key, const char *value)
{
    /* The format lets control characters through, and the page is often printed on a terminal. */
    g_autoptr (GString) escaped = g_string_new (nullptr);
    g_auto (GStrv) lines = g_strsplit (value, "\n", -1);
    begin_label (labels, key);
    for (char **line = lines; *line; line++) {
        perfc_text_append_safe (g_string_truncate (escaped, 0), *line);
        g_string_replace (escaped, "\\", "\\\\", 0);
        g_string_replace (escaped, "\"", "\\\"", 0);
        g_string_append (g_string_append (labels, escaped->str), line[1] ? "\\n" : "");
    }
    g_string_append_c (labels, '"');
}

void
perfc_labels_add_figure (GString *labels, const char *key, int64_t value, PerfcUnit unit)
{
    begin_label (labels, key);
    if (perfc_is_known (value))
        append_figure (labels, value, unit);
    g_string_append_c (labels, '"');
}
