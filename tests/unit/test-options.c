#include "mono-profiler/core/options.h"
#include "tests/unit/suite.h"

static PerfcOptions options;

static void
parse (const char *description)
{
    g_autoptr (GPtrArray) problems = perfc_options_parse (&options, description);
    ck_assert_msg (problems->len == 0, "%s", (const char *) problems->pdata[0]);
}

START_TEST (no_options_leave_the_defaults)
{
    static const char *const descriptions[] = { nullptr, "perfc", "perfc:", "perfc: , ," };
    for (size_t i = 0; i < G_N_ELEMENTS (descriptions); i++)
        parse (descriptions[i]);
    ck_assert (!options.out && !options.name && !options.interval_ns &&
               !options.profile_levels[PERFC_PROFILE_CPU] && !options.profile_levels[PERFC_PROFILE_ALLOC]);
    ck_assert_int_eq (options.summary, PERFC_SUMMARY_DEFAULT);
}
END_TEST

START_TEST (values_are_taken_as_people_type_them)
{
    parse ("perfc: out = my files/a=b:%p.json ,name=Gr\u00f6\u00dfe,interval=0.5s,summary,cpu,alloc,help\r\n");
    ck_assert_str_eq (options.out, "my files/a=b:%p.json");
    ck_assert_str_eq (options.name, "Gr\u00f6\u00dfe");
    ck_assert_int_eq (options.interval_ns, 500 * PERFC_MS);
    ck_assert_int_eq (options.profile_levels[PERFC_PROFILE_CPU], PERFC_DEFAULT_HZ);
    ck_assert (options.summary == PERFC_SUMMARY_ON && options.profile_levels[PERFC_PROFILE_ALLOC] &&
               options.help);
}
END_TEST

START_TEST (options_add_up_and_the_last_wins)
{
    parse ("perfc:out=first,name=kept,summary,cpu=10");
    parse ("perfc:out=second,quiet");
    ck_assert_str_eq (options.out, "second");
    ck_assert_str_eq (options.name, "kept");
    ck_assert (options.summary == PERFC_SUMMARY_OFF && options.profile_levels[PERFC_PROFILE_CPU] == 10);
}
END_TEST

START_TEST (a_wrong_option_is_named_and_changes_nothing)
{
    static const char *const wrong[] = { "nonsense",     "=",
                                         "out",          "out=",
                                         "quiet=yes",    "interval",
                                         "interval=",    "interval=0",
                                         "interval=-1",  "interval=nan",
                                         "interval=1e9", "interval=5ms",
                                         "cpu=",         "cpu=0",
                                         "cpu=1.5",      "cpu=99999999999999999999" };
    for (size_t i = 0; i < G_N_ELEMENTS (wrong); i++) {
        g_autofree char *description = g_strdup_printf ("perfc:out=a,interval=2,%s,name=%zu", wrong[i], i);
        g_autofree char *quoted = g_strdup_printf ("\"%s\"", wrong[i]);
        g_autoptr (GPtrArray) problems = perfc_options_parse (&options, description);
        ck_assert_msg (problems->len == 1 && strstr (problems->pdata[0], quoted), "%s", wrong[i]);
        ck_assert_str_eq (options.out, "a");
        ck_assert_uint_eq (g_ascii_strtoull (options.name, nullptr, 10), i);
        ck_assert (options.interval_ns == 2 * PERFC_SECOND && !options.profile_levels[PERFC_PROFILE_CPU] &&
                   !options.summary);
    }
}
END_TEST

PERFC_SUITE ("options", no_options_leave_the_defaults, values_are_taken_as_people_type_them,
             options_add_up_and_the_last_wins, a_wrong_option_is_named_and_changes_nothing)
