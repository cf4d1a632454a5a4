#include "counters/model/call-filter.h"

#include <string.h>

const char *
perfc_call_filter_validate_term (const char *term)
{
    if (strchr (term, '('))
        return "selects all overloads of a method, so it takes no parameter list";
    /* Mono splits MONO_ENV_OPTIONS at whitespace, and interprets quotes and backslashes in it. */
    if (term[*term == '-'] == '\0' || strpbrk (term, " \t\r\n\f\v\"'\\") ||
        !g_utf8_validate (term, -1, nullptr))
        return "needs the name of an assembly, namespace, type or method, with no space, quote or backslash";
    return nullptr;
}

static bool
match_assembly_name (const char *term, const char *assembly_name)
{
    size_t length = strlen (assembly_name);
    return g_ascii_strncasecmp (term, assembly_name, length) == 0 &&
           (term[length] == '\0' || g_ascii_strcasecmp (term + length, ".dll") == 0 ||
            g_ascii_strcasecmp (term + length, ".exe") == 0);
}

bool
perfc_call_filter_match_term (const char *term, const PerfcCallCandidate *candidate)
{
    term += *term == '-';
    if (strcmp (term, "all") == 0 || match_assembly_name (term, candidate->assembly_name))
        return true;
    const char *name = candidate->method_name;
    for (; *term; term++, name++) {
        if (*name == '<' && (*term == '.' || *term == '+') && strchr (name, '>'))
            name = strchr (name, '>') + 1; /* A term may omit type parameters. */
        if (*name != *term)
            return false;
    }
    /* strchr also finds the terminator, which accepts the whole name. */
    return strchr (".+<", *name) != nullptr;
}

bool
perfc_call_filter_match (const char *const *terms, const PerfcCallCandidate *candidate)
{
    bool has_including_term = false, is_included = false;
    for (; *terms; terms++) {
        bool matches = perfc_call_filter_match_term (*terms, candidate);
        if (**terms == '-' && matches)
            return false;
        has_including_term |= **terms != '-';
        is_included |= matches;
    }
    return has_including_term ? is_included : !candidate->is_framework;
}
