/* Charges the weight of framework and native frames to the methods of the profiled program. */
#pragma once

#include "counters/model/profiles.h"

/* False for the class library, native code, the runtime's wrappers and perfc's labels. It goes by the name, so
 * it serves reports of every release. */
bool perfc_is_program_frame (const char *name);

/* The level of the program's method that is nearest the leaf, or the stack's depth if it has none. */
guint perfc_find_program_level (const PerfcProfiles *profiles, const PerfcStack *stack);

typedef struct {
    const char *name;    /* belongs to the profiles, as does @callee */
    int64_t weight;      /* of the stacks in which it is the program's method nearest the leaf */
    int64_t self_weight; /* of those in which it is the leaf */
    const char *callee;  /* the framework or native callee with the most weight; null if there is none */
    int64_t callee_weight;
} PerfcProgramMethod;

/* An array of PerfcProgramMethod, heaviest first. */
GArray *perfc_rank_program_methods (const PerfcProfiles *profiles, PerfcProfileKind kind);

/* "NAME", "NAME, through CALLEE" or "NAME, 60% through CALLEE". */
char *perfc_program_method_describe (const PerfcProgramMethod *self);

/* For the HTML page: under the report key of each kind that measures time, a list with "method", "description",
 * "charged" and "self". */
json_t *perfc_program_methods_to_json (const PerfcProfiles *profiles);
