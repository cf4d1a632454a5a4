/* Stacks as flame graphs show them: a run of thread, thread-pool or async infrastructure frames becomes one
 * frame, and the wrappers that exist only for perfc are left out. Weights are unchanged. */
#pragma once

#include "counters/model/profiles.h"

typedef struct PerfcFolding PerfcFolding;

/* For stacks whose frames are indexes into @names, which must outlive the result. */
PerfcFolding *perfc_folding_new (const GPtrArray *names);
void perfc_folding_free (PerfcFolding *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcFolding, perfc_folding_free)

/* The names, followed by those of the frames that folding adds. */
const GPtrArray *perfc_folding_get_names (const PerfcFolding *self);

/* An array of guint indexes into those names, leaf first, which is valid until the next call. */
const GArray *perfc_folding_apply (PerfcFolding *self, const PerfcStack *stack);

/* For the HTML page: "names", the added ones, and under each kind's report key a list with the folded frames of
 * each stack, or null for a stack that folding leaves as it is. */
json_t *perfc_folding_to_json (const PerfcProfiles *profiles);
