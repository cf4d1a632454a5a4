#include "counters/base/units.h"
#include "tests/unit/suite.h"

START_TEST (figures_read_as_people_write_them)
{
    static const struct {
        int64_t value;
        PerfcUnit unit;
        const char *text;
    } cases[] = {
        { 0, PERFC_UNIT_COUNT, "0" },
        { 1000, PERFC_UNIT_COUNT, "1,000" },
        { -123456, PERFC_UNIT_COUNT, "-123,456" },
        { -INT64_MAX, PERFC_UNIT_COUNT, "-9,223,372,036,854,775,807" },
        { 123456, PERFC_UNIT_ID, "123456" },
        { 7, PERFC_UNIT_PERCENT, "7%" },
        { 999, PERFC_UNIT_BYTES, "999 B" },
        { 1000, PERFC_UNIT_BYTES, "1.00 kB" },
        { 9996, PERFC_UNIT_BYTES, "10.0 kB" },
        { 99960, PERFC_UNIT_BYTES, "100 kB" },
        { 999499, PERFC_UNIT_BYTES, "999 kB" },
        { 999500, PERFC_UNIT_BYTES, "1.00 MB" },
        { -12400000, PERFC_UNIT_BYTES, "-12.4 MB" },
        { INT64_MAX, PERFC_UNIT_BYTES, "9223 PB" },
        { 12, PERFC_UNIT_NS, "12 ns" },
        { 3100 * PERFC_US, PERFC_UNIT_NS, "3.10 ms" },
        { 599 * PERFC_SECOND, PERFC_UNIT_NS, "599 s" },
        { 600 * PERFC_SECOND, PERFC_UNIT_NS, "10.0 min" },
        { 7200 * PERFC_SECOND, PERFC_UNIT_NS, "2.00 h" },
        { INT64_MAX, PERFC_UNIT_NS, "2562048 h" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
        PerfcLabel label = perfc_label (cases[i].value, cases[i].unit),
                   unknown = perfc_label (PERFC_UNKNOWN, cases[i].unit);
        ck_assert_str_eq (label.text, cases[i].text);
        ck_assert_str_eq (unknown.text, "-");
    }
}
END_TEST

START_TEST (a_share_of_nothing_is_unknown)
{
    PerfcLabel third = perfc_percentage (1, 3), of_nothing = perfc_percentage (1, 0),
               unknown = perfc_percentage (PERFC_UNKNOWN, 3);
    ck_assert_str_eq (third.text, "33.3%");
    ck_assert_str_eq (of_nothing.text, "-");
    ck_assert_str_eq (unknown.text, "-");
}
END_TEST

START_TEST (a_rate_is_rounded_or_unknown)
{
    ck_assert_int_eq (perfc_per_second (5, 3 * PERFC_SECOND), 2);
    ck_assert_int_eq (perfc_per_second (INT64_C (1) << 50, PERFC_SECOND), INT64_C (1) << 50);
    ck_assert_int_eq (perfc_per_second (5, 0), PERFC_UNKNOWN);
    ck_assert_int_eq (perfc_per_second (PERFC_UNKNOWN, 1), PERFC_UNKNOWN);
    ck_assert_int_eq (perfc_per_second (INT64_MAX, 1), PERFC_UNKNOWN);
}
END_TEST

START_TEST (sums_and_differences_keep_unknown_apart)
{
    ck_assert_int_eq (perfc_sum (2, 3), 5);
    ck_assert_int_eq (perfc_sum (2, PERFC_UNKNOWN), PERFC_UNKNOWN);
    ck_assert_int_eq (perfc_sum (INT64_MAX, 2), PERFC_UNKNOWN);
    ck_assert_int_eq (perfc_excess (2, 3), 0);
    ck_assert_int_eq (perfc_excess (3, PERFC_UNKNOWN), PERFC_UNKNOWN);
}
END_TEST

PERFC_SUITE ("units", figures_read_as_people_write_them, a_share_of_nothing_is_unknown,
             a_rate_is_rounded_or_unknown, sums_and_differences_keep_unknown_apart)
