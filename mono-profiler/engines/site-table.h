/* The stacks that hooks have walked lately. One that recurs costs the recorder thread nothing, and cannot fill
 * its queue. */
#pragma once

#include "counters/base/ordering.h"
#include "mono-profiler/recorder/recorder.h"
#include "mono-profiler/runtime/mono-api.h"

/* Changes whenever the table is emptied. */
extern uint32_t perfc_site_table_epoch;

static inline uint32_t
perfc_site_table_get_epoch (void)
{
    return perfc_observe (&perfc_site_table_epoch);
}

/* Walks the calling thread's stack from a hook, and records @amount for it. The result is valid until the epoch
 * changes, and is null if the stack could not be retained. */
PerfcRetainedStack *perfc_site_table_add_current_stack (PerfcProfileKind kind, int32_t thread_id,
                                                        MonoClass *klass, PerfcAmount amount);

/* Call it before the addresses of a domain's classes and methods are used again. */
void perfc_site_table_clear (void);
