#include <stdlib.h>

#include "tests/unit/suite.h"

constexpr int TIMEOUT_SECONDS = 300;

static SRunner *runner;

void
perfc_suite_add (const char *name, const TTest *const *tests)
{
    TCase *test_case = tcase_create (name);
    tcase_set_timeout (test_case, TIMEOUT_SECONDS);
    for (; *tests; tests++)
        tcase_add_test (test_case, *tests);
    Suite *suite = suite_create (name);
    suite_add_tcase (suite, test_case);
    if (runner)
        srunner_add_suite (runner, suite);
    else
        runner = srunner_create (suite);
}

int
main (void)
{
    srunner_run_all (runner, CK_ENV);
    int failed = srunner_ntests_failed (runner);
    srunner_free (runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
