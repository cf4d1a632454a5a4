/* Reads the lines of SGen's GC log, the only source of reasons, promoted bytes and sizes in use. */
#pragma once

#include "counters/model/collection.h"

typedef enum {
    PERFC_LOG_MINOR,
    PERFC_LOG_MAJOR,
    PERFC_LOG_CONCURRENT_START,
    PERFC_LOG_CONCURRENT_FINISH,
    PERFC_LOG_SWEEP,
} PerfcLogLineType;

/* What a line does not give is PERFC_UNKNOWN. The log rounds sizes down to whole KiB. */
typedef struct {
    PerfcLogLineType type;
    int64_t promoted_bytes;
    int64_t major_bytes;
    int64_t major_used_bytes;
    int64_t los_used_bytes;
    char reason[PERFC_REASON_SIZE];
} PerfcLogLine;

/* False if @text is not about a collection. Allocates nothing. */
bool perfc_gc_log_parse (const char *text, PerfcLogLine *line);

/* Adds to @share what @line tells. False, with nothing changed, if the line is about something else. */
bool perfc_gc_log_annotate (const PerfcLogLine *line, PerfcShare *share);
