/* Keeps notable events after the ring has overwritten them: first those inside the worst passes of phases, and
 * then the heaviest and latest of each kind that is not sampled continuously, such as lock waits. */
#pragma once

#include "counters/segment/generation.h"

/* Retains what is notable among the events that the ring is about to overwrite. Cheap on most calls. */
void perfc_retention_advance (PerfcStoreWriter *writer);

/* The same for all events of the current generation, before it is compacted. */
void perfc_retention_flush (PerfcStoreWriter *writer);

/* Imports the stacks of the retained events, as far as they fit in a quarter of the importer's generation.
 * Returns an array of PerfcRetainedEvent, to commit once that generation is published. */
GArray *perfc_retention_import (PerfcImporter *importer);
void perfc_retention_commit (PerfcStoreWriter *writer, const GArray *entries);
