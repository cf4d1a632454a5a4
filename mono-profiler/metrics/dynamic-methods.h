/* Dynamic methods: who makes them, and which are still alive. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* Counts @size bytes of native code if @method is a dynamic method, and tells whether it is. */
bool perfc_dynamic_methods_note_code (MonoMethod *method, int64_t size);
