#include "cli/base/amount.h"

#include <math.h>
#include <string.h>

#include "counters/base/file.h"

constexpr int64_t LEAST_NS = 10 * PERFC_MS;
constexpr int64_t MOST_NS = 86400 * PERFC_SECOND;
constexpr double LARGEST = 9e15; /* A double holds every whole number up to this. */

static const struct {
    PerfcUnit unit;
    const char *suffix; /* folded */
    double factor;
} suffixes[] = {
    { PERFC_UNIT_BYTES, "b", 1 },        { PERFC_UNIT_BYTES, "bytes", 1 },
    { PERFC_UNIT_BYTES, "kb", 1e3 },     { PERFC_UNIT_BYTES, "mb", 1e6 },
    { PERFC_UNIT_BYTES, "gb", 1e9 },     { PERFC_UNIT_BYTES, "tb", 1e12 },
    { PERFC_UNIT_BYTES, "kib", 0x1p10 }, { PERFC_UNIT_BYTES, "mib", 0x1p20 },
    { PERFC_UNIT_BYTES, "gib", 0x1p30 }, { PERFC_UNIT_BYTES, "tib", 0x1p40 },
    { PERFC_UNIT_NS, "ns", 1 },          { PERFC_UNIT_NS, "us", 1e3 },
    { PERFC_UNIT_NS, "\u03bcs", 1e3 },   { PERFC_UNIT_NS, "ms", 1e6 },
    { PERFC_UNIT_NS, "s", 1e9 },         { PERFC_UNIT_NS, "sec", 1e9 },
    { PERFC_UNIT_NS, "min", 60e9 },      { PERFC_UNIT_NS, "h", 3600e9 },
    { PERFC_UNIT_PERCENT, "%", 1 },
};

static bool
refuse (const char *text, PerfcUnit unit, GError **error)
{
    static const char *const expected[] = {
        [PERFC_UNIT_COUNT] = "a count, such as 0 or 12,000",
        [PERFC_UNIT_BYTES] = "a size, such as 10MB or 1.5 GiB (units: B, kB, MB, GB, TB, KiB, MiB, GiB, TiB)",
        [PERFC_UNIT_NS] = "a time, such as 5ms or 1.5 s (units: ns, us, ms, s, min, h)",
        [PERFC_UNIT_PERCENT] = "a percentage, such as 2% or 0.5%",
        [PERFC_UNIT_ID] = "a number",
    };
    return perfc_fail (error, PERFC_ERROR_USAGE, "\"%s\" is not %s", text, expected[unit]);
}

/* NAN if @suffix is not one of @unit's. */
static double
factor_of (const char *suffix, PerfcUnit unit)
{
    for (size_t i = 0; i < G_N_ELEMENTS (suffixes); i++)
        if (suffixes[i].unit == unit && strcmp (suffixes[i].suffix, suffix) == 0)
            return suffixes[i].factor;
    return *suffix ? NAN : 1;
}

/* Digits may be grouped in threes, as perfc prints them. Any other comma could be a decimal one, and is
 * refused. */
static bool
parse (const char *text, PerfcUnit unit, double *value, GError **error)
{
    /* This turns no-break spaces into plain ones, and the micro sign into mu. */
    g_autofree char *plain =
        g_utf8_validate (text, -1, nullptr) ? g_utf8_normalize (text, -1, G_NORMALIZE_NFKC) : g_strdup ("");
    g_autofree char *folded = g_strstrip (g_ascii_strdown (plain, -1));
    g_autoptr (GRegex) form = g_regex_new (
        "^((?:[1-9][0-9]{0,2}(?:[,_][0-9]{3})+|[0-9]+)(?:\\.[0-9]+)?|\\.[0-9]+)(e[+-]?[0-9]+)?\\s*(.*)$", 0, 0,
        nullptr);
    g_autoptr (GMatchInfo) match = nullptr;
    if (!g_regex_match (form, folded, 0, &match))
        return refuse (text, unit, error);

    g_autofree char *grouped = g_match_info_expand_references (match, "\\1\\2", nullptr);
    g_autofree char *suffix = g_match_info_fetch (match, 3);
    g_auto (GStrv) groups = g_strsplit_set (grouped, ",_", -1);
    g_autofree char *number = g_strjoinv (nullptr, groups);
    *value = g_ascii_strtod (number, nullptr) * factor_of (suffix, unit);
    /* "10.000" things are ten thousand in much of the world. */
    if (isnan (*value) ||
        (unit != PERFC_UNIT_PERCENT && !*suffix && strchr (number, '.') && !strchr (number, 'e')))
        return refuse (text, unit, error);
    return *value <= LARGEST || perfc_fail (error, PERFC_ERROR_USAGE, "\"%s\" is too large", text);
}

bool
perfc_amount_parse (const char *text, PerfcUnit unit, int64_t *amount, GError **error)
{
    double value = 0;
    if (!parse (text, unit, &value, error))
        return false;
    *amount = llround (value);
    return true;
}

bool
perfc_share_parse (const char *text, double *share, GError **error)
{
    if (!parse (text, PERFC_UNIT_PERCENT, share, error))
        return false;
    *share /= 100;
    return true;
}

bool
perfc_seconds_parse (const char *option, const char *text, int64_t *ns, GError **error)
{
    if (!text)
        return true;
    g_autofree char *bare = g_strchomp (g_strdup (text));
    g_autofree char *whole =
        g_strconcat (bare, *bare && g_ascii_isdigit (bare[strlen (bare) - 1]) ? "s" : "", nullptr);
    return (perfc_amount_parse (whole, PERFC_UNIT_NS, ns, nullptr) && *ns >= LEAST_NS && *ns <= MOST_NS) ||
           perfc_fail (error, PERFC_ERROR_USAGE,
                       "%s needs a time from 10ms to 24h, such as 2 (seconds), 500ms or 5min, not \"%s\"",
                       option, text);
}
