/* Tracks the native code that Mono has not freed: jit.live_native_bytes. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* On a compiling thread, for @size bytes of code in the current domain. */
void perfc_live_code_add_method (const MonoMethod *method, bool is_wrapper, int64_t size);

/* From method_free, for any wrapper or dynamic method. */
void perfc_live_code_remove_method (const MonoMethod *method);

/* From domain_unloaded. @domain is used as a key and never dereferenced. */
void perfc_live_code_remove_domain (const MonoDomain *domain);
