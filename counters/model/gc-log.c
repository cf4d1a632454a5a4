#include "counters/model/gc-log.h"

#include <string.h>

static const struct {
    const char *prefix;
    PerfcLogLineType type;
} prefixes[] = {
    { "GC_MINOR:", PERFC_LOG_MINOR },
    { "GC_MAJOR:", PERFC_LOG_MAJOR },
    { "GC_MAJOR_SWEEP:", PERFC_LOG_SWEEP },
    { "GC_MAJOR_CONCURRENT_START:", PERFC_LOG_CONCURRENT_START },
    { "GC_MAJOR_CONCURRENT_FINISH:", PERFC_LOG_CONCURRENT_FINISH },
    { "GC_MINOR_OVERFLOW:", PERFC_LOG_MINOR },
    { "GC_MAJOR_OVERFLOW:", PERFC_LOG_MAJOR },
};

/* Reads "LABEL123K" at or after *@cursor, and moves the cursor past it. */
static int64_t
read_size (const char **cursor, const char *label)
{
    const char *found = strstr (*cursor, label);
    if (!found)
        return PERFC_UNKNOWN;
    const char *digits = found + strlen (label);
    char *end;
    guint64 kib = g_ascii_strtoull (digits, &end, 10);
    *cursor = end;
    return g_ascii_isdigit (*digits) && *end == 'K' && kib <= INT64_MAX / 4096 ? (int64_t) kib * 1024
                                                                               : PERFC_UNKNOWN;
}

static void
read_fields (const char *cursor, PerfcLogLine *line)
{
    if (strncmp (cursor, " (", 2) == 0) {
        size_t length = strcspn (cursor + 2, ")");
        memcpy (line->reason, cursor + 2, MIN (length, sizeof line->reason - 1));
        cursor += 2 + length;
    }
    line->promoted_bytes = read_size (&cursor, "promoted ");
    line->major_bytes = read_size (&cursor, "major size: ");
    line->major_used_bytes = PERFC_UNKNOWN;
    if (perfc_is_known (line->major_bytes)) {
        /* Mono counts promotions twice when a sweep races the end of its collection. */
        int64_t used = read_size (&cursor, "in use: ");
        line->major_used_bytes = MIN (used, line->major_bytes);
    }
    line->los_used_bytes = PERFC_UNKNOWN;
    if (perfc_is_known (read_size (&cursor, "los size: ")))
        line->los_used_bytes = read_size (&cursor, "in use: ");
}

bool
perfc_gc_log_parse (const char *text, PerfcLogLine *line)
{
    for (size_t i = 0; i < G_N_ELEMENTS (prefixes); i++) {
        size_t length = strlen (prefixes[i].prefix);
        if (strncmp (text, prefixes[i].prefix, length) == 0) {
            *line = (PerfcLogLine){ .type = prefixes[i].type };
            read_fields (text + length, line);
            return true;
        }
    }
    return false;
}

static PerfcLogLineType
line_type_of (const PerfcShare *share)
{
    if (share->collection.kind == PERFC_KIND_BACKGROUND)
        return share->ended ? PERFC_LOG_CONCURRENT_FINISH : PERFC_LOG_CONCURRENT_START;
    return share->collection.kind == PERFC_KIND_EPHEMERAL ? PERFC_LOG_MINOR : PERFC_LOG_MAJOR;
}

bool
perfc_gc_log_annotate (const PerfcLogLine *line, PerfcShare *share)
{
    PerfcCollection *collection = &share->collection;
    if (line->type != line_type_of (share))
        return false;
    /* A finish always says "finishing"; the reason is the one given at the start. */
    if (line->type != PERFC_LOG_CONCURRENT_FINISH)
        memcpy (collection->reason, line->reason, sizeof collection->reason);
    collection->promoted_bytes = line->promoted_bytes;
    collection->los_used_bytes = line->los_used_bytes;
    perfc_collection_set_major_used (collection,
                                     perfc_known_or (line->major_used_bytes, collection->major_used_bytes));
    return true;
}
