/* Turns raw events into events of the store. For the recorder thread alone. */
#pragma once

#include "counters/segment/store-writer.h"
#include "mono-profiler/recorder/event-queue.h"

/* Walks and names the stack. If @is_stale, Mono's pointers in @raw may be dangling, and only its amount is
 * kept. */
void perfc_write_raw_event (PerfcStoreWriter *writer, PerfcRawEvent *raw, bool is_stale);

/* For an event whose stack is the one frame @label. */
void perfc_write_labelled_event (PerfcStoreWriter *writer, PerfcEvent event, const char *label, PerfcWork work);

/* Adds to the exact total of @klass, a MonoClass, or to that of "(other)" if it is null. */
void perfc_write_type_total (PerfcStoreWriter *writer, PerfcProfileKind kind, void *klass, PerfcAmount amount);
