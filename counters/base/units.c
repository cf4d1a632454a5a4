#include "counters/base/units.h"

#include <string.h>

static PerfcLabel
grouped (int64_t value)
{
    PerfcLabel label = { "" };
    char digits[24];
    int length = g_snprintf (digits, sizeof digits, "%" G_GINT64_FORMAT, value), at = 0;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0 && digits[i - 1] != '-')
            label.text[at++] = ',';
        label.text[at++] = digits[i];
    }
    return label;
}

static PerfcLabel
three_digits (double value, const char *suffix)
{
    PerfcLabel label;
    double size = ABS (value);
    g_ascii_formatd (label.text, sizeof label.text,
                     size < 9.995   ? "%.2f"
                     : size < 99.95 ? "%.1f"
                                    : "%.0f",
                     value);
    g_strlcat (label.text, suffix, sizeof label.text);
    return label;
}

static PerfcLabel
whole (int64_t value, const char *suffix)
{
    PerfcLabel label;
    g_snprintf (label.text, sizeof label.text, "%" G_GINT64_FORMAT "%s", value, suffix);
    return label;
}

/* @suffixes go up by thousands, and end with null. */
static PerfcLabel
scaled (int64_t value, const char *const *suffixes)
{
    if (ABS (value) < 1000)
        return whole (value, suffixes[0]);
    double amount = (double) value;
    for (; ABS (amount) >= 999.5 && suffixes[1]; suffixes++)
        amount /= 1000;
    return three_digits (amount, suffixes[0]);
}

static PerfcLabel
duration (int64_t ns)
{
    static const char *const suffixes[] = { " ns", " us", " ms", " s", nullptr };
    double minutes = (double) ns / (60.0 * PERFC_SECOND);
    if (ABS (minutes) < 10)
        return scaled (ns, suffixes);
    return ABS (minutes) < 120 ? three_digits (minutes, " min") : three_digits (minutes / 60, " h");
}

PerfcLabel
perfc_label (int64_t value, PerfcUnit unit)
{
    static const char *const byte_suffixes[] = { " B", " kB", " MB", " GB", " TB", " PB", nullptr };
    if (!perfc_is_known (value))
        return (PerfcLabel){ "-" };
    switch (unit) {
    case PERFC_UNIT_BYTES:
        return scaled (value, byte_suffixes);
    case PERFC_UNIT_NS:
        return duration (value);
    case PERFC_UNIT_PERCENT:
        return whole (value, "%");
    case PERFC_UNIT_ID:
        return whole (value, "");
    default:
        return grouped (value);
    }
}

PerfcLabel
perfc_percentage (int64_t part, int64_t whole_amount)
{
    if (!perfc_is_known (part) || whole_amount <= 0)
        return perfc_count (PERFC_UNKNOWN);
    return three_digits (100.0 * (double) part / (double) whole_amount, "%");
}

int64_t
perfc_per_second (int64_t amount, int64_t ns)
{
    if (amount < 0 || ns <= 0)
        return PERFC_UNKNOWN;
    double rate = (double) amount * PERFC_SECOND / (double) ns + 0.5;
    return rate < (double) INT64_MAX ? (int64_t) rate : PERFC_UNKNOWN;
}
