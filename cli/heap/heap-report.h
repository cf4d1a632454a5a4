/* All that "perfc heap" shows, of a live process or of a dump file. */
#pragma once

#include "cli/heap/analysis.h"
#include "counters/segment/snapshot.h"

typedef struct {
    PerfcHeapAnalysis *analysis;
    PerfcSnapshot *snapshot; /* its process and its census */
    GArray *grown_paths;     /* of PerfcPathGrowth; null unless there was an earlier census */
    GArray *retention;       /* the indexes of the paths that --why asked for, or null */
    bool is_from_file;
} PerfcHeapReport;

/* Has the process take a snapshot, and leaves the census in its segment. Saves the dump in @dump_path unless
 * that is null. @timeout_ns bounds the wait for the dump. */
PerfcHeapReport *perfc_heap_report_capture (const char *segment_path, const char *dump_path, int64_t timeout_ns,
                                            GError **error);

/* Takes @dump. @name is for the error. */
PerfcHeapReport *perfc_heap_report_new_from_dump (GString *dump, const char *name, GError **error);

void perfc_heap_report_free (PerfcHeapReport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcHeapReport, perfc_heap_report_free)
