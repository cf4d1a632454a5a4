/* The FILTER of "calls=FILTER": a list of terms that select the methods to trace.
 *
 * A term is an assembly's name, a prefix of a method's full name that ends at a namespace, type or method, or
 * "all". With a leading "-" it excludes. A list with no including term includes the program's own assemblies.
 */
#pragma once

#include "counters/base/basics.h"

/* Returns what is wrong with @term, or null. */
const char *perfc_call_filter_validate_term (const char *term);

typedef struct {
    const char *assembly_name;
    const char *method_name; /* "Space.Outer+Inner.Method" */
    bool is_framework;
} PerfcCallCandidate;

/* Whether @term, without its "-", names @candidate. */
bool perfc_call_filter_match_term (const char *term, const PerfcCallCandidate *candidate);

/* @terms is null-terminated. */
bool perfc_call_filter_match (const char *const *terms, const PerfcCallCandidate *candidate);
