/* The segment: the one record of a process, in shared memory. It has a fixed size and no pointers, so a live
 * process, a clean exit and a kill are all read in the same way.
 *
 * Any change to this layout, or to a type or list that it is built from, raises PERFC_SEGMENT_VERSION; the
 * layout hash catches most that did not. The magic and the version always come first. A reader takes its own
 * version alone; it is reports that last. */
#pragma once

#include "counters/base/latch.h"
#include "counters/model/block.h"
#include "counters/model/history.h"
#include "counters/model/ledger.h"
#include "counters/model/pause-clock.h"
#include "counters/model/phases.h"
#include "counters/model/process.h"
#include "counters/model/settings.h"
#include "counters/model/slots.h"
#include "counters/model/stalls.h"
#include "counters/model/table.h"
#include "counters/segment/section.h"

#define PERFC_SEGMENT_MAGIC "perfcseg"
constexpr int PERFC_SEGMENT_VERSION = 2;

typedef struct {
    char magic[8];
    int64_t version;
    uint64_t layout_hash; /* of the sizes and lists that the layout is built from */
    char command[4080];   /* the arguments, each ending in NUL; cut if longer */
    int64_t command_length;
    PerfcSharedPauseClock pause_clock;
    int64_t has_monos_block;
    MonoPerfCounters monos_block; /* a copy of the runtime's own, as of the last refresh */
    PERFC_LATCHED (PerfcProcess) process;
    PerfcSlots metrics;
    PERFC_LATCHED (PerfcLedger) ledger;
    PERFC_LATCHED (PerfcHistory) history;
    PerfcSettings settings;
    PerfcSharedStall stalls[PERFC_N_STALL_KINDS];
    PerfcPhaseStore phases;
    PerfcTableStore tables;
    PerfcEarlyIntervalStore early_intervals;
    PerfcSectionDirectory sections;
    int64_t idle_tick_ns;   /* the time of the last tick if the ticker has slowed down, or 0 */
    uint32_t wake_sequence; /* a futex on which the module waits for requests */
} PerfcSegment;

/* Makes the read-only file @path with all its pages reserved, and maps it. The file is locked for as long as
 * the mapping lasts, which tells readers that the process is alive; no descriptor stays open, and fork does not
 * pass it on. It appears under its name only when it is whole. */
PerfcSegment *perfc_segment_create (const char *path, const PerfcProcess *process, GBytes *command,
                                    GError **error);

/* The same in private memory. Null if there is none to be had. */
PerfcSegment *perfc_segment_create_private (const PerfcProcess *process, GBytes *command);

void perfc_segment_set_process (PerfcSegment *self, const PerfcProcess *process);

/* Maps the file @path for reading, having checked that it is a segment of this version. */
const PerfcSegment *perfc_segment_open (const char *path, bool *alive, GError **error);

/* Whether the writer of the file @path still runs. */
bool perfc_segment_is_alive (const char *path);

void perfc_segment_unmap (const PerfcSegment *self);
