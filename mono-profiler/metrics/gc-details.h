/* Adds what only SGen's GC log reports to collections that are already published: reasons and sizes. Each
 * function is called with the GC lock held and the world running. */
#pragma once

#include "counters/model/gc-log.h"

/* @stop has just been published. If @expects_log, it must stay valid until its lines have been read or
 * perfc_gc_details_flush is called. */
void perfc_gc_details_note_stop (PerfcStop *stop, bool expects_log);

void perfc_gc_details_read_line (const PerfcLogLine *line);

/* Stops waiting for the last stop's lines. Returns whether any was missing. */
bool perfc_gc_details_flush (void);
