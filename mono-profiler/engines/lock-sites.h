/* The profile kind "lock": the time spent waiting for monitors, by the lock's type and the waiter's stack. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"
#include "mono-profiler/runtime/thread-registry.h"

/* On @thread, from the hooks for a monitor, once its monitor_wait_since_ns has been set. */
void perfc_lock_sites_begin_wait (PerfcThread *thread, MonoObject *object);
void perfc_lock_sites_end_wait (PerfcThread *thread, int64_t end_ns);
