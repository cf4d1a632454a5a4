/* The two rules on call counts: in all, and by method. docs/gate.md states them. */
#pragma once

#include "cli/gate/budget.h"
#include "cli/gate/runs.h"
#include "cli/gate/verdict.h"

#define PERFC_FIGURE_CALLS_BY_METHOD "calls.by_method"

/* Adds their findings, if either side has call counts or tried to get them. @tolerance is the budget's rule on
 * calls.count, or null. */
void perfc_call_rules_apply (PerfcVerdict *verdict, const PerfcRuns *before, const PerfcRuns *after,
                             const PerfcRule *tolerance);
