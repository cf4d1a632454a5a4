#include "counters/base/text.h"
#include "tests/unit/suite.h"

START_TEST (nothing_in_a_name_can_act_on_a_terminal)
{
    static const char *const cases[][2] = {
        { "List`1<T> & \"co\"", "List`1<T> & \"co\"" },
        { "Gr\u00f6\u00dfe \u6570 \U0001F600", "Gr\u00f6\u00dfe \u6570 \U0001F600" },
        { "\033[2J\r\n\t\177", "\\x1b[2J\\x0d\\x0a\\x09\\x7f" },
        { "\302\233", "\\u009b" },                        /* the one-character form of "escape, bracket" */
        { "\342\200\217\342\200\250", "\\u200f\\u2028" }, /* a direction mark, and a line separator */
        { "\377a\346\225", "\\xffa\\xe6\\x95" },
        { "\300\233\355\240\200", "\\xc0\\x9b\\xed\\xa0\\x80" }, /* an overlong escape, and a surrogate */
    };
    for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
        g_autoptr (GString) out = g_string_new (nullptr);
        perfc_text_append_safe (out, cases[i][0]);
        ck_assert_str_eq (out->str, cases[i][1]);
    }
}
END_TEST

START_TEST (a_line_stays_one_line)
{
    g_autoptr (GString) out = g_string_new (nullptr);
    perfc_text_line (out, "%s has %d", "a\nb%s", 2);
    ck_assert_str_eq (out->str, "a\\x0ab%s has 2\n");
}
END_TEST

START_TEST (columns_align_by_width_on_screen)
{
    g_autoptr (PerfcGrid) grid = perfc_grid_new ("lrl");
    g_autoptr (GString) out = g_string_new (nullptr);
    perfc_grid_add_all (grid, "\u6570\u5b57", "1", "wide", nullptr);
    perfc_grid_add_all (grid, "e\u0301", "1,000", "", nullptr);
    perfc_grid_add_all (grid, "\na", "", "escaped", nullptr);
    perfc_grid_append (grid, out, 1);
    ck_assert_str_eq (out->str, " \u6570\u5b57       1  wide\n"
                                " e\u0301      1,000\n"
                                " \\x0aa         escaped\n");
}
END_TEST

PERFC_SUITE ("text", nothing_in_a_name_can_act_on_a_terminal, a_line_stays_one_line,
             columns_align_by_width_on_screen)
