/* Under cooperative and hybrid suspend, a collection waits until each thread in Mono's GC-unsafe state reaches
 * a safepoint. mono_thread_attach leaves a thread in that state, so one that then idles in C hangs any
 * collection. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* Fails, naming the thread, if one has idled like that for a second. It borrows the method_begin_invoke
 * callback of @handle. */
bool perfc_check_no_thread_idles (MonoProfilerHandle handle, GError **error);
