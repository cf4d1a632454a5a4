#include "counters/model/history.h"
#include "tests/unit/suite.h"

constexpr int64_t TICK_NS = 250 * PERFC_MS;

static PerfcHistory history;

static int64_t
time_at (int64_t position)
{
    return history.samples[position].values[0];
}

static void
add_at (int64_t ns)
{
    perfc_history_add (&history, &(PerfcSample){ { ns, [PERFC_N_SERIES - 1] = ns + 1 } });
    if (time_at (history.count - 1) != ns || history.count > PERFC_N_SAMPLES)
        ck_abort_msg ("the newest sample is not the last");
}

/* No two neighbours are further apart than this share of the run. */
static void
assert_covers_run (int64_t parts)
{
    ck_assert_int_eq (time_at (0), 0);
    for (int64_t i = 1; i < history.count; i++) {
        ck_assert_int_gt (time_at (i), time_at (i - 1));
        ck_assert_int_le (time_at (i) - time_at (i - 1), time_at (history.count - 1) / parts);
        ck_assert_int_eq (history.samples[i].values[PERFC_N_SERIES - 1], time_at (i) + 1);
    }
}

START_TEST (a_short_run_keeps_every_sample)
{
    for (int64_t tick = 0; tick < PERFC_N_SAMPLES; tick++)
        add_at (tick * TICK_NS);
    ck_assert_int_eq (history.count, PERFC_N_SAMPLES);
    assert_covers_run (PERFC_N_SAMPLES - 1);
}
END_TEST

START_TEST (a_run_of_any_length_is_covered_evenly)
{
    g_autoptr (GRand) dice = g_rand_new_with_seed (1);
    add_at (0);
    for (int64_t tick = 1, next_check = PERFC_N_SAMPLES; tick < INT64_C (4) * 86400 * 7; tick++) {
        add_at (tick * TICK_NS + g_rand_int_range (dice, 0, (int) PERFC_MS));
        if (tick == next_check) {
            next_check += next_check / 3;
            ck_assert_int_ge (history.count, PERFC_N_SAMPLES / 2);
            assert_covers_run (PERFC_N_SAMPLES / 4);
        }
    }
}
END_TEST

START_TEST (a_burst_of_refreshes_does_not_push_out_the_past)
{
    for (int64_t tick = 0; tick < 100; tick++)
        add_at (tick * TICK_NS);
    for (int64_t i = 0; i < 100000; i++)
        add_at (100 * TICK_NS + i * PERFC_US);
    assert_covers_run (PERFC_N_SAMPLES / 4);
}
END_TEST

PERFC_SUITE ("history", a_short_run_keeps_every_sample, a_run_of_any_length_is_covered_evenly,
             a_burst_of_refreshes_does_not_push_out_the_past)
