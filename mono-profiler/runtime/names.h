/* Names for classes and methods, and the method of the program's that led to an event. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"
#include "mono-profiler/runtime/source-names.h"

/* "Space.Outer<T>+Inner". It takes no lock and allocates nothing. */
PerfcName perfc_name_of_class (MonoClass *klass);

/* The one name of a method in every table and profile: "Space.Outer+Inner.Method(int,string)", or "(dynamic)
 * Name". It may take the loader's locks. */
PerfcName perfc_name_of_method (MonoMethod *method);

/* The same. @is_glue is set for a wrapper that the runtime made and that stands for no method of the program's.
 */
PerfcName perfc_describe_method (MonoMethod *method, bool *is_glue);

/* The module of @method, as perfc_module_encode gives it; null for a wrapper or a method that was emitted. */
char *perfc_identify_module (MonoMethod *method);

/* As perfc_name_of_method, for what perfc_find_site returned. */
PerfcName perfc_name_of_site (MonoMethod *site);

/* Naming in two steps, for a caller that needs the name where it may take no lock. */
typedef struct {
    MonoMethod *method;  /* of an instance of a generic method or class, the definition */
    MonoMethod *kickoff; /* of a state machine's method, the async method or iterator; otherwise null */
} PerfcMethodDefinition;

/* @method has metadata, or is null. It may take the loader's locks. */
PerfcMethodDefinition perfc_find_definition (MonoMethod *method);

/* As perfc_name_of_site. It takes no lock if the method is one that perfc_find_site returned. */
PerfcName perfc_name_of_definition (PerfcMethodDefinition definition);
