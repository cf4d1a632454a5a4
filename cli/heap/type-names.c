#include "cli/heap/type-names.h"

#include <string.h>

static const char *const keywords[][2] = {
    { "System.Boolean", "bool" },  { "System.Byte", "byte" },     { "System.SByte", "sbyte" },
    { "System.Char", "char" },     { "System.Int16", "short" },   { "System.UInt16", "ushort" },
    { "System.Int32", "int" },     { "System.UInt32", "uint" },   { "System.Int64", "long" },
    { "System.UInt64", "ulong" },  { "System.Single", "float" },  { "System.Double", "double" },
    { "System.String", "string" }, { "System.Object", "object" }, { "System.Decimal", "decimal" },
};

static void
append_identifier (GString *out, const char *start, size_t length, bool uses_keywords)
{
    for (size_t i = 0; uses_keywords && i < G_N_ELEMENTS (keywords); i++) {
        if (strlen (keywords[i][0]) == length && memcmp (keywords[i][0], start, length) == 0) {
            g_string_append (out, keywords[i][1]);
            return;
        }
    }
    /* A name that ends in a dot encloses a compiler-generated type, such as Cart.<Load>c__AnonStorey0. */
    const char *last = start + length;
    while (last > start && (last == start + length || !strchr (".+/", last[-1])))
        last--;
    g_string_append_len (out, last, start + length - last);
}

static void
append_shortened (GString *out, const char *name, bool uses_keywords)
{
    while (*name) {
        size_t length = strcspn (name, "<>[], ");
        append_identifier (out, name, length, uses_keywords);
        name += length;
        if (*name)
            g_string_append_c (out, *name++);
    }
}

void
perfc_append_short_type_name (GString *out, const char *name)
{
    append_shortened (out, name, true);
}

static bool
is_short_match (const char *name, const char *query)
{
    g_autoptr (GString) with_keywords = g_string_new (nullptr), without_keywords = g_string_new (nullptr);
    append_shortened (with_keywords, name, true);
    append_shortened (without_keywords, name, false);
    size_t prefix_length = strlen (name) - strlen (query);
    return strcmp (with_keywords->str, query) == 0 || strcmp (without_keywords->str, query) == 0 ||
           (g_str_has_suffix (name, query) && prefix_length > 0 && name[prefix_length - 1] == '.' &&
            !memchr (name, '<', prefix_length));
}

bool *
perfc_match_type_names (const GPtrArray *names, const char *query)
{
    /* Reflection writes a nested type with "+", and people put a space after a comma. */
    g_autoptr (GString) normalized = g_string_new (query);
    g_string_replace (normalized, "+", ".", 0);
    g_string_replace (normalized, " ", "", 0);
    bool *matches = g_new0 (bool, names->len + 1);
    guint index;
    if (g_ptr_array_find_with_equal_func ((GPtrArray *) names, query, g_str_equal, &index))
        matches[index] = true;
    else
        for (guint i = 0; i < names->len; i++)
            matches[i] = strcmp (names->pdata[i], normalized->str) == 0 ||
                         is_short_match (names->pdata[i], normalized->str);
    return matches;
}
