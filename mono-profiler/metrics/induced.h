/* Tells which collections were forced, and by whom. */
#pragma once

#include "counters/model/collection.h"
#include "mono-profiler/runtime/mono-api.h"

/* The answer when Mono asks, on a compiling thread, how to instrument @method. */
MonoProfilerCallInstrumentationFlags perfc_induced_instrumentation (MonoMethod *method);

/* Marks and tallies the collection of @stop that was asked for, if any. @serial is Mono's flag on the stop.
 * Call it on the collecting thread, with the world running. */
void perfc_induced_note_stop (PerfcStop *stop, bool serial);
