/* What a phase allocated, and where, for the explanation of a broken limit. */
#pragma once

#include "counters/segment/snapshot.h"

/* For each phase with allocation samples that @notes lacks, adds its name and a sentence. @notes owns both. */
void perfc_phase_sites_add (GHashTable *notes, const PerfcSnapshot *process);
