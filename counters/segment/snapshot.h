/* A snapshot: everything known about a process at one moment, as plain data. It comes from a segment or from a
 * saved report, and no output format knows which. Its text is valid UTF-8, and no figure is negative unless it
 * is PERFC_UNKNOWN, a wrapped field of the block or one of the host's own counters. */
#pragma once

#include "counters/model/selection.h"
#include "counters/segment/segment.h"

typedef struct {
    PerfcProcess process;
    GStrv command;
    int64_t exit_status;     /* of the command that perfc ran, as a shell gives it; otherwise unknown */
    int64_t n_lost;          /* processes of that command whose record could not be had; otherwise unknown */
    int64_t paused_since_ns; /* when the stop that was in progress began; unknown if there was none */
    int64_t metrics[PERFC_N_METRICS];
    int64_t block[PERFC_N_FIELDS];
    PerfcLedger gc;
    PerfcHistory history;
    json_t *settings; /* an object of strings; null if unknown */
    PerfcPhases phases;
    PerfcProfiles profiles;
    PerfcCensus census;
    PerfcStall stalls[PERFC_N_STALL_KINDS];
    PerfcTimeline timeline;
    PerfcSelection selection;
    GArray *tables[PERFC_N_TABLES]; /* of PerfcRow, ranked */
    GPtrArray *others;              /* of PerfcSnapshot: further processes that the same command started */
} PerfcSnapshot;

/* One in which nothing is known. */
PerfcSnapshot *perfc_snapshot_new (void);
void perfc_snapshot_free (PerfcSnapshot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcSnapshot, perfc_snapshot_free)

/* How far into the run a time of the monotonic clock is. */
static inline int64_t
perfc_into_run (const PerfcSnapshot *snapshot, int64_t ns)
{
    return perfc_excess (ns, snapshot->process.start_ns);
}

/* The part of gc.pause.total_ns that the pause in progress has added; 0 if there is none. */
static inline int64_t
perfc_snapshot_get_current_pause_ns (const PerfcSnapshot *self)
{
    int64_t since_ns = perfc_into_run (self, self->paused_since_ns);
    int64_t unrecorded_ns =
        perfc_excess (self->metrics[PERFC_METRIC_GC_PAUSE_TOTAL_NS], self->gc.pauses[PERFC_KIND_ANY].total_ns);
    return perfc_known_or (
        MIN (unrecorded_ns, perfc_excess (self->metrics[PERFC_METRIC_PROCESS_WALL_NS], since_ns)), 0);
}

/* Index 0 is @self, and the indexes from 1 to others->len are the further processes. */
static inline PerfcSnapshot *
perfc_snapshot_get_process (const PerfcSnapshot *self, guint index)
{
    return index == 0 ? (PerfcSnapshot *) self : self->others->pdata[index - 1];
}

/* How many of a kind have ended. Unknown where a report lacks the metric, though the ledger then has 0. */
int64_t perfc_snapshot_collections (const PerfcSnapshot *self, PerfcKind kind);

/* Never waits for the writer. A process that says it is running but is not @alive has died. The profiles are
 * left empty. */
PerfcSnapshot *perfc_snapshot_take (const PerfcSegment *segment, bool alive, GError **error);

/* Adds what a section holds, which is not trusted and may be changing. */
bool perfc_snapshot_add_section (PerfcSnapshot *self, PerfcSectionId id, const void *section, GError **error);

/* From the segment file @path, with each section for which @section_mask has the bit 1 << id. */
PerfcSnapshot *perfc_snapshot_read_file (const char *path, unsigned section_mask, GError **error);

/* From the segment file @path, with its profiles. */
PerfcSnapshot *perfc_snapshot_of_segment (const char *path, GError **error);

/* The same without them, for those who look often or at many processes. */
PerfcSnapshot *perfc_snapshot_without_profiles (const char *path, GError **error);
