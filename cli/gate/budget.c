#include "cli/gate/budget.h"

#include <string.h>

#include "cli/base/amount.h"
#include "counters/base/file.h"

constexpr size_t SIZE_LIMIT = (size_t) 1 << 20;
#define PHASE_GROUP "phase "

constexpr int MAX_RULES = 1000;

static const char *const operators[] = { "<=", ">=", "<", ">" }; /* by PerfcRuleKind */

const char *
perfc_rule_operator (const PerfcRule *rule)
{
    return operators[rule->kind];
}

static void
rule_free (PerfcRule *rule)
{
    perfc_figure_clear (&rule->figure);
    g_free (rule);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcRule, rule_free)

GPtrArray *
perfc_budget_new (void)
{
    return g_ptr_array_new_with_free_func ((GDestroyNotify) rule_free);
}

/* "2%", "+64kB", "2% or 64kB", or "off". */
static bool
parse_tolerance (PerfcRule *rule, const char *text, GError **error)
{
    if (rule->kind != PERFC_RULE_AT_MOST)
        return perfc_fail (error, PERFC_ERROR_USAGE,
                           "a tolerance is the most that a metric may grow, so it needs \"<=\"");
    rule->kind = g_ascii_strcasecmp (text, "off") == 0 ? PERFC_RULE_OFF : PERFC_RULE_TOLERANCE;
    if (rule->kind == PERFC_RULE_OFF)
        return true;
    g_auto (GStrv) parts = g_regex_split_simple ("\\s+or\\s+", text, G_REGEX_CASELESS, 0);
    guint count = g_strv_length (parts);
    if (count > 2 || (count == 2 && g_str_has_suffix (parts[0], "%") == g_str_has_suffix (parts[1], "%")))
        return perfc_fail (error, PERFC_ERROR_USAGE, "a tolerance has at most one percentage and one amount");
    for (char **part = parts; *part; part++) {
        const char *size = *part + (**part == '+');
        if (!(g_str_has_suffix (size, "%")
                  ? perfc_share_parse (size, &rule->share, error)
                  : perfc_amount_parse (size, rule->figure.unit, &rule->amount, error)))
            return false;
    }
    return true;
}

static bool
reads_as_tolerance (const char *value, PerfcUnit unit)
{
    return *value == '+' || g_ascii_strcasecmp (value, "off") == 0 ||
           (unit != PERFC_UNIT_PERCENT && strchr (value, '%'));
}

static bool
add_rule (GPtrArray *budget, const char *name, PerfcRuleKind kind, const char *value, bool is_tolerance,
          GError **error)
{
    if (budget->len >= MAX_RULES)
        return perfc_fail (error, PERFC_ERROR_USAGE, "there are more than the limit of %d rules", MAX_RULES);
    if (!g_utf8_validate (name, -1, nullptr) || !g_utf8_validate (value, -1, nullptr))
        return perfc_fail (error, PERFC_ERROR_USAGE, "it is not UTF-8");
    g_autoptr (PerfcRule) rule = g_new0 (PerfcRule, 1);
    g_autofree char *text = g_strstrip (g_strdup (value));
    rule->kind = kind;
    if (!perfc_figure_parse (&rule->figure, name, error))
        return false;
    if (!*text)
        return perfc_fail (error, PERFC_ERROR_USAGE, "the value is missing");
    if (!(is_tolerance || reads_as_tolerance (text, rule->figure.unit)
              ? parse_tolerance (rule, text, error)
              : perfc_amount_parse (text, rule->figure.unit, &rule->amount, error)))
        return false;
    g_ptr_array_add (budget, g_steal_pointer (&rule));
    return true;
}

bool
perfc_budget_add_limit (GPtrArray *budget, const char *text, GError **error)
{
    const char *colon = strrchr (text, ':'), *sign = strpbrk (colon ? colon : text, "<>");
    if (!sign)
        return perfc_fail (
            error, PERFC_ERROR_USAGE,
            "--limit \"%s\" has no \"<=\"; write it in quotes, as in --limit 'gc.pause.max_ns<=5ms'", text);
    PerfcRuleKind kind = PERFC_RULE_AT_MOST;
    while (kind < PERFC_RULE_ABOVE && !g_str_has_prefix (sign, operators[kind]))
        kind++;
    g_autofree char *name = g_strndup (text, (size_t) (sign - text));
    if (add_rule (budget, name, kind, sign + strlen (operators[kind]), false, error))
        return true;
    g_prefix_error (error, "--limit \"%s\": ", text);
    return false;
}

