/* This process's mappings of the sections of its segment. */
#pragma once

#include "counters/segment/snapshot.h"

/* Adds the section on first use. If the segment cannot hold it, this fails, unless @allows_private: the section
 * is then in private memory, where only the module's own reports see it. */
void *perfc_sections_open (PerfcSectionId id, bool allows_private, GError **error);

/* For a section that the user did not ask for: the same with @allows_private, but with no message. Null if it
 * cannot be added. */
void *perfc_sections_open_quietly (PerfcSectionId id);

/* Null if it has not been added. Safe anywhere. */
void *perfc_sections_find (PerfcSectionId id);

/* Adds what the sections in @section_mask hold to a snapshot of the segment. */
bool perfc_sections_fill (PerfcSnapshot *snapshot, unsigned section_mask, GError **error);
