#include "counters/model/spans.h"
#include "tests/unit/suite.h"

static PerfcSpans spans;
static const char keys[PERFC_MAX_SPANS + 1], stack[PERFC_MAX_SPANS + 1];
static int64_t start_ns;

/* Each is deeper on the stack than those that are open. */
static void
open_at (int key, int64_t now_ns)
{
    perfc_spans_open (&spans, &keys[key], &stack[PERFC_MAX_SPANS - spans.depth], now_ns);
}

static int64_t
close_at (int key, int64_t now_ns)
{
    return perfc_spans_close (&spans, &keys[key], now_ns, &start_ns);
}

START_TEST (a_span_leaves_out_those_inside_it)
{
    open_at (0, 100);
    open_at (1, 110);
    open_at (2, 130);
    ck_assert_int_eq (close_at (2, 170), 40);
    ck_assert_int_eq (close_at (1, 175), 25);
    open_at (1, 180);
    ck_assert_int_eq (close_at (1, 187), 7);
    ck_assert_int_eq (close_at (0, 200), 100 - 40 - 25 - 7);
    ck_assert_int_eq (start_ns, 100);
}
END_TEST

START_TEST (a_span_that_never_closes_belongs_to_the_one_around_it)
{
    open_at (0, 0);
    open_at (1, 10);
    open_at (2, 20);
    ck_assert_int_eq (close_at (2, 25), 5);
    ck_assert_int_eq (close_at (0, 50), 45);
    ck_assert_int_eq (close_at (1, 60), PERFC_UNKNOWN);
}
END_TEST

START_TEST (of_two_with_one_key_the_inner_closes_first)
{
    open_at (0, 0);
    open_at (0, 10);
    ck_assert_int_eq (close_at (1, 12), PERFC_UNKNOWN);
    ck_assert_int_eq (close_at (0, 13), 3);
    ck_assert_int_eq (close_at (0, 20), 17);
}
END_TEST

START_TEST (when_full_the_outermost_is_forgotten)
{
    for (int key = 0; key <= PERFC_MAX_SPANS; key++)
        open_at (key, key);
    for (int key = PERFC_MAX_SPANS; key > 0; key--)
        ck_assert_int_eq (close_at (key, 2 * PERFC_MAX_SPANS + 2 - key), 2);
    ck_assert_int_eq (close_at (0, 1000), PERFC_UNKNOWN);
}
END_TEST

START_TEST (spans_that_never_close_do_not_crowd_out_the_one_around_them)
{
    open_at (0, 0);
    for (int i = 1; i < 1000; i++)
        perfc_spans_open (&spans, &keys[1], &stack[i % 3], i);
    ck_assert_int_eq (close_at (0, 1000), 1000);
}
END_TEST

PERFC_SUITE ("spans", spans_that_never_close_do_not_crowd_out_the_one_around_them,
             a_span_leaves_out_those_inside_it, a_span_that_never_closes_belongs_to_the_one_around_it,
             of_two_with_one_key_the_inner_closes_first, when_full_the_outermost_is_forgotten)
