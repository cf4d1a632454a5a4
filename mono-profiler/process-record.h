/* The only writer of the segment's process record. Each function needs an open record, and is
 * async-signal-safe. */
#pragma once

#include "counters/model/process.h"

void perfc_process_record_set_name (const char *name);
void perfc_process_record_update_last_seen (void);

/* Only the first call has an effect. */
void perfc_process_record_begin_shutdown (void);

/* An unhandled exception stays the ending, and takes @status alone. The state does not change. */
void perfc_process_record_set_ending (PerfcEndingKind kind, int64_t status);

/* Makes the ending an unhandled exception. @exception may be null. */
void perfc_process_record_set_exception (const PerfcException *exception);

/* Sets and returns the state that follows from the ending, which by default is an exit. */
PerfcState perfc_process_record_close (void);
