/* Which monitor a thread is waiting to enter, and who owns it. It needs no event, so it also finds a wait that
 * is older than the module. Except for the first, the functions take no lock and do not call Mono, and @info is
 * the thread info of a registered thread, with the registry locked. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

typedef struct {
    const void *monitor;     /* identifies it, and does not move; null if the thread waits for none */
    uint32_t owner_small_id; /* 0 between two owners */
} PerfcMonitorWait;

/* Finds the layout. Once, on an attached thread, after perfc_thread_info_locate. */
void perfc_monitors_locate (void);

/* False if the layout is unknown or process_vm_readv is denied. No wait is found then. */
bool perfc_monitors_are_readable (void);

PerfcMonitorWait perfc_monitor_read_wait (const void *info);

/* The vtable of the object whose @monitor the thread waits for, or null. It is valid until its domain unloads.
 */
MonoVTable *perfc_monitor_find_vtable (const void *info, const void *monitor);

uint32_t perfc_monitor_get_small_id (const void *info);
