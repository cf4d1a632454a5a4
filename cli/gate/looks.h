/* The sequential test of --against: the run counts at which the times are tested, and when to stop. */
#pragma once

#include "cli/gate/verdict.h"

typedef struct {
    guint run_count; /* of each command */
    double alpha;    /* its part of PERFC_ALPHA: each look is a chance of a false alarm */
} PerfcLook;

constexpr int PERFC_LOOK_COUNT = 4;
extern const PerfcLook perfc_looks[PERFC_LOOK_COUNT];

/* Whether @verdict, reached at perfc_looks[@index], ends the check. */
bool perfc_look_is_final (int index, const PerfcVerdict *verdict);
