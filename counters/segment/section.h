/* Sections: the large parts of a segment, which are appended to its file on first use. So they are read,
 * collected and removed along with the segment. */
#pragma once

#include "counters/model/call-table.h"
#include "counters/model/census.h"
#include "counters/model/phase-details.h"
#include "counters/model/timeline.h"
#include "counters/segment/store.h"

/* PERFC_SECTION (id, type, whether all its pages are reserved when it is added) */
#define PERFC_SECTIONS(PERFC_SECTION)                                                                          \
    PERFC_SECTION (STORE, PerfcStore, false)                                                                   \
    PERFC_SECTION (TIMELINE, PerfcTimelineStore, true)                                                         \
    PERFC_SECTION (PHASES, PerfcPhaseDetailStore, false)                                                       \
    PERFC_SECTION (CALLS, PerfcCallTable, true)                                                                \
    PERFC_SECTION (CENSUS, PerfcStoredCensus, true)

#define PERFC_SECTION_ID(id, Type, is_reserved) PERFC_SECTION_##id,

typedef enum {
    PERFC_SECTIONS (PERFC_SECTION_ID) PERFC_N_SECTIONS
} PerfcSectionId;

/* In the segment: the offset of each section in the file, or 0 if it has not been added. */
typedef struct {
    int64_t offsets[PERFC_N_SECTIONS];
} PerfcSectionDirectory;

size_t perfc_section_get_size (PerfcSectionId id);

/* The most that all sections together add to a file. */
size_t perfc_sections_get_max_size (void);

/* Appends a zeroed section to the segment file @path, maps it for writing, and enters it in @directory. One
 * caller at a time. */
void *perfc_section_create (const char *path, PerfcSectionDirectory *directory, PerfcSectionId id,
                            GError **error);

/* Commits the pages of a range in a section that is not reserved. A write to a page that a full file system
 * cannot supply would raise SIGBUS. Kernels before 5.14 cannot tell, and then this is true. */
bool perfc_section_commit (const void *start, size_t size);

/* Maps a section for reading. Null with no error if the segment does not have it. */
const void *perfc_section_open (const char *path, const PerfcSectionDirectory *directory, PerfcSectionId id,
                                GError **error);
void perfc_section_unmap (const void *section, PerfcSectionId id);
