#include "counters/model/phases.h"
#include "counters/report/report.h"
#include "tests/unit/race.h"
#include "tests/unit/suite.h"

static PerfcPhaseStore store;
static PerfcPhases phases;

/* Its second metric gains @gain. */
static void
pass_through (const char *name, int64_t start_ns, int64_t duration_ns, int64_t gain)
{
    PerfcPass pass = { perfc_phase_store_intern (&store, name), start_ns + duration_ns, start_ns, duration_ns };
    perfc_phase_store_add (&store, &pass, (const int64_t[PERFC_N_PHASE_METRICS]){ duration_ns, gain });
}

static void
read_store (void)
{
    if (phases.totals)
        perfc_phases_clear (&phases);
    perfc_phases_init (&phases);
    perfc_race_assert (perfc_phases_read (&phases, &store));
}

static const PerfcPass *
pass_at (guint position)
{
    return &g_array_index (phases.passes, PerfcPass, position);
}

static const char *
name_of (const PerfcPass *pass)
{
    return g_array_index (phases.totals, PerfcPhase, pass->phase).name;
}

START_TEST (a_phase_sums_its_passes_and_keeps_the_worst_of_each_metric)
{
    perfc_phase_store_intern (&store, "never ended");
    pass_through ("frame", 10, 5, 300);
    pass_through ("frame", 20, 9, 100);
    pass_through ("level", 10, 30, PERFC_UNKNOWN);
    pass_through ("level", 50, 1, 7);
    read_store ();
    const PerfcPhase *frame = perfc_phases_find (&phases, "frame"),
                     *level = perfc_phases_find (&phases, "level");
    ck_assert (frame->count == 2 && frame->totals[0] == 14 && frame->totals[1] == 400);
    ck_assert (frame->worst[0] == 9 && frame->worst[1] == 300);
    ck_assert (level->totals[0] == 31 && level->totals[1] == PERFC_UNKNOWN && level->worst[1] == PERFC_UNKNOWN);
    ck_assert_ptr_null (perfc_phases_find (&phases, "never ended"));
    ck_assert_str_eq (name_of (pass_at (0)), "level"); /* Of two that start together, the outer comes first. */
    ck_assert_str_eq (name_of (pass_at (1)), "frame");
}
END_TEST

START_TEST (names_and_passes_are_bounded_and_the_count_stays_exact)
{
    for (int i = 0; i < 1000; i++) {
        g_autofree char *name = g_strdup_printf ("%d %0100d", i, 0);
        pass_through (name, i, 1, 0);
    }
    read_store ();
    ck_assert_uint_eq (phases.totals->len, PERFC_MAX_PHASES);
    ck_assert_int_eq (perfc_phases_find (&phases, PERFC_OTHER_NAME)->count, 1000 - (PERFC_MAX_PHASES - 1));
    ck_assert_uint_eq (phases.passes->len, PERFC_N_PASSES);
    ck_assert_int_eq (pass_at (0)->start_ns, 1000 - PERFC_N_PASSES);
}
END_TEST

START_TEST (a_corrupt_store_is_refused)
{
    pass_through ("frame", 1, 1, 1);
    read_store ();
    store.phases[1].totals[0] = -5;
    ck_assert (!perfc_phases_read (&phases, &store));
    store.phases[1].totals[0] = 5;
    store.last_phase = PERFC_MAX_PHASES;
    ck_assert (!perfc_phases_read (&phases, &store));
}
END_TEST

START_TEST (json_gives_back_what_it_was_given)
{
    pass_through ("frame", 10, 5, PERFC_UNKNOWN);
    pass_through ("\"level\"", 20, INT64_C (1) << 60, 3);
    read_store ();
    g_autoptr (json_t) report = json_object ();
    perfc_phases_to_json (&phases, report);
    PerfcPhases again;
    perfc_phases_init (&again);
    ck_assert_pstr_eq (perfc_phases_from_json (&again, report), nullptr);
    ck_assert (again.totals->len == 2 && again.passes->len == 2);
    ck_assert_mem_eq (again.passes->data, phases.passes->data, 2 * sizeof (PerfcPass));
    const PerfcPhase *frame = perfc_phases_find (&again, "frame");
    ck_assert_mem_eq (frame->totals, perfc_phases_find (&phases, "frame")->totals, sizeof frame->totals);
    perfc_phases_clear (&again);
}
END_TEST

static int64_t n_passes;

static void
pass_once (void)
{
    int64_t number = perfc_add (&n_passes, 1);
    /* New names keep coming for a while, so that readers meet some as they are made. */
    char name[] = { (char) ('0' + number / 100 % 40), '\0' };
    pass_through (name, number, name[0], 1);
}

static void
see_whole_passes (void)
{
    read_store ();
    for (guint i = 0; i < phases.passes->len; i++) {
        const PerfcPass *pass = pass_at (i);
        perfc_race_assert (pass->thread == pass->start_ns + pass->duration_ns &&
                           *name_of (pass) == pass->duration_ns);
    }
}

START_TEST (threads_that_pass_at_once_lose_and_mix_nothing)
{
    perfc_race (pass_once, 3, see_whole_passes);
    read_store ();
    int64_t count = 0, gain = 0;
    for (guint i = 0; i < phases.totals->len; i++) {
        const PerfcPhase *phase = &g_array_index (phases.totals, PerfcPhase, i);
        ck_assert_ptr_eq (perfc_phases_find (&phases, phase->name), phase);
        count += phase->count;
        gain += phase->totals[1];
    }
    ck_assert (count == n_passes && gain == n_passes);
}
END_TEST

PERFC_SUITE ("phases", a_phase_sums_its_passes_and_keeps_the_worst_of_each_metric,
             names_and_passes_are_bounded_and_the_count_stays_exact, a_corrupt_store_is_refused,
             json_gives_back_what_it_was_given, threads_that_pass_at_once_lose_and_mix_nothing)
