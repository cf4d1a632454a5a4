#include "cli/gate/looks.h"

/* 8 is the fewest runs, in whole rounds of "old, new, new, old", at which one of five times can reach 0.001. */
const PerfcLook perfc_looks[PERFC_LOOK_COUNT] = { { 8, 0.001 }, { 20, 0.003 }, { 40, 0.003 }, { 80, 0.003 } };

bool
perfc_look_is_final (int index, const PerfcVerdict *verdict)
{
    PerfcStatus status = perfc_verdict_status (verdict);
    if (index + 1 == PERFC_LOOK_COUNT || verdict->problem || status == PERFC_STATUS_REGRESSION)
        return true;
    /* With few runs a low estimate of the growth proves little, so an early pass needs a test. */
    return index == 0 ? verdict->times_within_bounds && status == PERFC_STATUS_PASS : !verdict->unsettled;
}
