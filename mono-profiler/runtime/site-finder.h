/* The method of the program that the current thread's event comes from. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* Whether the assembly of this name is a part of the class library, other than mscorlib. */
bool perfc_is_framework_assembly (const char *assembly);

/* The nearest managed frame of this thread that is outside the framework's assemblies; failing that, the
 * nearest outside mscorlib; failing that, null. The walk may take the loader's locks, so never under the GC
 * lock. */
MonoMethod *perfc_find_site (void);
