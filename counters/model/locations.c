#include "counters/model/locations.h"

#include <string.h>

#include "counters/model/columns.h"

static const PerfcColumn columns[] = {
    { "caller", offsetof (PerfcLocation, caller_index) },
    { "module", offsetof (PerfcLocation, module_index) },
    { "token", offsetof (PerfcLocation, token) },
    { "offset", offsetof (PerfcLocation, offset) },
    { nullptr },
};

char *
perfc_module_encode (const char *id, const char *path)
{
    return g_strconcat (id, " ", path, nullptr);
}

PerfcModule
perfc_module_decode (const char *text)
{
    size_t id_length = strcspn (text, " ");
    return (PerfcModule){ g_utf8_make_valid (text, (gssize) id_length),
                          g_utf8_make_valid (text + id_length + (text[id_length] != '\0'), -1) };
}

void
perfc_module_clear (void *module)
{
    g_free (((PerfcModule *) module)->id);
    g_free (((PerfcModule *) module)->path);
}

static void
free_line (void *data)
{
    PerfcSourceLine *line = data;
    g_free (line->function);
    g_free (line->file);
    g_free (line);
}

void
perfc_locations_init (PerfcLocations *self)
{
    *self = (PerfcLocations){ g_array_new (FALSE, FALSE, sizeof (PerfcModule)),
                              g_array_new (FALSE, TRUE, sizeof (PerfcLocation)),
                              g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_line) };
    g_array_set_clear_func (self->modules, perfc_module_clear);
}

void
perfc_locations_clear (PerfcLocations *self)
{
    g_array_unref (self->modules);
    g_array_unref (self->nodes);
    g_hash_table_unref (self->lines);
}

bool
perfc_locations_has_depth (const PerfcLocations *self, int64_t index, guint depth)
{
    if (index < 0 || index >= self->nodes->len)
        return false;
    for (; depth > 0 && index != PERFC_UNKNOWN; depth--)
        index = perfc_locations_get_node (self, index)->caller_index;
    return depth == 0 && index == PERFC_UNKNOWN;
}

char *
perfc_format_frame_with_line (const char *function, const char *file, int line)
{
    const char *base_name = file + strlen (file);
    while (base_name > file && base_name[-1] != '/' && base_name[-1] != '\\') /* it may be a Windows path */
        base_name--;
    return g_strdup_printf ("%s (%s:%d)", function, base_name, line);
}

const char *
perfc_locations_add_line (PerfcLocations *self, const char *function, const char *file, int line)
{
    g_autofree char *name = perfc_format_frame_with_line (function, file, line);
    void *known_name;
    if (g_hash_table_lookup_extended (self->lines, name, &known_name, nullptr))
        return known_name;
    PerfcSourceLine source = { g_strdup (function), g_strdup (file), line };
    g_hash_table_insert (self->lines, name, g_memdup2 (&source, sizeof source));
    return g_steal_pointer (&name);
}

void
perfc_locations_to_json (const PerfcLocations *self, const GPtrArray *frames, json_t *report)
{
    if (self->nodes->len == 0)
        return;
    json_t *modules = json_array (), *lines = json_array ();
    for (guint i = 0; i < self->modules->len; i++) {
        const PerfcModule *module = &g_array_index (self->modules, PerfcModule, i);
        json_array_append_new (modules, json_pack ("{ss ss}", "id", module->id, "path", module->path));
    }
    for (guint i = 0; i < frames->len; i++) {
        const PerfcSourceLine *line = g_hash_table_lookup (self->lines, frames->pdata[i]);
        if (line)
            json_array_append_new (lines, json_pack ("{si ss ss si}", "frame", (int) i, "function",
                                                     line->function, "file", line->file, "line", line->line));
    }
    json_object_set_new (report, "modules", modules);
    json_object_set_new (report, "locations", perfc_columns_to_json (columns, self->nodes));
    json_object_set_new (report, "source_lines", lines);
}

static const char *
get_string (const json_t *object, const char *key)
{
    return json_string_value (json_object_get (object, key));
}

static bool
read_modules (PerfcLocations *self, const json_t *list)
{
    for (size_t i = 0; i < json_array_size (list); i++) {
        PerfcModule module = { g_strdup (get_string (json_array_get (list, i), "id")),
                               g_strdup (get_string (json_array_get (list, i), "path")) };
        g_array_append_val (self->modules, module);
        if (!module.id || !module.path)
            return false;
    }
    return true;
}

static bool
read_nodes (PerfcLocations *self, const json_t *object)
{
    if (!perfc_columns_from_json (columns, object, self->nodes))
        return false;
    for (guint i = 0; i < self->nodes->len; i++) {
        const PerfcLocation *node = perfc_locations_get_node (self, i);
        if (node->caller_index >= i || node->module_index >= self->modules->len ||
            (perfc_is_known (node->module_index) && (uint64_t) (node->token | node->offset) > INT32_MAX))
            return false;
    }
    return true;
}

static bool
read_lines (PerfcLocations *self, const json_t *list)
{
    for (size_t i = 0; i < json_array_size (list); i++) {
        const json_t *object = json_array_get (list, i);
        const char *function = get_string (object, "function"), *file = get_string (object, "file");
        json_int_t line = json_integer_value (json_object_get (object, "line"));
        if (!function || !file || line <= 0 || line > INT_MAX)
            return false;
        perfc_locations_add_line (self, function, file, (int) line);
    }
    return true;
}

const char *
perfc_locations_from_json (PerfcLocations *self, const json_t *report)
{
    return !read_modules (self, json_object_get (report, "modules"))      ? "modules"
           : !read_nodes (self, json_object_get (report, "locations"))    ? "locations"
           : !read_lines (self, json_object_get (report, "source_lines")) ? "source_lines"
                                                                          : nullptr;
}
