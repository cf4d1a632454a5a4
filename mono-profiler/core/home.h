/* Where this process's segment lives, from start to end. */
#pragma once

#include "counters/segment/segment.h"

/* In the segment folder; or, after one line on stderr, in private memory. Null if there is no memory either. */
PerfcSegment *perfc_home_open (const PerfcProcess *process, GBytes *command);

/* Null if the segment is in private memory. */
const char *perfc_home_segment_path (void);

/* Whether a command such as "perfc run" is waiting to read the segment and report on it. */
bool perfc_home_is_collected (void);

/* On the ticker thread: clears old segments of the dead, and keeps this one from looking old. */
void perfc_home_tend (void);

/* After a clean exit: removes the segment, unless it is collected. */
void perfc_home_leave (void);

/* After any other exit: leaves the segment, and clears old ones. */
void perfc_home_stay (void);
