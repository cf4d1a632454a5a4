#include "cli/analysis/time-spec.h"

#include <math.h>
#include <string.h>

#include "cli/base/amount.h"
#include "counters/base/file.h"

static bool
parse_time_of_day (const char *text, int64_t *ns)
{
    if (!g_regex_match_simple ("^([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\\.[0-9]+)?)?$", text, G_REGEX_RAW,
                               0))
        return false;
    g_auto (GStrv) fields = g_strsplit (text, ":", 3);
    double seconds = g_ascii_strtod (fields[0], nullptr) * 3600 + g_ascii_strtod (fields[1], nullptr) * 60 +
                     (fields[2] ? g_ascii_strtod (fields[2], nullptr) : 0);
    *ns = llround (seconds * PERFC_SECOND);
    return true;
}

/* A bare number is in seconds. */
static bool
parse_offset (const char *text, int64_t *ns)
{
    g_autofree char *with_unit =
        g_strconcat (text, *text && g_ascii_isdigit (text[strlen (text) - 1]) ? "s" : "", nullptr);
    return perfc_amount_parse (with_unit, PERFC_UNIT_NS, ns, nullptr);
}

bool
perfc_time_spec_parse (PerfcTimeSpec *self, const char *option, const char *text, GError **error)
{
    *self = (PerfcTimeSpec){};
    if (!text)
        return true;
    g_autofree char *bare = g_strstrip (g_strdup (text));
    self->base = strchr (bare, ':') ? PERFC_TIME_OF_DAY
                 : *bare == '-'     ? PERFC_TIME_FROM_END
                                    : PERFC_TIME_FROM_START;
    return (self->base == PERFC_TIME_OF_DAY
                ? parse_time_of_day (bare, &self->ns)
                : parse_offset (bare + (*bare == '-' || *bare == '+'), &self->ns)) ||
           perfc_fail (error, PERFC_ERROR_USAGE,
                       "%s needs a time of day (20:04:40), an offset from the start (90s) or one from the end "
                       "(-10min), not \"%s\"",
                       option, text);
}

static int64_t
resolve_time_of_day (int64_t day_ns, const PerfcProcess *process, int64_t start_ns, int64_t end_ns)
{
    int64_t end_unix_ns = perfc_sum (process->start_unix_ns, perfc_excess (end_ns, process->start_ns));
    struct tm last_day;
    if (end_unix_ns < 0 || !localtime_r (&(time_t){ end_unix_ns / PERFC_SECOND }, &last_day))
        return PERFC_UNKNOWN;
    int seconds = (int) (day_ns / PERFC_SECOND);
    int64_t best_ns = PERFC_UNKNOWN, best_distance_ns = INT64_MAX;
    for (int day = 1; day >= -1; day--) {
        struct tm local = { .tm_year = last_day.tm_year,
                            .tm_mon = last_day.tm_mon,
                            .tm_mday = last_day.tm_mday + day,
                            .tm_hour = seconds / 3600,
                            .tm_min = seconds / 60 % 60,
                            .tm_sec = seconds % 60,
                            .tm_isdst = -1 };
        int64_t after_end_ns = (mktime (&local) - end_unix_ns / PERFC_SECOND) * PERFC_SECOND +
                               day_ns % PERFC_SECOND - end_unix_ns % PERFC_SECOND;
        int64_t distance_ns = MAX (0, MAX (after_end_ns, -after_end_ns - perfc_excess (end_ns, start_ns)));
        if (distance_ns < best_distance_ns) {
            best_distance_ns = distance_ns;
            best_ns = MAX (perfc_sum (end_ns, after_end_ns), 0);
        }
    }
    return best_ns;
}

int64_t
perfc_time_spec_resolve (PerfcTimeSpec self, const PerfcProcess *process, int64_t start_ns, int64_t end_ns)
{
    return self.base == PERFC_TIME_FROM_START ? perfc_sum (process->start_ns, self.ns)
           : self.base == PERFC_TIME_FROM_END ? perfc_excess (end_ns, self.ns)
                                              : resolve_time_of_day (self.ns, process, start_ns, end_ns);
}
