/* Judges CPU time against a baseline from another day or machine. docs/gate.md states the rule. */
#pragma once

#include "cli/gate/runs.h"
#include "cli/gate/verdict.h"

/* Completes @finding, which is that of process.cpu_ns, or marks it as skipped. */
void perfc_cpu_time_judge (PerfcFinding *finding, const PerfcRuns *before, const PerfcRuns *after);
