/* Exact counts and bytes of allocations by type. Each thread tallies in a table of its own. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

bool perfc_type_totals_install (GError **error);

/* On the allocating thread. Returns the object's size in the heap. */
int64_t perfc_type_totals_add (MonoObject *object);

/* Has the recorder add what was tallied since the last call to the store. */
void perfc_type_totals_record (void);

/* After the totals have been recorded, and before the domain's vtables are freed. */
void perfc_type_totals_forget_domain (MonoDomain *domain);