/* GKeyFile splits a line at its "=", so "NAME <= VALUE" comes as the key "NAME <". */
static bool
add_entry (GPtrArray *budget, const char *phase, const char *key, char *value, bool is_tolerance,
           GError **error)
{
    g_autofree char *name = phase ? g_strconcat (phase, ":", key, nullptr) : g_strdup (key);
    bool at_least = g_str_has_suffix (name, ">");
    if (at_least || g_str_has_suffix (name, "<"))
        name[strlen (name) - 1] = '\0';
    value[strcspn (value, "#;")] = '\0';
    return add_rule (budget, name, at_least ? PERFC_RULE_AT_LEAST : PERFC_RULE_AT_MOST,
                     g_strdelimit (value, "\"'", ' '), is_tolerance, error);
}

static bool
add_group (GPtrArray *budget, GKeyFile *file, const char *group, GError **error)
{
    g_autofree char *title = g_strstrip (g_strdup (group));
    bool is_tolerance = g_ascii_strcasecmp (title, "tolerances") == 0;
    const char *phase = g_ascii_strncasecmp (title, PHASE_GROUP, strlen (PHASE_GROUP)) == 0
                            ? title + strlen (PHASE_GROUP)
                            : nullptr;
    if (!phase && !is_tolerance && g_ascii_strcasecmp (title, "limits") != 0)
        return perfc_fail (error, PERFC_ERROR_USAGE,
                           "there is no group [%s]; the groups are [limits], [tolerances] and [phase NAME]",
                           group);

    g_auto (GStrv) keys = g_key_file_get_keys (file, group, nullptr, nullptr);
    for (char **key = keys; *key; key++) {
        g_autofree char *value = g_key_file_get_value (file, group, *key, nullptr);
        if (g_strv_contains ((const char *const *) key + 1, *key))
            return perfc_fail (error, PERFC_ERROR_USAGE, "[%s] has \"%s\" twice", group, *key);
        if (!add_entry (budget, phase, *key, value, is_tolerance, error)) {
            g_prefix_error (error, "[%s] %s: ", group, *key);
            return false;
        }
    }
    return true;
}

/* GKeyFile knows neither a lone CR nor the ";" that starts a comment in other INI files. */
static char *
plain_lines (const char *data, size_t length)
{
    char *text = g_strdelimit (g_strndup (length ? data : "", length), "\r", '\n');
    for (char *line = text; *line; line += strcspn (line, "\n")) {
        line += strspn (line, " \t\n");
        if (*line == ';')
            *line = '#';
    }
    return text;
}

bool
perfc_budget_add_data (GPtrArray *budget, const char *data, size_t length, GError **error)
{
    if (memchr (data, '\0', length))
        return perfc_fail (error, PERFC_ERROR_USAGE, "it is not UTF-8 text; save it as UTF-8");
    g_autofree char *text = plain_lines (data, length);
    g_autoptr (GKeyFile) file = g_key_file_new ();
    g_autoptr (GError) problem = nullptr;
    /* Without the flag, a key that ends in brackets would be dropped in silence. */
    if (!g_key_file_load_from_data (file, text, length, G_KEY_FILE_KEEP_TRANSLATIONS, &problem))
        return perfc_fail (error, PERFC_ERROR_USAGE,
                           "%s; a budget has lines such as \"gc.pause.max_ns = 5ms\" under [limits]",
                           problem->message);
    guint n_before = budget->len;
    g_auto (GStrv) groups = g_key_file_get_groups (file, nullptr);
    for (char **group = groups; *group; group++)
        if (!add_group (budget, file, *group, error))
            return false;
    return budget->len > n_before || perfc_fail (error, PERFC_ERROR_USAGE, "it sets no limit and no tolerance");
}

bool
perfc_budget_add_file (GPtrArray *budget, const char *path, GError **error)
{
    g_autoptr (GString) text = perfc_file_read (path, SIZE_LIMIT, error);
    if (!text)
        return false;
    if (perfc_budget_add_data (budget, text->str, text->len, error))
        return true;
    g_prefix_error (error, "%s: ", path);
    return false;
}
