/* The length of the thread pool's queues, which are private objects of mscorlib's, one set for each domain. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* Registers @vtable if its class has a static field that refers to a queue, and returns whether it has. On an
 * attached thread, for each vtable that Mono creates. */
bool perfc_work_queue_add_vtable (MonoVTable *vtable);

/* After a late load, does the same for the domains that exist. On an attached thread. */
void perfc_work_queue_add_existing_domains (void);

void perfc_work_queue_remove_domain (MonoDomain *domain);

/* Any thread; it does not call Mono, and cannot fault. The result is meaningless if a collection ran meanwhile.
 * Unknown if the layout is not the expected one, if memory cannot be read, or above 4 million items. */
int64_t perfc_work_queue_read_length (void);
