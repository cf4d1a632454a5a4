#include "counters/model/block.h"
#include "tests/unit/suite.h"

constexpr int64_t GIB = INT64_C (1) << 30;

static MonoPerfCounters block;

static uint32_t
as_performance_counter_reads (PerfcField field, int64_t value)
{
    perfc_block_show (&block, field, value);
    return (uint32_t) perfc_block_get (&block, field);
}

START_TEST (each_field_has_its_own_place_and_width)
{
    for (PerfcField field = 0; field < PERFC_N_FIELDS; field++)
        perfc_block_set (&block, field, -8 * GIB - field - 1);
    MonoPerfCounters copy;
    perfc_block_copy (&copy, &block);
    for (PerfcField field = 0; field < PERFC_N_FIELDS; field++)
        ck_assert_int_eq (perfc_block_get (&copy, field),
                          (perfc_fields[field].bits == 64 ? -8 * GIB : 0) - field - 1);
    ck_assert_int_eq (copy.gc_lossize, -PERFC_FIELD_gc_lossize - 1);
}
END_TEST

START_TEST (a_size_that_is_shown_stops_below_4_gib)
{
    ck_assert_uint_eq (as_performance_counter_reads (PERFC_FIELD_gc_lossize, 3 * GIB), 3 * GIB);
    ck_assert_uint_eq (as_performance_counter_reads (PERFC_FIELD_gc_lossize, 4 * GIB), UINT32_MAX);
    ck_assert_uint_eq (as_performance_counter_reads (PERFC_FIELD_gc_total_bytes, 5 * GIB), UINT32_MAX);
}
END_TEST

START_TEST (a_total_that_is_shown_wraps_and_keeps_its_rate)
{
    uint32_t before = as_performance_counter_reads (PERFC_FIELD_gc_allocated, 8 * GIB - 300);
    uint32_t after = as_performance_counter_reads (PERFC_FIELD_gc_allocated, 8 * GIB + 700);
    ck_assert_uint_eq (after, 700);
    ck_assert_uint_eq ((uint32_t) (after - before), 1000);
}
END_TEST

START_TEST (an_unknown_value_is_not_shown)
{
    perfc_block_show (&block, PERFC_FIELD_gc_lossize, 5);
    ck_assert_uint_eq (as_performance_counter_reads (PERFC_FIELD_gc_lossize, PERFC_UNKNOWN), 5);
}
END_TEST

START_TEST (a_report_keeps_to_the_signed_width)
{
    ck_assert_int_eq (perfc_block_report (PERFC_FIELD_gc_lossize, false, nullptr, INT32_MAX - 1),
                      INT32_MAX - 1);
    ck_assert_int_eq (perfc_block_report (PERFC_FIELD_gc_lossize, false, nullptr, 5 * GIB), INT32_MAX);
    ck_assert_int_eq (perfc_block_report (PERFC_FIELD_gc_allocated, false, nullptr, 2 * GIB), INT32_MIN);
    ck_assert_int_eq (perfc_block_report (PERFC_FIELD_gc_allocated, false, nullptr, 4 * GIB + 9), 9);
    ck_assert_int_eq (perfc_block_report (PERFC_FIELD_gc_total_bytes, false, nullptr, 5 * GIB), 5 * GIB);
    ck_assert_int_eq (perfc_block_report (PERFC_FIELD_gc_lossize, false, nullptr, PERFC_UNKNOWN),
                      PERFC_UNKNOWN);
}
END_TEST

START_TEST (a_report_takes_from_mono_only_what_mono_writes)
{
    block = (MonoPerfCounters){ .jit_methods = 7, .gc_induced = 7, .gc_lossize = 7, .remoting_calls = 7 };
    ck_assert_int_eq (perfc_block_report (PERFC_FIELD_jit_methods, false, &block, 1), 7);
    ck_assert_int_eq (perfc_block_report (PERFC_FIELD_jit_methods, false, nullptr, 1), 1);
    ck_assert_int_eq (perfc_block_report (PERFC_FIELD_gc_induced, true, &block, 1), 7);
    ck_assert_int_eq (perfc_block_report (PERFC_FIELD_gc_induced, false, &block, 1), 1);
    ck_assert_int_eq (perfc_block_report (PERFC_FIELD_gc_lossize, true, &block, 1), 1);
    ck_assert_int_eq (perfc_block_report (PERFC_FIELD_remoting_calls, false, &block, PERFC_UNKNOWN),
                      PERFC_UNKNOWN);
}
END_TEST

PERFC_SUITE ("block", each_field_has_its_own_place_and_width, a_size_that_is_shown_stops_below_4_gib,
             a_total_that_is_shown_wraps_and_keeps_its_rate, an_unknown_value_is_not_shown,
             a_report_keeps_to_the_signed_width, a_report_takes_from_mono_only_what_mono_writes)
