/* Names the methods behind a failed --against, from a profile of each command. */
#pragma once

#include "cli/diff/diff.h"
#include "cli/gate/series.h"
#include "cli/gate/verdict.h"

/* Runs @commands again if a regression in @verdict has no causes yet and a profile can show them. A failure of
 * those runs changes nothing. */
void perfc_attribute_regressions (PerfcVerdict *verdict, PerfcSeries *series,
                                  char **const commands[PERFC_N_SIDES]);
