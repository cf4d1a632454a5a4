/* Serves System.Diagnostics.PerformanceCounter in the profiled process. Mono itself accepts only a pid as the
 * instance, and reads 32 bits of each field. Nothing is installed until that class is loaded. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* From the loader's callbacks, with no lock of perfc's held. */
void perfc_performance_counter_note_image (MonoImage *image);
void perfc_performance_counter_note_class (MonoImage *image, MonoClass *klass);

/* After a late start, when the class may be loaded already. */
void perfc_performance_counter_start_late (void);
