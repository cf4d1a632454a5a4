/* The words that the output formats share. None of it is escaped. */
#pragma once

#include "cli/gate/verdict.h"

constexpr int PERFC_N_CELLS = 6;

/* "pass", "no verdict" and so on. */
const char *perfc_status_name (PerfcStatus status);

/* The outcome, and its cause or its extent, in one line. */
char *perfc_verdict_headline (const PerfcVerdict *verdict);

/* What limits the verdict, a line each. These may hold the program's text. */
GStrv perfc_verdict_list_caveats (const PerfcVerdict *verdict);

/* What to do next, a sentence each. */
GStrv perfc_verdict_advice (const PerfcVerdict *verdict);

/* A row of the table, PERFC_N_CELLS wide; with a null @finding, its heading. */
GStrv perfc_finding_cells (const PerfcVerdict *verdict, const PerfcFinding *finding);

/* "<= 5.00 ms" for a limit, "+1.20 MB" for a comparison. */
char *perfc_finding_rule (const PerfcFinding *finding);

/* "+2,000 (0 to 2,000)" for a comparison, "0 to 2,000 calls" for one of calls, "2,000" for a limit. */
char *perfc_growth_amount (const PerfcFinding *finding, const PerfcGrowth *growth);

/* The reason, its note, then a line for each name that grew; these are made safe as terminal text. */
void perfc_finding_append_reason (GString *out, const PerfcFinding *finding);
