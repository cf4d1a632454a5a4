/* Dead dynamic methods that perfc_free_method could not free. Nothing here takes a lock, so it also works in
 * the child of a fork. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

void perfc_dead_methods_install (void);

/* From the method_free callback. Returns an estimate of the bytes that Mono retains of @method. The wrappers
 * through which native code calls a delegate are dynamic methods too. */
int64_t perfc_dead_methods_add (MonoMethod *method);

/* On the thread that unloads @image, before it is freed. */
void perfc_dead_methods_remove_image (MonoImage *image);
