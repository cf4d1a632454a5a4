#include "counters/model/block.h"
#include "counters/model/phases.h"
#include "counters/model/slots.h"
#include "tests/unit/race.h"
#include "tests/unit/suite.h"

static PerfcSlots slots;
static int64_t n_turns;

static void
raise_and_lower (void)
{
    int64_t *in_lane = slots.lanes[perfc_add (&n_turns, 1) % PERFC_N_LANES].values;
    perfc_add (&in_lane[PERFC_LANE_DYNAMIC_CREATED], 1);
    perfc_add (&in_lane[PERFC_LANE_DYNAMIC_LIVE], 1);
    perfc_add (&slots.values[PERFC_METRIC_DYNAMIC_LIVE], -1);
}

static void
see_nothing_fall (void)
{
    static int64_t last;
    int64_t created = perfc_slots_get (&slots, PERFC_METRIC_DYNAMIC_CREATED);
    perfc_race_assert (created >= last && perfc_slots_get (&slots, PERFC_METRIC_DYNAMIC_LIVE) >= 0);
    last = created;
}

START_TEST (a_sum_of_lanes_is_exact_and_never_negative)
{
    perfc_race (raise_and_lower, 3, see_nothing_fall);
    ck_assert_int_eq (perfc_slots_get (&slots, PERFC_METRIC_DYNAMIC_CREATED), n_turns);
    ck_assert_int_eq (perfc_slots_get (&slots, PERFC_METRIC_DYNAMIC_LIVE), 0);
}
END_TEST

START_TEST (a_metric_is_unknown_until_it_begins)
{
    slots.values[PERFC_METRIC_JIT_METHODS] = PERFC_UNKNOWN;
    slots.lanes[1].values[PERFC_LANE_JIT_METHODS] = 1;
    ck_assert_int_eq (perfc_slots_get (&slots, PERFC_METRIC_JIT_METHODS), PERFC_UNKNOWN);
}
END_TEST

START_TEST (lanes_hold_what_phases_charge_by_thread_and_nothing_that_goes_to_monos_block)
{
    for (int i = 0; i < PERFC_N_PHASE_METRICS; i++)
        if (perfc_phase_metrics[i].per_thread &&
            perfc_phase_metrics[i].metric != PERFC_METRIC_GC_ALLOCATED_BYTES)
            ck_assert_int_ne (perfc_lane_metric (perfc_phase_metrics[i].metric), PERFC_LANE_NONE);
    for (PerfcField field = 0; field < PERFC_N_FIELDS; field++)
        if (perfc_field_writer (field, false) == PERFC_WRITER_PERFC)
            ck_assert_int_eq (perfc_lane_metric (perfc_fields[field].metric), PERFC_LANE_NONE);
}
END_TEST

PERFC_SUITE ("slots", a_sum_of_lanes_is_exact_and_never_negative, a_metric_is_unknown_until_it_begins,
             lanes_hold_what_phases_charge_by_thread_and_nothing_that_goes_to_monos_block)
