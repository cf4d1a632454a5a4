/* The sizes of the heap. Each of these is called with the GC lock held and the world running. */
#pragma once

#include "counters/model/gc-log.h"

/* The GC log will be heard; if @from_start, no collection has been missed. This one may be called anywhere. */
void perfc_heap_expect_log (bool from_start);
void perfc_heap_lose_log (void);

void perfc_heap_note_log_line (const PerfcLogLine *line);

/* Computes the heap in use from the lines so far. Call it once a stop has all its lines, and after later ones.
 */
void perfc_heap_update_retained (void);

/* Measures the heap after @stop, and writes the sizes into its collections. If @expects_log, the heap in use
 * waits for perfc_heap_update_retained, and becomes unknown if that is not called. */
void perfc_heap_note_stop (PerfcStop *stop, bool expects_log);
