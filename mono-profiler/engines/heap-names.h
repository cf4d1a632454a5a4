#pragma once

#include "mono-profiler/engines/heap-walk.h"

/* Appends a record for each class and each root that the child listed, and a warning for each layout that it
 * could not locate. No domain or assembly may have been unloaded since the fork. */
void perfc_heap_names_append (GString *dump, const PerfcHeapWalk *walk);
