/* The handles that gc_handle_created reports. Mono 6.14 and Unity's fork report the collector's raw value,
 * while their public functions take it shifted left by one; a wrong value aborts the process. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* Creates one weak handle, and compares its event with its public value. Returns false if there was no event or
 * the encoding is unknown. Call it once, on an attached thread; it leaves the gc_handle_created callback unset.
 */
bool perfc_gc_handles_verify (void);

/* @event_handle is from gc_handle_created. Only after verification has succeeded, on an attached thread. */
MonoObject *perfc_gc_handles_get_target (uint32_t event_handle);
