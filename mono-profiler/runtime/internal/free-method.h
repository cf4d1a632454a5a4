/* Frees dead dynamic methods, which Mono does not do while a profiler is loaded. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

typedef enum {
    PERFC_FREE_METHOD_DONE,
    PERFC_FREE_METHOD_OTHER_PROFILER, /* it may still use the method; the debugger agent is a profiler too */
    PERFC_FREE_METHOD_UNKNOWN_BUILD,  /* mono_free_method failed verification */
} PerfcFreeMethodResult;

/* Sets the module's only method_free callback, and verifies mono_free_method while doing so. */
void perfc_free_method_set_callback (MonoProfilerMethodFreeCallback callback);

/* Only from that callback, as its last use of @method. The address may be reused as soon as this returns
 * PERFC_FREE_METHOD_DONE. It takes Mono's locks, so hold none of perfc's. */
PerfcFreeMethodResult perfc_free_method (MonoMethod *method);
