#include "cli/diff/method-key.h"

#include <string.h>

/* Each alternative ends in \K and the number. mcs counts in hexadecimal. */
#define GENERATED_NUMBER                                                                                       \
    "\\{lambda\\K#[0-9A-F._]*"                                                                                 \
    "|>[bcdfmsu5789]?__(?:DisplayClass|AnonStorey|AnonType|AnonymousType|async|Iterator|Finally|wrap"          \
    "|(?:am|mg)\\$cache)?\\K[0-9A-F_]++(?![a-z])"                                                              \
    "|>g__\\w+\\K\\|[0-9_]+"                                                                                   \
    "|\\{iterator\\}\\.Finally\\K[0-9A-F]+"

char *
perfc_remove_generated_numbers (const char *name)
{
    static GRegex *regex;
    if (!regex)
        regex = g_regex_new (GENERATED_NUMBER, G_REGEX_RAW, 0, nullptr);
    char *key = strchr (name, '{') || strstr (name, "__")
                    ? g_regex_replace_literal (regex, name, -1, 0, "", 0, nullptr)
                    : nullptr;
    return key ? key : g_strdup (name);
}

char *
perfc_remove_parameters (const char *name)
{
    /* A name may begin with a parenthesis, as "(dynamic) Name" does. */
    const char *start = strrchr (name, '(');
    return start && start > name && g_str_has_suffix (name, ")") ? g_strndup (name, (size_t) (start - name))
                                                                 : g_strdup (name);
}
