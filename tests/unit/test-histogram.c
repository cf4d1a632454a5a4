#include <math.h>
#include <stdlib.h>

#include "counters/model/histogram.h"
#include "tests/unit/suite.h"

static PerfcHistogram histogram;

static int
ascending (const void *a, const void *b)
{
    return (*(const int64_t *) a > *(const int64_t *) b) - (*(const int64_t *) a < *(const int64_t *) b);
}

static void
check_against_sorting (int64_t *values, int count)
{
    int64_t total = 0;
    histogram = (PerfcHistogram){};
    for (int i = 0; i < count; i++) {
        perfc_histogram_add (&histogram, values[i]);
        total += values[i];
    }
    qsort (values, (size_t) count, sizeof *values, ascending);
    ck_assert_int_eq (histogram.count, count);
    ck_assert_int_eq (histogram.total_ns, total);
    ck_assert_int_eq (histogram.min_ns, values[0]);
    ck_assert_int_eq (histogram.max_ns, values[count - 1]);
    for (int percent = 1; percent <= 100; percent++) {
        int rank = (count * percent + 99) / 100;
        double truth = (double) values[rank - 1];
        ck_assert_double_eq_tol ((double) perfc_histogram_percentile (&histogram, percent), truth,
                                 truth * 0.016);
    }
}

START_TEST (percentiles_are_near_those_of_the_sorted_values)
{
    static const double ranges[][2] = { { 1e3, 5e11 }, { 1e3, 3e3 }, { 4e4, 5e4 }, { 1e6, 1e9 } };
    static const int counts[] = { 1, 2, 3, 99, 100, 101, 5000 };
    static int64_t values[5000];
    g_autoptr (GRand) dice = g_rand_new_with_seed (1);
    for (size_t range = 0; range < G_N_ELEMENTS (ranges); range++) {
        for (size_t i = 0; i < G_N_ELEMENTS (counts); i++) {
            for (int n = 0; n < counts[i]; n++)
                values[n] =
                    (int64_t) exp (g_rand_double_range (dice, log (ranges[range][0]), log (ranges[range][1])));
            check_against_sorting (values, counts[i]);
        }
    }
}
END_TEST

START_TEST (one_long_pause_in_a_hundred_is_the_maximum_alone)
{
    for (int i = 0; i < 99; i++)
        perfc_histogram_add (&histogram, 50 * PERFC_US);
    perfc_histogram_add (&histogram, PERFC_SECOND);
    ck_assert_int_lt (perfc_histogram_percentile (&histogram, 99), 51 * PERFC_US);
    ck_assert_int_eq (perfc_histogram_percentile (&histogram, 100), PERFC_SECOND);
}
END_TEST

START_TEST (buckets_leave_no_gap)
{
    ck_assert_int_eq (perfc_histogram_bucket_start (0), 0);
    for (int bucket = 0; bucket < PERFC_N_BUCKETS; bucket++) {
        ck_assert_int_eq (perfc_histogram_bucket (perfc_histogram_bucket_start (bucket)), bucket);
        ck_assert_int_eq (perfc_histogram_bucket (perfc_histogram_bucket_start (bucket + 1) - 1), bucket);
    }
}
END_TEST

START_TEST (values_beyond_the_ends_are_kept)
{
    ck_assert_int_eq (perfc_histogram_percentile (&histogram, 50), PERFC_UNKNOWN);
    ck_assert_int_eq (perfc_histogram_bucket (-1), 0);
    ck_assert_int_eq (perfc_histogram_bucket (INT64_MAX), PERFC_N_BUCKETS - 1);
    for (int i = 0; i < 3; i++)
        perfc_histogram_add (&histogram, 3600 * PERFC_SECOND);
    ck_assert_int_eq (perfc_histogram_percentile (&histogram, 50), 3600 * PERFC_SECOND);
}
END_TEST

PERFC_SUITE ("histogram", percentiles_are_near_those_of_the_sorted_values,
             one_long_pause_in_a_hundred_is_the_maximum_alone, buckets_leave_no_gap,
             values_beyond_the_ends_are_kept)
