#include "counters/model/settings.h"

#include <string.h>

#include "counters/base/ordering.h"

void
perfc_settings_append (PerfcSettings *self, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    size_t length = (size_t) self->length, name_size = strlen (name) + 1, value_size = strlen (value) + 1;
    if (length > sizeof self->text || name_size + value_size > sizeof self->text - length)
        return;
    memcpy (self->text + length, name, name_size);
    memcpy (self->text + length + name_size, value, value_size);
    perfc_publish (&self->length, (int64_t) (length + name_size + value_size));
}

static char *
read_string (const PerfcSettings *self, size_t length, size_t *offset)
{
    const char *start = self->text + *offset;
    size_t string_length = strnlen (start, length - *offset);
    *offset = MIN (*offset + string_length + 1, length);
    return g_utf8_make_valid (start, (gssize) string_length);
}

json_t *
perfc_settings_to_json (const PerfcSettings *self)
{
    size_t length = (size_t) perfc_observe (&self->length);
    if (length == 0 || length > sizeof self->text)
        return nullptr;
    json_t *settings = json_object ();
    for (size_t offset = 0; offset < length;) {
        g_autofree char *name = read_string (self, length, &offset);
        g_autofree char *value = read_string (self, length, &offset);
        json_object_set_new (settings, name, json_string (value));
    }
    return settings;
}

bool
perfc_settings_validate_json (const json_t *settings)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *) settings, name, value)
    {
        if (!json_is_string (value))
            return false;
    }
    return json_is_object (settings);
}
