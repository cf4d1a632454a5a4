/* What a thread that is outside managed code is doing: collecting, compiling, or running some native function.
 */
#pragma once

#include "mono-profiler/recorder/event-queue.h"
#include "mono-profiler/runtime/thread-registry.h"

/* Sets or clears the callbacks that this needs. One caller at a time. */
void perfc_native_work_track (bool is_on);

/* Sets the native work of @raw, whose stack is that of @thread. Safe in a signal handler. */
void perfc_native_work_classify (PerfcThread *thread, PerfcRawEvent *raw);
