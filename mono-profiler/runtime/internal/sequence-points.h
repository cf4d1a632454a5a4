/* IL offsets, from the sequence points that Mono keeps for JIT and AOT code by default. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* The IL offset that Mono's own stack traces give for @native_offset in the method, or -1 if it is unknown. On
 * the recorder thread alone. */
int32_t perfc_find_il_offset (MonoJitInfo *info, int native_offset);
