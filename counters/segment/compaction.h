/* Compaction of a full store: it keeps what is heavy overall or was heavy recently, and every total. */
#pragma once

#include "counters/segment/store-writer.h"

/* Call it before interning the stack and type of each event. True if it compacted the store, which invalidates
 * all ids. */
bool perfc_store_make_room (PerfcStoreWriter *writer);
