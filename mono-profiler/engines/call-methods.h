/* The methods that are traced: which the filter selects, and the row of each in the call table. A method is
 * named when Mono asks whether to instrument it, because a hook may run on a thread that is not yet attached.
 */
#pragma once

#include "counters/model/call-table.h"
#include "mono-profiler/runtime/mono-api.h"

constexpr int PERFC_NO_CALL_ROW = -1;

/* Changes when a MonoMethod address is reused for another method. Caches by address must then be cleared. */
extern uint32_t perfc_call_methods_epoch;

/* Adds a term of the filter; see call-filter.h. Only before the runtime is up. */
void perfc_call_methods_add_term (const char *term);

bool perfc_call_methods_open (GError **error);
PerfcCallTable *perfc_call_methods_get_table (void);

/* Both are for a published row, and read private memory. */
const char *perfc_call_methods_get_name (int row);
PerfcCallKind perfc_call_methods_get_kind (int row);

/* The number of published rows. */
int perfc_call_methods_count_rows (void);

/* These two call Mono. */
bool perfc_call_methods_is_selected (MonoMethod *method);
/* Gives @method a row if the filter selects it, and returns whether it does. */
bool perfc_call_methods_register (MonoMethod *method);

/* PERFC_NO_CALL_ROW if @method is not traced. It does not call Mono. */
int perfc_call_methods_find_row (MonoMethod *method);

/* Before Mono frees an image, on any thread. */
void perfc_call_methods_invalidate (void);

/* Warns of each including term that has selected no method. */
void perfc_call_methods_warn_of_unused_terms (void);
